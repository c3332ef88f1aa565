//! Whether a hook's program and script are there, and can be started.

use std::io::Read;
use std::path::{Path, PathBuf};

use hookcore::agents::quirks::WorkingFolder;
use hookcore::agents::{Agent, Places};
use hookcore::engine::{Action, Shell};

use super::command_line::{CommandLine, Variables, expand};
use super::{Finding, Patient, Rule};

const SCRIPT_CAP: u64 = 256 << 10;
const INTERPRETERS: [&str; 12] =
    ["bash", "bun", "dash", "deno", "node", "perl", "php", "python", "ruby", "sh", "tsx", "zsh"];
const SCRIPT_ENDINGS: [&str; 10] = ["bash", "cjs", "js", "mjs", "php", "pl", "py", "rb", "sh", "ts"];
const BUILTINS: [&str; 13] =
    [":", "echo", "exit", "false", "kill", "printf", "pwd", "read", "set", "trap", "true", "umask", "wait"];
/// After one of these, what follows may not run, or may find other programs.
const UNCERTAIN: [&str; 11] =
    [".", "[", "command", "eval", "export", "hash", "source", "test", "type", "unset", "which"];

#[derive(Default)]
pub(super) struct Programs {
    pub findings: Vec<Finding>,
    /// The text of the scripts that it runs.
    pub scripts: Vec<String>,
}

struct Search<'a> {
    project: &'a Path,
    variables: Variables,
    /// The one that a relative path should start with.
    project_variable: Option<&'static str>,
    /// Whether the hook has a PATH other than ours.
    has_own_path: bool,
    /// Places a rule, a key of the handler, a message and a fix.
    problem: &'a dyn Fn(Rule, &str, String, &str) -> Finding,
    folder: PathBuf,
    /// Whether `folder` is where a relative path always starts.
    anchored: bool,
    found: Programs,
}

pub(super) fn check(patient: Patient) -> Programs {
    let (project, is_the_projects) = (patient.places.project(), patient.file.is_the_projects());
    let (folder, anchored) = match patient.survey.quirks().folder {
        WorkingFolder::Moving => (project, false),
        WorkingFolder::ByScope if !is_the_projects => (patient.file.path.parent().unwrap_or(project), true),
        _ => (project, is_the_projects),
    };
    // Copilot CLI's `cwd` and `env` change what is found.
    if patient.handler.hook.ignored_keys.iter().any(|key| key == "cwd") && patient.survey.settings.is_none() {
        return Programs::default();
    }
    let search = Search {
        project,
        variables: variables(patient),
        project_variable: patient.survey.quirks().project_variables.first().copied(),
        has_own_path: patient.survey.settings.as_ref().is_some_and(|settings| settings.env().contains_key("PATH")),
        problem: &|rule, key, message, fix| patient.problem(rule, key, message, fix),
        folder: folder.to_owned(),
        anchored,
        found: Programs::default(),
    };
    search.of(&patient.handler.hook.action)
}

/// The same for a `handler` in our own config, which runs as Claude Code would run it.
pub(super) fn check_ours(action: &Action, places: &Places) -> Vec<Finding> {
    let search = Search {
        project: places.project(),
        variables: agent_variables(Agent::CLAUDE, places),
        project_variable: Agent::CLAUDE.quirks().project_variables.first().copied(),
        has_own_path: false,
        problem: &|rule, _, message, fix| Finding::problem(rule, message, fix),
        folder: places.project().to_owned(),
        anchored: false,
        found: Programs::default(),
    };
    search.of(action).findings
}

fn text(path: &Path) -> String {
    path.display().to_string()
}

fn agent_variables(agent: Agent, places: &Places) -> Variables {
    let project = agent.quirks().project_variables.iter().map(|name| (*name, text(places.project())));
    project.chain([("HOME", text(places.home()))]).collect()
}

pub(super) fn variables(patient: Patient) -> Variables {
    let mut variables = agent_variables(patient.survey.agent, patient.places);
    if let Some(plugin) = &patient.file.plugin {
        variables.extend([("CLAUDE_PLUGIN_ROOT", text(&plugin.root)), ("CLAUDE_PLUGIN_DATA", text(&plugin.data))]);
    }
    variables
}

/// Exec form fills in Claude Code's own variables, in braces, and nothing else.
pub(super) fn fill(word: &str, variables: &Variables) -> String {
    let known = variables.iter().filter(|(name, _)| name.starts_with("CLAUDE_"));
    known.fold(word.to_owned(), |word, (name, value)| word.replace(&format!("${{{name}}}"), value))
}

