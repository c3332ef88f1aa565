//! Expands a word into the values that a program receives.

use std::collections::BTreeSet;

use super::super::analysis::{Analysis, Stream};
use super::super::limits::STEP;
use super::super::text::{self, Hole};
use super::braces::{self, Piece};
use super::syntax::{Part, Statement, is_assignment};

/// The values that one word is turning into.
struct Fields {
    done: Vec<String>,
    /// None until something, if only `""`, has started a field.
    current: Option<String>,
    /// False in an assignment or heredoc, where nothing is split.
    splits: bool,
    /// Whether unquoted wildcards are live.
    globs: bool,
}

impl Fields {
    fn push(&mut self, text: &str) {
        self.current.get_or_insert_default().push_str(text);
    }

    fn push_unquoted(&mut self, text: &str) {
        if self.globs && text.contains(['*', '?', '[']) { self.push(&text::glob(text)) } else { self.push(text) }
    }

    fn end(&mut self) {
        self.done.extend(self.current.take());
    }
}

impl Analysis<'_> {
    /// The arguments that `word` becomes.
    pub(super) fn fields(&mut self, word: &[Part], input: &Stream) -> Vec<String> {
        let mut fields = Fields { done: Vec::new(), current: None, splits: true, globs: true };
        for pieces in self.braces(word) {
            self.expand(&pieces, is_assignment(word), &mut fields, input);
            fields.end();
        }
        fields.done
    }

    /// The one value of a word that is not split.
    pub(super) fn value(&mut self, word: &[Part], input: &Stream) -> String {
        self.single(word, false, input)
    }

    /// The same, with its unquoted wildcards live.
    pub(super) fn unsplit_pattern(&mut self, word: &[Part], input: &Stream) -> String {
        self.single(word, true, input)
    }

    fn single(&mut self, word: &[Part], globs: bool, input: &Stream) -> String {
        let mut fields = Fields { done: Vec::new(), current: None, splits: false, globs };
        self.expand(&braces::pieces(word), is_assignment(word), &mut fields, input);
        fields.end();
        if fields.done.len() == 1 { fields.done.pop().unwrap_or_default() } else { fields.done.join(" ") }
    }

    fn expand(&mut self, pieces: &[Piece], assigns: bool, fields: &mut Fields, input: &Stream) {
        for (index, piece) in pieces.iter().enumerate() {
            let size = match piece {
                Piece::Bare(text) => text.len() * 4,
                Piece::Other(Part::Quoted(text)) => text.len(),
                Piece::Other(_) => 0,
            };
            if !self.spend(STEP + size) {
                return;
            }
            match piece {
                Piece::Bare(text) if index == 0 => self.leading(text, assigns, pieces.len() == 1, fields),
                Piece::Bare(text) => fields.push_unquoted(text),
                Piece::Other(part) => self.expand_part(part, fields, input),
            }
        }
    }

    /// The start of a word, where a tilde counts.
    fn leading(&mut self, text: &str, assigns: bool, whole: bool, fields: &mut Fields) {
        let (name, value) = text.split_at(text.find('=').filter(|_| assigns).map_or(0, |equals| equals + 1));
        let Some(after) = value.strip_prefix('~').filter(|after| whole || after.contains('/')) else {
            return fields.push_unquoted(text);
        };
        let (user, rest) = after.split_at(after.find('/').unwrap_or(after.len()));
        let home = self.tilde();
        let folder = match user {
            "" => Some(home),
            "+" => self.lookup("PWD").map(|values| values.concat()),
            "-" => self.lookup("OLDPWD").map(|values| values.concat()),
            _ => (text::file_name(&home) == user).then_some(home),
        };
        fields.push(name);
        fields.push(&folder.unwrap_or_else(|| self.unknown(&format!("~{user}"))));
        fields.push_unquoted(rest);
    }

    fn expand_part(&mut self, part: &Part, fields: &mut Fields, input: &Stream) {
        match part {
            Part::Bare(text) => fields.push_unquoted(text),
            Part::Quoted(text) => fields.push(text),
            Part::Parameter(parameter) => {
                let values = self.nested(|this| this.parameter(parameter, input));
                self.insert(&values, parameter.quoted, fields);
            }
            Part::Command { body, quoted, written } => {
                let doubts = self.flow.doubts;
                let output = self.substitute(body, input);
                let output = output.trim_end_matches('\n');
                let is_sure = self.flow.doubts_when_printing <= doubts;
                let output =
                    if is_sure { self.as_written(output, written) } else { self.some_of_output(output, written) };
                self.insert(&[output], *quoted, fields);
            }
            Part::Process { body, consumes } => {
                let output = self.substitute(body, input);
                let path = format!("/dev/fd/{}", 63 + self.contents.len());
                self.contents.insert(path.clone(), if *consumes { String::new() } else { output });
                fields.push(&path);
            }
            Part::Opaque { inner, written } => {
                let inner = self.nested(|this| this.value(inner, input));
                let unknown = self.derived(written, &inner);
                if written.starts_with("$((") {
                    self.arithmetic(&inner);
                } else {
                    self.holes.spread(&unknown);
                }
                fields.push(&unknown);
            }
            Part::Array(elements) => {
                let values: Vec<_> = elements.iter().map(|word| self.nested(|this| this.value(word, input))).collect();
                fields.push(&format!("({})", values.join(" ")));
            }
        }
    }

    fn substitute(&mut self, body: &Statement, input: &Stream) -> String {
        let outer = std::mem::take(&mut self.substituted);
        let prints_errors = std::mem::take(&mut self.flow.prints_errors);
        let output = self.isolated(|this| {
            this.scope.exits_on_error = false;
            let output = this.statement(body, input);
            let failed =
                this.flow.ended.as_ref().map(|paths| paths.failed.as_ref().is_some_and(|failed| !failed.unlikely));
            this.flow.substitution_may_fail = failed.unwrap_or(true) || matches!(body, Statement::List(_));
            output
        });
        self.flow.prints_errors = prints_errors;
        self.substituted = outer;
        self.substituted.extend(output.from);
        output.text
    }

    /// `output` has what every branch prints, so the value is one of its lines, or something else again.
    fn some_of_output(&mut self, output: &str, written: &str) -> String {
        let mut options = self.lines(output);
        options.retain(|line| !self.holes.is_blank(line));
        // `mktemp -d || mktemp -d -t name`
        if let Some(first) = options.first().filter(|_| output.lines().all(|line| self.holes.is_scratch(line))) {
            return first.clone();
        }
        let unknown = self.derived(written, output);
        if options.is_empty() {
            return unknown;
        }
        options.sort();
        options.dedup();
        options.push(unknown);
        self.one_of(written, options)
    }

    /// Output of which nothing is known is shown as the substitution that yields it.
    fn as_written(&mut self, output: &str, written: &str) -> String {
        if !text::is_opaque(output) {
            return output.to_owned();
        }
        let has_options = |c| self.holes.get(c).is_some_and(|hole: &Hole| !hole.options.is_empty());
        if output.chars().any(has_options) { output.to_owned() } else { self.derived(written, output) }
    }

    fn insert(&mut self, values: &[String], quoted: bool, fields: &mut Fields) {
        let separators =
            if quoted || !fields.splits { String::new() } else { self.lookup("IFS").unwrap_or_default().concat() };
        // With unknown separators, the usual ones are the best guess.
        let separators = if text::has_hole(&separators) { " \t\n" } else { &separators };
        let separators: Vec<char> = separators.chars().collect::<BTreeSet<_>>().into_iter().collect();
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                fields.end();
            }
            if quoted {
                fields.push(value);
                continue;
            }
            if !fields.splits {
                fields.push_unquoted(value);
                continue;
            }
            self.holes.spread(value);
            if !self.spend(value.len() * separators.len() / 4) {
                return;
            }
            for (index, field) in value.split(separators.as_slice()).enumerate() {
                if !self.spend(STEP + field.len() * 4) {
                    return;
                }
                if index > 0 {
                    fields.end();
                }
                if !field.is_empty() {
                    fields.push_unquoted(field);
                }
            }
        }
    }
}
