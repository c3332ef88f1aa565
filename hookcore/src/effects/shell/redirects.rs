//! Redirections: the files they open, and the text that goes through them.

use std::ops::Range;

use super::super::analysis::{Analysis, Stream};
use super::super::files::Touch;
use super::super::flow::Paths;
use super::super::scope::Scope;
use super::super::{Access, File};
use super::syntax::{Part, Redirect, bare};

/// A file that takes a command's standard output.
struct Sink {
    path: String,
    files: Range<usize>,
    append: bool,
}

impl Analysis<'_> {
    /// Runs `body` under `redirects`. Their files count as the first command's that it runs.
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        input: &Stream,
        body: impl FnOnce(&mut Self, &Stream) -> Stream,
    ) -> Stream {
        if redirects.is_empty() {
            return body(self, input);
        }
        let targets: Vec<_> = redirects.iter().map(|redirect| self.targets(redirect, input)).collect();
        let command = self.effects.commands.len();
        let first_file = self.effects.files.len();
        let mut replaced = None;
        let mut sinks = Vec::new();
        for (redirect, targets) in redirects.iter().zip(targets) {
            for target in targets {
                self.open(redirect, target, input, &mut replaced, &mut sinks);
            }
        }
        let opened = first_file..self.effects.files.len();
        let unopened = (!opened.is_empty()).then(|| self.scope.clone());
        let is_missing =
            |file: &File| file.access == Access::Read && !file.exists && !self.contents.contains_key(&file.path.text);
        let may_well_fail = self.effects.files.iter().skip(first_file).any(is_missing);
        let duplicates = |from, to| {
            let is_it =
                |redirect: &Redirect| redirect.descriptor.unwrap_or(1) == from && bare(&redirect.target) == Some(to);
            redirects.iter().any(|redirect| redirect.operator == ">&" && is_it(redirect))
        };
        let outer = self.flow.prints_errors;
        self.flow.prints_errors |= duplicates(2, "1");
        let mut output = body(self, replaced.as_ref().unwrap_or(input));
        if duplicates(1, "2") && !self.flow.prints_errors && sinks.is_empty() {
            output = Stream::default();
        }
        self.flow.prints_errors = outer;
        // If a file can't be opened, the body doesn't run.
        if may_well_fail || self.flow.ended.is_some() {
            self.or_ended(Paths {
                succeeded: None,
                failed: unopened.map(|scope| Scope { unlikely: !may_well_fail, ..scope }),
            });
        }
        if self.effects.commands.len() == command && !opened.is_empty() {
            self.record(":", &[], &Stream::default());
        }
        if sinks.is_empty() {
            return output;
        }
        for sink in sinks {
            self.store(sink.path, sink.files, &output.text, sink.append);
        }
        Stream::default()
    }

    fn targets(&mut self, redirect: &Redirect, input: &Stream) -> Vec<String> {
        match redirect.operator.as_str() {
            // The line break is no part of the word, which may be a lone `~`.
            "<<<" => vec![match redirect.target.as_slice() {
                [word @ .., Part::Quoted(end)] if end == "\n" => self.value(word, input) + end,
                text => self.value(text, input),
            }],
            _ => self.fields(&redirect.target, input),
        }
    }

    fn open(
        &mut self,
        redirect: &Redirect,
        target: String,
        input: &Stream,
        stdin: &mut Option<Stream>,
        sinks: &mut Vec<Sink>,
    ) {
        let command = Some(self.effects.commands.len());
        let operator = redirect.operator.as_str();
        let is_descriptor = || target.trim_end_matches('-').bytes().all(|byte| byte.is_ascii_digit());
        match (operator, redirect.descriptor) {
            ("<<<", None | Some(0)) => *stdin = Some(Stream::of(target)),
            ("<<<", Some(descriptor)) => drop(self.contents.insert(format!("/dev/fd/{descriptor}"), target)),
            ("<&", _) => {}
            (">&", _) if is_descriptor() => {}
            ("<" | "<>", descriptor) => {
                self.touch(&target, Touch::new(Access::Read, command));
                if operator == "<>" {
                    self.touch(&target, Touch::new(Access::Write, command));
                }
                if descriptor.unwrap_or(0) == 0 {
                    let text = self.content(&target, input).unwrap_or_else(|| {
                        let unknown = self.unknown(&format!("$(<{target})"));
                        self.stands_for_files(&unknown, &[&target]);
                        unknown
                    });
                    *stdin = Some(Stream::of(text));
                }
            }
            (_, descriptor) => {
                let files = self.touch(&target, Touch::new(Access::Write, command));
                if descriptor.unwrap_or(1) == 1 && target != "/dev/stdout" {
                    sinks.push(Sink { path: self.logical(&target), files, append: operator.ends_with(">>") });
                }
            }
        }
    }
}
