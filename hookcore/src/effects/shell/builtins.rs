//! The builtins that change the shell's own state, or run more code in it.

use std::rc::Rc;

use super::super::Access;
use super::super::analysis::{Analysis, Stream};
use super::super::files::Touch;
use super::super::flow::Jump;
use super::super::limits::STEP;
use super::super::programs::printf;
use super::super::text;

pub(super) fn operands(arguments: &[String]) -> impl Iterator<Item = &str> {
    arguments.iter().map(String::as_str).filter(|argument| *argument == "-" || !argument.starts_with('-'))
}

pub(super) fn has_flag(arguments: &[String], letter: char) -> bool {
    arguments.iter().take_while(|argument| argument.starts_with('-')).any(|argument| argument.contains(letter))
}

impl Analysis<'_> {
    /// Runs `name` if it is such a builtin.
    pub(in crate::effects) fn builtin(&mut self, name: &str, arguments: &[String], input: &Stream) -> Option<Stream> {
        let change: fn(&mut Self, &str, &[String], &Stream) = match name {
            "eval" => return Some(self.eval(arguments, input)),
            "source" | "." => return Some(self.source(name, arguments, input)),
            "command" | "builtin" if !has_flag(arguments, 'v') && !has_flag(arguments, 'V') => {
                let inner = arguments.get(arguments.iter().position(|argument| !argument.starts_with('-'))?..)?;
                self.scope.via.push(name.into());
                let output = self.nested(|this| this.run(inner, input));
                self.scope.via.pop();
                return Some(output);
            }
            "cd" | "chdir" | "pushd" | "popd" => Self::cd,
            "export" | "declare" | "typeset" | "local" | "readonly" => Self::declare,
            "unset" => Self::unset,
            "read" | "mapfile" | "readarray" => Self::read,
            "getopts" => Self::getopts,
            "set" => Self::set_options,
            "shift" => Self::shift,
            "let" => |this, _, arguments, _| this.arithmetic(&arguments.join(" ")),
            "alias" => Self::alias,
            "trap" => Self::trap,
            "exit" | "return" | "break" | "continue" => Self::leave,
            // They print nothing, and their status is settled where their words are at hand.
            "true" | "false" | ":" | "test" | "[" | "[[" => |_, _, _, _| {},
            "printf" if arguments.first().is_some_and(|first| first == "-v") => |this, _, arguments, _| {
                if let [_, target, rest @ ..] = arguments {
                    let value = printf(this, rest);
                    this.assign(target, &value);
                }
            },
            _ => return None,
        };
        let command = self.record(name, arguments, input);
        change(self, name, arguments, input);
        let prints = match name {
            "pushd" | "popd" => true,
            "cd" => arguments.iter().any(|argument| argument == "-"),
            "set" => arguments.is_empty(),
            "export" | "declare" | "typeset" => operands(arguments).next().is_none() || has_flag(arguments, 'p'),
            _ => false,
        };
        Some(if prints { Stream { text: self.output_of(command), from: vec![command] } } else { Stream::default() })
    }

    fn eval(&mut self, arguments: &[String], input: &Stream) -> Stream {
        let code = arguments.join(" ");
        let options = if text::is_opaque(&code) { self.holes.alternatives(&code) } else { vec![code] };
        self.either(options, |this, code| {
            if text::has_hole(&code) {
                this.unsettle();
            }
            if !text::is_opaque(&code) {
                return this.code_via("eval", code.trim_start_matches("-- "), input);
            }
            let command = this.record("eval", arguments, input);
            this.runs_unknown_code(command, &code);
            this.follow_code_in(command, &code);
            Stream::default()
        })
    }

    fn source(&mut self, name: &str, arguments: &[String], input: &Stream) -> Stream {
        let command = self.record(name, arguments, input);
        let Some(path) = operands(arguments).next() else { return Stream::default() };
        self.touch(path, Touch::new(Access::Read, Some(command)).quiet(true));
        let code = self.content(path, input).unwrap_or_default();
        let passed: Vec<_> = arguments.iter().skip_while(|argument| *argument != path).skip(1).cloned().collect();
        if code.is_empty() || text::is_opaque(&code) {
            self.runs_unknown_code(command, &code);
            self.follow_sourced(command, path, &passed);
            return Stream::default();
        }
        self.sourced(name, path, &code, &passed, &Stream::default())
    }

    fn trap(&mut self, _: &str, arguments: &[String], _: &Stream) {
        let mut operands = operands(arguments);
        let Some(code) = operands.next().filter(|code| *code != "-") else { return };
        self.flow.shell.traps_anywhere |= operands.any(|signal| text::listed("ERR DEBUG RETURN", signal));
        if self.spend(self.flow.shell.traps.len() * STEP) && !self.flow.shell.traps.iter().any(|known| known == code) {
            self.flow.shell.traps.push(code.to_owned());
        }
    }

    /// `exit`, `return`, `break` and `continue`, which do nothing where there is nothing to leave.
    fn leave(&mut self, name: &str, arguments: &[String], _: &Stream) {
        let number = arguments.first().map(|number| number.parse::<usize>().ok());
        let loops = self.flow.shell.loops;
        match name {
            _ if arguments.len() > 1 || arguments.iter().any(|argument| argument == "--help") => {}
            "exit" => self.exit(),
            "return" if self.flow.can_return => {
                number.flatten().into_iter().for_each(|status| self.conclude(status % 256 == 0));
                self.jump(Jump::Return);
            }
            "break" | "continue" if loops > 0 => {
                let levels = match number.unwrap_or(Some(1)) {
                    Some(count @ 1..) => vec![loops.saturating_sub(count) + 1],
                    _ => (1..=loops).collect(),
                };
                self.either(levels, |this, level| {
                    this.conclude(true);
                    this.jump(if name == "break" { Jump::Break(level) } else { Jump::Continue(level) });
                    Stream::default()
                });
            }
            _ => {}
        }
    }

    /// An alias acts as a function that passes its arguments on, in those shells that expand aliases at all.
    fn alias(&mut self, _: &str, arguments: &[String], _: &Stream) {
        for (name, value) in operands(arguments).filter_map(|operand| operand.split_once('=')) {
            let is_plain =
                !value.contains(['\'', '"', '`', '(', ')', '{', '}', '\\', '\n']) && !value.ends_with(['|', '&']);
            let keeps_name = if value.split_whitespace().next() == Some(name) { "command " } else { "" };
            if is_plain && let Some(body) = self.parse(&format!("{keeps_name}{value} \"$@\"")) {
                self.functions_mut().entry(name.to_owned()).or_default().bodies.push(Rc::new(body));
            }
        }
    }
}
