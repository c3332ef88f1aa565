//! Gives policies each command's subcommand, options, operands and statements.
//!
//! This works from a command's public words, so a command that an embedder made gets the same.

use std::ops::Range;

use super::super::{Command, CommandOption, Effects, Operand, Parsed, Word, sql};
use super::arguments::{Call, Piece};
use super::spec::Flag;
use super::{clients, table};

impl Effects {
    /// The same effects, with every command parsed.
    #[cfg(feature = "host")]
    pub(crate) fn parsed(mut self) -> Self {
        self.parse_commands(&mut sql::Reader::default());
        self
    }

    pub(in crate::effects) fn parse_commands(&mut self, reader: &mut sql::Reader) {
        let unparsed = self.commands.iter_mut().enumerate().filter(|(_, command)| command.parsed.usual_name.is_empty());
        for (index, command) in unparsed {
            let arguments: Vec<_> = command.args.iter().map(|word| word.text.clone()).collect();
            let call = Call::parse(table::of_command(&command.program.text), "", &arguments);
            command.parsed = parsed(&call, command);
            for mut statement in clients::statements(&call, command, reader) {
                (statement.command, statement.reached_by) = (Some(index), command.reached_by.clone());
                self.sql.push(statement);
            }
        }
        self.sql.sort_by_key(|statement| statement.command);
    }

    /// The statements that a command sends, as indexes into [`Self::sql`].
    pub fn sql_of(&self, command: usize) -> Range<usize> {
        let before = self.sql.partition_point(|statement| statement.command < Some(command));
        before..self.sql.partition_point(|statement| statement.command <= Some(command))
    }
}

/// For a command whose arguments matter before the analysis ends.
pub(in crate::effects) fn grammar_of(command: &Command) -> Parsed {
    let arguments: Vec<_> = command.args.iter().map(|word| word.text.clone()).collect();
    parsed(&Call::parse(table::of_command(&command.program.text), "", &arguments), command)
}

fn parsed(call: &Call, command: &Command) -> Parsed {
    let usual_name = table::usual_name(&command.program.text).to_owned();
    let mut parsed = Parsed { usual_name, takes_targets: call.has(Flag::Targets), ..Parsed::default() };
    add(&mut parsed, &call.pieces, &command.args);
    // Whose options these are isn't known, so they are read by the usual conventions.
    if let Some(start) = call.foreign {
        let foreign = Call::parse(&table::UNKNOWN, "", call.arguments.get(start..).unwrap_or_default());
        add(&mut parsed, &foreign.pieces, command.args.get(start..).unwrap_or_default());
    }
    parsed
}

fn add(parsed: &mut Parsed, pieces: &[Piece], words: &[Word]) {
    let word = |at: &usize| words.get(*at).cloned().unwrap_or_default();
    let (mut maybe_value_of, mut after_dashes, mut is_known) = (None, false, true);
    for piece in pieces {
        let before = maybe_value_of.take();
        match piece {
            Piece::Subcommand(at) if is_known && word(at).is_literal() => parsed.subcommand.push(word(at).text),
            Piece::Subcommand(at) | Piece::Operand(at) => {
                is_known &= matches!(piece, Piece::Operand(_));
                parsed.operands.push(Operand { word: word(at), maybe_value_of: before, after_dashes });
            }
            Piece::Option { name, value, open } => {
                let certainty = |at: usize| words.get(at).map(|word| word.certainty).unwrap_or_default();
                let value = value.map(|(at, text)| Word { text: text.to_owned(), certainty: certainty(at) });
                parsed.options.push(CommandOption { name: name.clone(), value, depth: parsed.subcommand.len() });
                maybe_value_of = open.then(|| name.clone());
            }
            Piece::Dashes => after_dashes = true,
        }
    }
}