impl Search<'_> {
    fn of(mut self, action: &Action) -> Programs {
        match action {
            Action::Command { command, args: Some(args), .. } => self.exec_form(command, args),
            Action::Command { command, shell: Shell::Bash, .. } => self.shell_form(command),
            _ => {}
        }
        self.found
    }

    fn exec_form(&mut self, command: &str, args: &[String]) {
        let words: Vec<_> = std::iter::once(command)
            .chain(args.iter().map(String::as_str))
            .map(|word| fill(word, &self.variables))
            .collect();
        let looks_expandable = |word: &&String| {
            word.starts_with("~/") || word.starts_with('$') && word.contains('/') && !word.contains(' ')
        };
        match words.iter().find(looks_expandable) {
            Some(word) => {
                let key = if words.first() == Some(word) { "command" } else { "args" };
                let message = format!("`args` selects exec form, which has no shell, so `{word}` is not expanded.");
                let fix =
                    "Write an absolute path, or start it with ${CLAUDE_PROJECT_DIR}, or drop `args` to use a shell.";
                self.found.findings.push((self.problem)(Rule::Unexpanded, key, message, fix));
            }
            None => self.command(&words),
        }
    }

    fn shell_form(&mut self, line: &str) {
        for typed in CommandLine::parse(line).commands {
            let words: Vec<_> = typed.iter().map_while(|word| expand(word, &self.variables)).flatten().collect();
            match words.as_slice() {
                [cd, folder] if cd == "cd" => {
                    self.anchored |= Path::new(folder).is_absolute();
                    self.folder.push(folder);
                }
                [first, ..] if first == "cd" || UNCERTAIN.contains(&first.as_str()) => return,
                [first, ..] if BUILTINS.contains(&first.as_str()) => {}
                [exec, rest @ ..] if exec == "exec" => self.command(rest),
                words => self.command(words),
            }
        }
    }

    fn command(&mut self, words: &[String]) {
        let Some((program, args)) = words.split_first() else { return };
        if program.contains(std::path::is_separator) {
            self.file(program, true);
        } else if which::which(program).is_err() && !self.has_own_path {
            let fix = match () {
                () if program.contains(' ') => {
                    "With `args`, `command` is the program alone: move the rest into `args`."
                }
                () => "Install it, or give its absolute path.",
            };
            self.report(Rule::MissingScript, format!("`{program}` is not on PATH, so the hook can't start."), fix);
        }
        let name =
            program.rsplit('/').next().unwrap_or_default().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let is_runner = INTERPRETERS.contains(&name) || ["env", "npx", "uv"].contains(&name);
        let is_inline = |word: &String| ["-c", "-e", "-m", "-lc", "-ec", "-p", "--eval"].contains(&word.as_str());
        let is_subcommand = |word: &&String| {
            word.starts_with('-') || *word == "run" || INTERPRETERS.contains(&word.trim_end_matches('3'))
        };
        let script = args.iter().take_while(|word| !is_inline(word)).find(|word| !is_subcommand(word));
        let is_script = |word: &&String| {
            let ending = word.rsplit_once('.').map(|(_, ending)| ending);
            ending.is_some_and(|ending| SCRIPT_ENDINGS.contains(&ending)) || word.starts_with(['/', '.'])
        };
        if let Some(script) = script.filter(|_| is_runner).filter(is_script) {
            self.file(script, false);
        }
    }

    fn file(&mut self, written: &str, is_executed: bool) {
        let path: PathBuf = self.folder.join(written).components().collect();
        let shown = path.display();
        if written.starts_with('~') {
            let message = format!("the `~` of `{written}` is in quotes, so it is not expanded.");
            return self.report(Rule::Unexpanded, message, "Write \"$HOME\" in its place.");
        }
        if Path::new(written).is_relative() && !self.anchored {
            let message =
                format!("`{written}` is a relative path, so it is lost whenever the agent works in another folder.");
            let fix = match self.project_variable {
                Some(name) => format!("Start it with \"${{{name}}}/\", or make it absolute."),
                None => "Make it absolute.".into(),
            };
            self.report(Rule::RelativePath, message, &fix);
        }
        if !path.is_file() {
            let is_split = self.project.to_string_lossy().starts_with(&format!("{written} "));
            let fix = if is_split {
                "Put the variable in double quotes: its value has a space."
            } else {
                "Create it, or correct the path."
            };
            return self.report(Rule::MissingScript, format!("{shown} does not exist, so the hook can't start."), fix);
        }
        let text = script_text(&path);
        if is_executed && which::which(&path).is_err() {
            self.report(
                Rule::NotExecutable,
                format!("{shown} is not executable."),
                &format!("Run chmod +x on {shown}."),
            );
        } else if let Some(fault) = text.as_deref().filter(|_| is_executed && cfg!(unix)).and_then(first_line_fault) {
            self.report(Rule::NotExecutable, format!("{shown} can't be started: {fault}."), "Correct its first line.");
        }
        self.found.scripts.extend(text);
    }

    fn report(&mut self, rule: Rule, message: String, fix: &str) {
        self.found.findings.push((self.problem)(rule, "command", message, fix));
    }
}

/// None for a binary.
fn script_text(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path).ok()?.take(SCRIPT_CAP).read_to_end(&mut bytes).ok()?;
    (!bytes.contains(&0)).then(|| String::from_utf8_lossy(&bytes).into_owned())
}

fn first_line_fault(script: &str) -> Option<String> {
    if script.starts_with("\u{feff}#!") {
        return Some("a byte-order mark hides its `#!`".into());
    }
    let line = script.strip_prefix("#!")?.split('\n').next()?;
    if line.ends_with('\r') {
        return Some("its lines end in CRLF, which becomes part of the interpreter's name".into());
    }
    let mut words = line.split_whitespace();
    let interpreter = match words.next()? {
        env if env.ends_with("/env") => words.find(|word| !word.starts_with('-') && !word.contains('='))?,
        other => other,
    };
    which::which(interpreter).is_err().then(|| format!("its interpreter `{interpreter}` is missing"))
}
