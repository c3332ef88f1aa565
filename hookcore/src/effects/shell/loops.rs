//! Loops: unrolled while each pass is known to follow the last, and otherwise repeated until the state stops growing.

use super::super::analysis::{Analysis, Stream};
use super::super::flow::{Jump, Paths};
use super::super::join::Meeting;
use super::super::limits::STEP;
use super::super::scope::Scope;
use super::super::text;
use super::syntax::{RawWord, Statement};
use super::variants;

/// Loops are unrolled up to this many passes in all. Beyond it the variable is "one of the items".
const MAX_REPEATS: usize = 64;
/// After this many passes, what still changes becomes unknown.
const PASSES_BEFORE_WIDENING: usize = 2;

impl Analysis<'_> {
    pub(super) fn while_loop(&mut self, test: &Statement, body: &Statement, input: &Stream) -> Stream {
        self.in_loop(|this| {
            this.repeat(|this| {
                let mut output = this.testing(true, |this| this.statement(test, input));
                let Paths { succeeded, failed } = this.branch();
                if this.resume(failed) {
                    this.conclude(true);
                    this.jump(Jump::Break(this.flow.shell.loops));
                }
                if this.resume(succeeded) {
                    output.append(this.statement(body, input));
                }
                output
            })
        })
    }

    pub(super) fn for_loop(
        &mut self,
        variable: &str,
        words: Option<&[RawWord]>,
        body: &Statement,
        input: &Stream,
    ) -> Stream {
        let names = words.map_or_else(|| vec!["@"], variants::names);
        self.for_each_value(names, |this| {
            let items = match words {
                Some(words) => words.iter().flat_map(|word| this.fields(word, input)).collect(),
                None => this.lookup("@").unwrap_or_else(|| vec![this.unknown("$@")]),
            };
            this.over_items(variable, items, |this| this.statement(body, input))
        })
    }

    /// Runs `body` with `variable` set to each item. One that isn't exact stands for any number of them.
    pub(in crate::effects) fn over_items(
        &mut self,
        variable: &str,
        mut items: Vec<String>,
        mut body: impl FnMut(&mut Self) -> Stream,
    ) -> Stream {
        if items.len() > 1 && items.len() * self.repeats > MAX_REPEATS {
            items = vec![self.one_of(&format!("${variable}"), items)];
        }
        let outer = self.repeats;
        self.repeats *= items.len().max(1);
        let output = self.in_loop(|this| {
            let mut output = Stream::default();
            for item in items {
                if !this.carry_on() {
                    break;
                }
                let mut pass = |this: &mut Self| {
                    this.set(variable, vec![item.clone()]);
                    body(this)
                };
                output.append(if text::is_exact(&item) {
                    this.pass(pass)
                } else {
                    this.any_number_of_times(&mut pass)
                });
            }
            output
        });
        self.repeats = outer;
        output
    }

    fn any_number_of_times(&mut self, body: impl FnMut(&mut Self) -> Stream) -> Stream {
        let (output, start) = self.until_stable(self.scope.clone(), body);
        self.resume(Some(start));
        output
    }

    /// Runs a whole loop, after which the paths that broke out of it go on.
    fn in_loop(&mut self, run: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let earlier = self.flow.shell.jumps.len();
        self.flow.shell.loops += 1;
        let output = run(self);
        let mut after = self.afterwards();
        for paths in self.landed(Jump::Break(self.flow.shell.loops), earlier) {
            let broke = self.join(paths.succeeded, paths.failed);
            after = self.join(after, broke);
        }
        self.flow.shell.loops -= 1;
        self.resume(after);
        output
    }

    /// Runs the body once, after which the paths that `continue` go on.
    fn pass(&mut self, body: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let earlier = self.flow.shell.jumps.len();
        let output = body(self);
        for paths in self.landed(Jump::Continue(self.flow.shell.loops), earlier) {
            self.or_ended(paths);
        }
        output
    }

    /// Runs a body that is only left by a jump.
    fn repeat(&mut self, mut body: impl FnMut(&mut Self) -> Stream) -> Stream {
        let (earlier, outer) = (self.flow.shell.jumps.len(), self.repeats);
        let mut output = Stream::default();
        self.repeats = outer.saturating_mul(2);
        for passes in 1.. {
            let mut start = self.scope.clone();
            output.append(self.pass(&mut body));
            let Some(again) = self.afterwards().map(|again| Scope { unlikely: false, ..again }) else { break };
            if !self.absorb(&mut start, &again, Meeting::Loop) {
                self.flow.doubts += 1;
                break;
            }
            // As long as no path has left, the next pass is sure to come: `while [ $# -gt 0 ]; do shift; done`.
            if self.flow.shell.jumps.len() > earlier || passes * self.repeats >= MAX_REPEATS {
                output.append(self.until_stable(start, &mut body).0);
                break;
            }
            self.resume(Some(again));
        }
        self.repeats = outer;
        self.resume(None);
        output
    }

    /// Also returns a state that covers the start of every pass.
    fn until_stable(&mut self, mut start: Scope, mut body: impl FnMut(&mut Self) -> Stream) -> (Stream, Scope) {
        self.flow.doubts += 1;
        start.unlikely = false;
        let mut output = Stream::default();
        for passes in 1.. {
            self.resume(Some(start.clone()));
            output.append(self.pass(&mut body));
            let meeting = if passes > PASSES_BEFORE_WIDENING { Meeting::Widening } else { Meeting::Loop };
            let grew = self.afterwards().is_some_and(|again| self.absorb(&mut start, &again, meeting));
            if !grew || !self.spend(STEP) {
                break;
            }
        }
        (output, start)
    }
}
