//! A program that has no row may be a wrapper, so the tail of its arguments may be a command.

use super::super::analysis::{Analysis, Stream};
use super::super::text::{self, listed};
use super::table;

/// A wrapper has few words of its own.
const MAX_OWN_WORDS: usize = 12;
const MAX_TAILS: usize = 2;
/// Programs whose names are more often another's subcommand.
const EVERYDAY_WORDS: &str = "install link patch view ex touch test time watch env command help info look split join sort \
    file host date id type list diff tree find expand fold head tail more less wait sleep task script open port go \
    login exec run kill sync print pr column format del-cli trash wipe nice";

impl Analysis<'_> {
    pub(super) fn presume_tail(&mut self, wrapper: &str, arguments: &[String]) {
        // A script is judged on what it surely does.
        if self.route.presumed || self.is_following() {
            return;
        }
        let is_program = |word: &String| {
            text::is_exact(word)
                && (!word.contains('/') || word.contains("bin/"))
                && !listed(EVERYDAY_WORDS, word)
                && !table::find(text::file_name(word)).is_unknown()
        };
        let tails = (0..arguments.len().min(MAX_OWN_WORDS)).filter_map(|start| arguments.get(start..));
        let tails: Vec<_> = tails.filter(|tail| tail.len() > 1 && tail.first().is_some_and(is_program)).collect();
        for tail in tails.into_iter().take(MAX_TAILS) {
            self.route.presumed = true;
            self.leniently(|this| this.run_via(wrapper, tail, &Stream::default()));
            self.route.presumed = false;
        }
    }
}
