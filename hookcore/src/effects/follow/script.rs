//! Shell and PowerShell scripts: run by their path, given to a shell, or sourced.

use std::rc::Rc;

use super::super::analysis::{Analysis, Stream};
use super::super::scripts::Language;
use super::super::shell::Statement;
use super::super::text;
use super::Step;
use super::disk::start_of;

const SHELLS: &str = "sh bash zsh dash ash ksh mksh bats";

/// Where a function was defined.
pub(super) struct Definition {
    /// Held so that no other body gets its address.
    _body: Rc<Statement>,
    file: String,
    command: usize,
}

impl Analysis<'_> {
    /// A program that was started by its path. One with no `#!` line is the shell's to run, too.
    pub fn follow_program(&mut self, command: usize, path: &str, arguments: &[String], input: &Stream) {
        let Some(file) = self.own_script(path) else { return };
        let start = start_of(&file, 256).unwrap_or_default();
        let first = String::from_utf8_lossy(start.split(|byte| *byte == b'\n').next().unwrap_or_default());
        let is_shell = match first.trim_start_matches('\u{FEFF}').strip_prefix("#!") {
            Some(line) => line.split_whitespace().take(4).any(|word| text::listed(SHELLS, text::file_name(word))),
            None => !start.contains(&0) && (!text::file_name(path).contains('.') || path.ends_with(".sh")),
        };
        let step = Step { identity: identity(&file, arguments), name: path, command, by_command: false };
        if path.to_ascii_lowercase().ends_with(".ps1") {
            self.powershell_file(step, &file);
        } else if is_shell {
            self.shell_file(step, &file, arguments, input);
        }
    }

    /// A script that is given to a shell or to PowerShell.
    pub fn follow_script(
        &mut self,
        language: Language,
        command: usize,
        path: &str,
        arguments: &[&str],
        input: &Stream,
    ) {
        let arguments: Vec<_> = arguments.iter().map(|word| (*word).to_owned()).collect();
        let Some(file) = self.own_script(path) else { return };
        let step = Step { identity: identity(&file, &arguments), name: path, command, by_command: true };
        match language {
            Language::PowerShell => self.powershell_file(step, &file),
            _ => self.shell_file(step, &file, &arguments, input),
        }
    }

    /// The scripts whose text a shell is given, as in `bash < FILE` and `sh -c "$(cat FILE)"`.
    pub fn follow_code_in(&mut self, command: usize, code: &str) {
        for file in self.files_behind(code) {
            if self.is_own_library(&file) {
                let step = Step { identity: file.clone(), name: text::file_name(&file), command, by_command: false };
                self.shell_file(step, &file, &[], &Stream::default());
            }
        }
    }

    /// A file that the current shell takes in, or may have.
    pub fn follow_sourced(&mut self, command: usize, path: &str, arguments: &[String]) {
        let file = self.located(path).filter(|file| self.is_own_library(file));
        // The file may have changed by then, so an `exit` or a function in it must not hide what is typed after it.
        let unread = (file.is_none() || !self.is_following()).then_some(None);
        self.either(file.map(Some).into_iter().chain(unread).collect(), |this, file| {
            match file {
                None => this.unsettle(),
                Some(file) => {
                    this.follow(Step { identity: file.clone(), name: path, command, by_command: true }, |this| {
                        let Some(code) = this.text_of(&file) else { return this.unsettle() };
                        let run = |this: &mut Self| this.sourced("source", path, &code, arguments, &Stream::default());
                        this.followed_code("source", &code, run);
                    })
                }
            }
            Stream::default()
        });
    }

    /// Notes where a function comes from, if that is a file.
    pub fn note_definition(&mut self, body: &Rc<Statement>) {
        if let (Some(file), Some(command)) = (self.route.steps.first(), self.route.caller) {
            let definition = Definition { _body: Rc::clone(body), file: file.clone(), command };
            self.trail.functions.insert(Rc::as_ptr(body).addr(), definition);
        }
    }

    /// Has `run` call a function, as a part of the file that defined it if it is the typed command that calls.
    pub fn as_defined(&mut self, body: &Rc<Statement>, run: impl Fn(&mut Self) -> Stream) -> Stream {
        let definition = self.trail.functions.get(&Rc::as_ptr(body).addr()).filter(|_| !self.is_following());
        let Some((name, command)) = definition.map(|found| (found.file.clone(), found.command)) else {
            return run(self);
        };
        self.follow(Step { identity: name.clone(), name: &name, command, by_command: false }, |this| {
            if !this.trail.skimming {
                run(this);
            }
        });
        Stream::of(self.unknown("$(…)"))
    }

    /// Runs code that was read from a file, in a shell of its own.
    pub(super) fn followed_shell(&mut self, wrapper: &str, code: &str, positional: &[String], input: &Stream) {
        self.child_shell(Some(positional), |this| {
            this.followed_code(wrapper, code, |this| this.code_via(wrapper, code, input));
        });
    }

    fn shell_file(&mut self, step: Step, file: &str, arguments: &[String], input: &Stream) {
        let positional = [&[file.to_owned()], arguments].concat();
        self.follow(step, |this| {
            if let Some(code) = this.text_of(file) {
                this.followed_shell(text::file_name(file), &code, &positional, input);
            }
        });
    }

    fn powershell_file(&mut self, step: Step, file: &str) {
        self.follow(step, |this| {
            if let Some(code) = this.text_of(file) {
                this.isolated(|this| drop(this.powershell(&code)));
            }
        });
    }

    fn own_script(&mut self, path: &str) -> Option<String> {
        self.located(path).filter(|file| self.is_own_code(file))
    }
}

/// A script may run itself for another job.
fn identity(file: &str, arguments: &[String]) -> String {
    format!("{file}\n{}", arguments.first().filter(|first| text::is_exact(first)).map_or("", String::as_str))
}
