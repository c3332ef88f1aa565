//! What programs do with their arguments. The facts are in `table`; the rest applies them.

mod arguments;
mod clients;
mod find;
mod interpreters;
mod operands;
mod output;
mod parsed;
mod presumed;
mod spec;
mod table;
mod transfer;
mod wrappers;

use arguments::Call;
pub(super) use clients::dialect_of;
pub(super) use output::printf;
pub(super) use parsed::grammar_of;
use spec::{Flag, Program, Rest, Role};
pub(super) use table::cmdlet;

use super::analysis::{Analysis, Stream};
use super::text;

pub(super) fn is_known(program: &str) -> bool {
    !table::find(program).is_unknown()
}

impl Analysis<'_> {
    /// Runs a builtin or a program, and returns what it prints.
    pub fn run(&mut self, argv: &[String], input: &Stream) -> Stream {
        let Some((first, arguments)) = argv.split_first() else { return Stream::default() };
        if !self.spend(argv.iter().map(|word| arguments::cost(word)).sum()) {
            return Stream::default();
        }
        let is_glob = !text::is_exact(first) && !text::has_hole(first);
        let matched = if is_glob { self.first_match(first) } else { None };
        let path = matched.as_deref().unwrap_or(first);
        let name = text::file_name(path);
        // `npx rimraf@5` runs `rimraf`.
        let name =
            name.rsplit_once('@').filter(|(package, _)| !package.is_empty()).map_or(name, |(package, _)| package);
        let mut name = name.strip_suffix(".exe").unwrap_or(name).to_owned();
        if name.contains(|c: char| c.is_ascii_uppercase()) && self.workspace.case_insensitive() {
            name.make_ascii_lowercase();
        }
        if name.starts_with(text::is_hole) {
            return self.run_unknown(&name, arguments, input);
        }
        if path.contains('/')
            && let Some(script) = self.content(path, input)
        {
            return self.run_written(&name, &script, arguments, input);
        }
        if let Some(output) = (*first == name).then(|| self.builtin(&name, arguments, input)).flatten() {
            return output;
        }
        if name.eq_ignore_ascii_case("cmd") {
            return self.cmd(arguments, input);
        }
        let command = self.effects.commands.len();
        let program = table::find(&name);
        let output = self.run_as(program, &name, arguments, input);
        if program.is_unknown() {
            self.presume_tail(&name, arguments);
        }
        if path.contains('/') && command < self.effects.commands.len() {
            self.isolated(|this| this.follow_program(command, path, arguments, input));
        }
        output
    }

    /// A program named by something unknown: each thing it may be, or else the unknown itself.
    fn run_unknown(&mut self, name: &str, arguments: &[String], input: &Stream) -> Stream {
        let options = self.holes.alternatives(name);
        if options.first().is_none_or(|first| first == name) {
            let command = self.effects.commands.len();
            let output = self.run_as(&table::UNKNOWN, name, arguments, input);
            self.runs_unknown_code(command, name);
            // `$SUDO rm …`: it may be nothing at all, or a wrapper.
            let is_prefix = |word: &&String| word.starts_with('-') || word.contains('=') || self.holes.is_blank(word);
            let tail: Vec<_> = arguments.iter().skip_while(is_prefix).cloned().collect();
            if text::is_opaque(name) && !tail.is_empty() {
                let wrapper = self.word(name).text;
                self.run_via(&wrapper, &tail, input);
            }
            return output;
        }
        self.either(options, |this, option| {
            let argv: Vec<_> = option.split_whitespace().map(String::from).chain(arguments.iter().cloned()).collect();
            this.nested(|this| this.run(&argv, input))
        })
    }

    pub fn run_as(&mut self, program: &'static Program, name: &str, arguments: &[String], input: &Stream) -> Stream {
        let call = Call::parse(program, name, arguments);
        self.isolated(|this| {
            if call.has(Flag::Inert) {
                let command = this.record(name, arguments, input);
                return this.output(&call, command, input);
            }
            match (call.program.language, call.rest()) {
                (Some(language), _) => this.interpreter(language, name, &call, input),
                (_, Rest::Command | Rest::ShellWords | Rest::ForEachItem) => this.wrapper(name, &call, input),
                (_, Rest::Find) => this.find(name, arguments, input),
                (_, Rest::Fd) => this.fd(name, arguments, input),
                _ => this.plain(name, &call, input),
            }
        })
    }

    fn plain(&mut self, name: &str, call: &Call, input: &Stream) -> Stream {
        let replaced = call.value(Role::Input).and_then(|path| self.content(path, input)).map(Stream::of);
        let input = replaced.as_ref().unwrap_or(input);
        let command = self.record(name, call.arguments, input);
        self.option_files(call, command);
        self.client_scripts(name, call, command, input);
        self.follow_tasks(command, call.arguments);
        match call.rest() {
            Rest::Each(role) => self.operand_files(call, role, &call.operands, command),
            Rest::Patch => drop(self.patch(call.operands.first().copied().unwrap_or(&input.text), Some(command))),
            _ => self.transfer(call, command, input),
        }
        let operands = call.operands.iter().copied().filter(|_| call.rest() == Rest::Each(Role::Shell));
        let piped =
            (call.has(Flag::ShellByDefault) && call.value(Role::Shell).is_none()).then_some(input.text.as_str());
        let configured = call.all(Role::Setting).filter_map(command_in_setting);
        for code in call.all(Role::Shell).chain(operands).chain(piped).chain(configured) {
            self.new_shell(&call.name, code, None, &Stream::default());
        }
        let output = self.output(call, command, input);
        self.save(call, command, output)
    }
}

fn command_in_setting(setting: &str) -> Option<&str> {
    const RUN: &str = "core.pager core.editor core.sshcommand core.fsmonitor sequence.editor diff.external";
    let (name, value) = setting.split_once('=')?;
    value.strip_prefix('!').or(text::listed(RUN, &name.to_ascii_lowercase()).then_some(value))
}
