//! Programs that run code: from an option, an operand, a file or standard input.

use std::rc::Rc;

use super::super::Access;
use super::super::analysis::{Analysis, Stream};
use super::super::files::Touch;
use super::super::scripts::Language;
use super::super::text;
use super::arguments::Call;
use super::spec::{Flag, Rest, Role};
use super::table;

impl Analysis<'_> {
    pub(super) fn interpreter(&mut self, language: Language, name: &str, call: &Call, input: &Stream) -> Stream {
        let mut operands = call.operands.as_slice();
        let mut script = call.value(Role::Script);
        let inline: Vec<_> = call.all(Role::Code).collect();
        let mut code = (!inline.is_empty()).then(|| inline.join("\n"));
        if let Some(encoded) = call.value(Role::EncodedCode) {
            code = Some(self.decoded_powershell(encoded));
        }
        let module = call.value(Role::Prefix);
        if code.is_none() && script.is_none() && module.is_none() {
            let first = if call.has(Flag::CodeOnStdin) { None } else { operands.split_off_first().copied() };
            match first {
                Some(first) if language == Language::PowerShell && call.has(Flag::CodeOperand) && first != "-" => {
                    code = Some(call.operands.join(" "));
                    operands = &[];
                }
                Some(first) if call.has(Flag::CodeOperand) && first != "-" => code = Some(first.to_owned()),
                _ => script = first.or(Some("-")),
            }
        }
        let code = code.or_else(|| self.content(script?, input)).unwrap_or_default();
        let on_stdin = script.is_some_and(|path| text::listed("- /dev/stdin", path));

        // A shell whose code is known is only a wrapper around it.
        let command = self.effects.commands.len();
        let peeled = language == Language::Shell && !code.is_empty() && !self.is_unknown_code(&code);
        if !peeled {
            self.record(name, call.arguments, input);
        }
        self.option_files(call, command);
        if let Some(path) = script.filter(|_| !on_stdin) {
            // Given something that is not code, an interpreter quotes it in its errors.
            self.touch(path, Touch::new(Access::Read, Some(command)));
        }
        if let Some(module) = module {
            let argv: Vec<_> = [&module].into_iter().chain(operands).map(|word| (*word).to_owned()).collect();
            return self.run_via(name, &argv, input);
        }
        if peeled {
            let zero = script.map(|_| name);
            let positional = zero.iter().chain(operands).map(|word| (*word).to_owned()).collect();
            let rest_of_input = Stream { text: String::new(), from: input.from.clone() };
            return self.new_shell(name, &code, Some(positional), if on_stdin { &rest_of_input } else { input });
        }
        if let Rest::Each(role) = call.rest() {
            self.operand_files(call, role, operands, command);
        }
        match (language, script.filter(|_| code.is_empty() && !on_stdin)) {
            (Language::Shell | Language::PowerShell, Some(path)) => {
                self.follow_script(language, command, path, operands, input);
            }
            (Language::Shell, None) => self.follow_code_in(command, &code),
            _ => self.follow_tasks(command, call.arguments),
        }
        self.foreign_code(language, name, &code, command);
        Stream { text: self.output_of(command), from: vec![command] }
    }

    fn is_unknown_code(&self, code: &str) -> bool {
        text::is_opaque(code) && self.holes.alternatives(code).iter().all(|option| text::is_opaque(option))
    }

    fn foreign_code(&mut self, language: Language, name: &str, code: &str, command: usize) {
        if text::is_opaque(code) {
            return self.runs_unknown_code(command, code);
        }
        self.nested(|this| {
            this.scope.via.push(name.into());
            match language {
                Language::PowerShell => drop(this.powershell(code)),
                Language::Shell => {}
                _ => this.script(language, code, command),
            }
        });
    }

    /// Runs `code` in a shell of its own, which inherits only what is exported.
    pub(in crate::effects) fn new_shell(
        &mut self,
        wrapper: &str,
        code: &str,
        positional: Option<Rc<[String]>>,
        input: &Stream,
    ) -> Stream {
        let options = if text::is_opaque(code) { self.holes.alternatives(code) } else { vec![code.to_owned()] };
        let mut output = Stream::default();
        for code in options {
            output.append(self.child_shell(positional.as_deref(), |this| this.code_via(wrapper, &code, input)));
        }
        output
    }

    /// Runs a file that the call itself has written.
    pub(super) fn run_written(&mut self, name: &str, script: &str, arguments: &[String], input: &Stream) -> Stream {
        let command = self.record(name, arguments, input);
        let shebang = script.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or("sh");
        let language = shebang.split_whitespace().take(4).find_map(|word| table::find(text::file_name(word)).language);
        match language {
            Some(Language::Shell) if !text::is_opaque(script) => {
                let positional = [name.to_owned()].into_iter().chain(arguments.iter().cloned()).collect();
                return self.new_shell(name, script, Some(positional), input);
            }
            Some(language) => self.isolated(|this| this.foreign_code(language, name, script, command)),
            None => {}
        }
        Stream { text: self.output_of(command), from: vec![command] }
    }
}
