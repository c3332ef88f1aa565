//! A task runner's command line, in the analysis's own terms.

use super::super::analysis::Analysis;
use super::super::text::{self, listed};
use super::super::{Certainty, Word, programs};

pub(super) struct Invocation {
    pub command: usize,
    pub program: String,
    pub arguments: Vec<String>,
    /// Its subcommand and operands.
    pub words: Vec<String>,
    pub environment: Vec<(String, String)>,
    options: Vec<(String, Option<String>)>,
}

impl Invocation {
    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| listed(names, name))
    }

    pub fn values(&self, names: &'static str) -> impl Iterator<Item = &str> {
        self.options.iter().filter(move |(name, _)| listed(names, name)).filter_map(|(_, value)| value.as_deref())
    }

    /// The arguments that follow `word`.
    pub fn after(&self, word: &str) -> impl Iterator<Item = &str> {
        self.arguments.iter().map(String::as_str).skip_while(move |argument| *argument != word).skip(1)
    }
}

impl Analysis<'_> {
    pub(super) fn invocation(&mut self, command: usize, arguments: &[String]) -> Invocation {
        let found = self.effects.commands.get(command).cloned().unwrap_or_default();
        let originals: Vec<_> =
            found.args.iter().zip(arguments).filter(|(word, _)| !word.is_literal()).take(64).collect();
        let mut value = |word: &Word| match word.certainty {
            Certainty::Literal => word.text.clone(),
            _ if let Some((_, original)) = originals.iter().find(|(known, _)| *known == word) => (*original).clone(),
            Certainty::Pattern => text::glob(&word.text),
            Certainty::Unknown => self.unknown(&word.text),
        };
        let parsed = programs::grammar_of(&found);
        let operands: Vec<_> = parsed.operands.iter().map(|operand| value(&operand.word)).collect();
        Invocation {
            command,
            program: found.program.text.clone(),
            arguments: arguments.to_vec(),
            words: parsed.subcommand.iter().cloned().chain(operands).collect(),
            environment: found.env.iter().map(|(name, word)| (name.clone(), value(word))).collect(),
            options: parsed
                .options
                .iter()
                .map(|option| (option.name.clone(), option.value.as_ref().map(&mut value)))
                .collect(),
        }
    }

    /// The same command in the same folder does the same.
    pub(super) fn identity(&self, call: &Invocation) -> String {
        let exact: Vec<_> = call.arguments.iter().map(String::as_str).filter(|word| text::is_exact(word)).collect();
        format!("{}\n{} {}", self.scope.cwd, call.program, exact.join(" "))
    }
}
