//! How the analysis got from what was typed to the code that it is reading.

use super::analysis::Analysis;
use super::limits::STEP;

#[derive(Default)]
pub(super) struct Route {
    /// The scripts, targets and aliases on the way, outermost first.
    pub steps: Vec<String>,
    /// The typed command at its start.
    pub caller: Option<usize>,
    /// The code is the tail of an unknown program's arguments.
    pub presumed: bool,
}

impl Analysis<'_> {
    /// Runs `body` as code that `command` leads to by way of `step`.
    pub fn reached_by<T: Default>(&mut self, step: &str, command: usize, body: impl FnOnce(&mut Self) -> T) -> T {
        let caller = self.route.caller;
        let step = self.word(step).text;
        self.route.caller = caller.or(Some(command));
        self.route.steps.push(step);
        let result = self.nested(body);
        self.route.steps.pop();
        self.route.caller = caller;
        result
    }

    /// A copy of the steps, paid for.
    pub fn steps(&mut self) -> Vec<String> {
        let work = self.route.steps.iter().map(|step| STEP + step.len()).sum();
        if self.spend(work) { self.route.steps.clone() } else { Vec::new() }
    }
}
