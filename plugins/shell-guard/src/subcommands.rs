//! Matches a command against the table of destructive subcommands.

use hookpolicy::{Command, Operand, Parsed, Word, wildcard};

use crate::files::is_disk;
use crate::rules::Guard;
use crate::table::TOOLS;
use crate::{entries, listed, matched};

const ONLY_SHOWS: &str =
    "--help -help --version --dry-run --dryrun --preview-only --what-if -WhatIf --generate-cli-skeleton";

/// Programs that share their subcommands. Lists are separated by spaces.
pub(crate) struct Tool {
    pub programs: &'static str,
    pub rows: &'static [Row],
}

pub(crate) struct Row {
    guard: &'static Guard,
    /// The leading operands. Each may have wildcards and `|` between choices; `...` skips any number.
    words: &'static str,
    /// One of these options must be there. `NAME=value` also names its value.
    with: &'static str,
    /// None of these options, or operands, may be there.
    unless: &'static str,
    /// An operand must be a disk, or unknown.
    on_disk: bool,
}

pub(crate) const fn row(guard: &'static Guard, words: &'static str) -> Row {
    Row { guard, words, with: "", unless: "", on_disk: false }
}

impl Row {
    pub const fn with(self, with: &'static str) -> Self {
        Self { with, ..self }
    }

    pub const fn unless(self, unless: &'static str) -> Self {
        Self { unless, ..self }
    }

    pub const fn on_disk(self) -> Self {
        Self { on_disk: true, ..self }
    }

    fn matches(&self, command: &Command, operands: &[Operand]) -> bool {
        let parsed = command.parsed();
        let is_given = |option: &str| match option.split_once('=') {
            Some((name, wanted)) => parsed.values(&[name]).iter().any(|value| value.eq_ignore_ascii_case(wanted)),
            None => has(parsed, option),
        };
        let words: Vec<_> = self.words.split_whitespace().collect();
        // In a script, a variable is no reason to ask.
        let may_be_disk =
            |word: &Word| word.is_unknown() && !word.contains(['.', '/']) && command.reached_by().is_empty();
        leads(&words, operands)
            && (self.with.is_empty() || self.with.split(' ').any(is_given))
            && !has(parsed, self.unless)
            && !operands.iter().any(|operand| matched(self.unless, &operand.word))
            && (!self.on_disk || operands.iter().any(|operand| is_disk(&operand.word) || may_be_disk(&operand.word)))
    }
}

fn has(parsed: &Parsed, names: &str) -> bool {
    parsed.is_on(|name| listed(names, name))
}

pub(crate) fn judge(command: &Command) -> Option<&'static Guard> {
    let program = command.usual_name();
    let is_named = |name: &[u8]| match name {
        [start @ .., b'*'] => program.as_bytes().starts_with(start),
        _ => name.eq_ignore_ascii_case(program.as_bytes()),
    };
    let mut tools = TOOLS.iter().filter(|tool| entries(tool.programs).any(is_named)).peekable();
    tools.peek()?;
    let operands = command.parsed().words();
    let asks_help = command.args().last().is_some_and(|last| listed("-h help", last) && program != "shutdown")
        || operands.first().is_some_and(|first| first.word == "help");
    if asks_help || has(command.parsed(), ONLY_SHOWS) {
        return None;
    }
    tools.flat_map(|tool| tool.rows).find(|row| row.matches(command, &operands)).map(|row| row.guard)
}

/// Whether the operands start with `words`, once any that may be an option's value are set aside.
fn leads(words: &[&str], operands: &[Operand]) -> bool {
    // Which counts of words the operands so far can have matched.
    let mut reached = 1_u32;
    for operand in operands {
        let mut next = if operand.maybe_value_of.is_some() { reached } else { 0 };
        for (at, word) in words.iter().enumerate() {
            if reached & 1 << at == 0 {
                continue;
            }
            if *word == "..." {
                (reached, next) = (reached | 2 << at, next | 1 << at);
            } else if word.split('|').any(|choice| wildcard(choice, &operand.word)) {
                next |= 2 << at;
            }
        }
        if (reached | next) & 1 << words.len() != 0 {
            return true;
        }
        reached = next;
    }
    words.is_empty()
}
