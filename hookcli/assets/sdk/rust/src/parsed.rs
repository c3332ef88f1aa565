//! A command's arguments as the host sorted them, by the program's own grammar.

use crate::effects::word;
use crate::guest::input;
use crate::{Word, host};

/// A command's subcommand, options and operands.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Parsed {
    /// `compose` and `down` for `docker -H box compose down -v`. Words not known to be a subcommand are operands.
    pub subcommand: Vec<String>,
    /// In the order given. `-rf` is two; for a program that the host doesn't know, `-rf` itself is a third.
    pub options: Vec<CommandOption>,
    /// The remaining arguments.
    pub operands: Vec<Operand>,
    /// Each operand is a job of its own, as in `make clean release`.
    pub takes_targets: bool,
}

/// One option of a command.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CommandOption {
    /// With its dashes, as written.
    pub name: String,
    /// Its value, attached or in the next argument.
    pub value: Option<Word>,
    /// How many words of the subcommand come before it: 0 for the `-C` of `git -C api switch -c fix`, 1 for the `-c`.
    pub depth: u32,
}

/// An argument that is no option, no option's value and no part of the subcommand.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Operand {
    /// The argument.
    pub word: Word,
    /// The option before it, if the host doesn't know whether that takes a value.
    pub maybe_value_of: Option<String>,
    /// It follows `--`.
    pub after_dashes: bool,
}

impl Parsed {
    pub(crate) fn of(command: &host::Command) -> Self {
        let option =
            |input::CommandOption { name, value, depth }| CommandOption { name, value: value.map(word), depth };
        let operand = |operand: input::Operand| Operand {
            word: word(operand.word),
            maybe_value_of: operand.maybe_value_of,
            after_dashes: operand.after_dashes,
        };
        Self {
            subcommand: command.subcommand(),
            options: command.options().into_iter().map(option).collect(),
            operands: command.operands().into_iter().map(operand).collect(),
            takes_targets: command.takes_targets(),
        }
    }

    /// The subcommand's words and then the operands, for matching a command by its first words.
    pub fn words(&self) -> Vec<Operand> {
        let operand = |word: &String| Operand { word: word.as_str().into(), ..Operand::default() };
        self.subcommand.iter().map(operand).chain(self.operands.iter().cloned()).collect()
    }

    /// Whether one of these options is on. The last mention counts, and `--no-NAME` or `=false` turns it off.
    pub fn has(&self, names: &[&str]) -> bool {
        self.is_on(|name| names.contains(&name))
    }

    /// The same for the options whose names pass a test.
    pub fn is_on(&self, is_named: impl Fn(&str) -> bool) -> bool {
        let is_off = |value: &Word| ["false", "no", "off", "none", "0"].contains(&value.as_str());
        let state = |option: &CommandOption| match option.name.strip_prefix("--no-") {
            _ if is_named(&option.name) => Some(!option.value.as_ref().is_some_and(is_off)),
            Some(negated) => is_named(&format!("--{negated}")).then_some(false),
            None => None,
        };
        self.options.iter().rev().find_map(state).unwrap_or(false)
    }

    /// Every value of these options, then every operand that may be one.
    pub fn values(&self, names: &[&str]) -> Vec<&Word> {
        let given = self.options.iter().filter(|option| names.contains(&option.name.as_str()));
        let follows = |operand: &&Operand| operand.maybe_value_of.as_deref().is_some_and(|name| names.contains(&name));
        let possible = self.operands.iter().filter(follows).map(|operand| &operand.word);
        given.filter_map(|option| option.value.as_ref()).chain(possible).collect()
    }
}
