//! A second look at code that can't be parsed whole, or is too long to walk: each plain line, on its own.

use super::super::analysis::{Analysis, Stream};
use super::super::text;

const KEYWORDS: &str = "if then elif else while until do { ( !";
/// Most lines of a generated script start with one of these, and are not worth the budget.
const IDLE: &str = "echo printf fi done esac case for in } ) ;; : exit return break continue shift test [ [[ set unset";

impl Analysis<'_> {
    /// Has `run` follow code that was read from a file, and skims it where that can't be done.
    pub(super) fn followed_code(&mut self, wrapper: &str, code: &str, run: impl FnOnce(&mut Self) -> Stream) {
        if self.trail.skimming {
            return self.skim(wrapper, code);
        }
        let (commands, earlier) = (self.effects.commands.len(), self.effects.incomplete.take());
        run(self);
        let is_unparsed = self.effects.incomplete.is_some() && self.effects.commands.len() == commands;
        self.effects.incomplete = earlier;
        if is_unparsed {
            self.skim(wrapper, code);
            self.unsettle();
        }
    }

    fn skim(&mut self, wrapper: &str, code: &str) {
        if !self.spend(code.len()) {
            return;
        }
        let code = code.replace("\\\n", " ");
        let mut cwd = self.scope.cwd.clone();
        let mut lines = code.lines().map(str::trim);
        while let Some(line) = lines.next() {
            if line.starts_with('#') {
                continue;
            }
            if let Some(end) = heredoc_end(line) {
                lines.find(|line| *line == end);
                continue;
            }
            let line = without_keywords(line);
            if is_plain(line) && self.trail.skimmed.insert(format!("{cwd}\n{line}")) {
                self.isolated(|this| {
                    this.scope.cwd = cwd.clone();
                    this.code_via(wrapper, line, &Stream::default());
                });
            }
            if text::is_exact(&cwd)
                && line.split([' ', '\t', ';', '(', '&']).any(|word| word == "cd" || word == "pushd")
            {
                cwd = self.unknown("$PWD").into();
            }
        }
    }
}

fn heredoc_end(line: &str) -> Option<&str> {
    let (_, after) = line.split_once("<<")?;
    let after = after.trim_start_matches(['-', ' ', '\\', '\'', '"']);
    let word = after.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
    word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_').then_some(word)
}

fn without_keywords(mut line: &str) -> &str {
    while let Some((_, rest)) = line.split_once(' ').filter(|(first, _)| text::listed(KEYWORDS, first)) {
        line = rest.trim_start();
    }
    ["; then", "; do", ";;"].iter().fold(line, |line, end| line.strip_suffix(end).unwrap_or(line))
}

/// Whether a line means the same whatever came before it, and may do something.
fn is_plain(line: &str) -> bool {
    let first = line.split_whitespace().next().unwrap_or(":");
    let is_idle = (text::listed(IDLE, first) || first.contains('=')) && !line.contains(['>', '|', '&', ';']);
    let is_home = |after: &str| after.trim_start_matches('{').starts_with("HOME");
    !is_idle && !line.contains('`') && line.split('$').skip(1).all(is_home)
}
