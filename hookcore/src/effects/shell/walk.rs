//! Follows a script statement by statement, along every path that it can take.

use std::rc::Rc;

use super::super::analysis::{Analysis, Stream};
use super::super::flow::Paths;
use super::super::limits::{MAX_SOURCE_BYTES, Refusal, STEP};
use super::super::scope::Scope;
use super::super::text;
use super::syntax::{Arm, ArmEnd, Join, Part, Statement};
use super::{conditions, skeleton, variants};

impl Analysis<'_> {
    /// Runs `code` as all that the current shell does, and returns what it prints.
    pub(in crate::effects) fn shell(&mut self, code: &str, input: &Stream) -> Stream {
        self.whole_shell(|this| this.code(code, input))
    }

    /// Runs `code` in the current shell, with `wrapper` named as what runs it.
    pub(in crate::effects) fn code_via(&mut self, wrapper: &str, code: &str, input: &Stream) -> Stream {
        let outer = self.scope.via.len();
        self.scope.via.push(wrapper.into());
        let output = self.code(code, input);
        self.scope.via.truncate(outer);
        output
    }

    fn code(&mut self, code: &str, input: &Stream) -> Stream {
        self.parse(code).map(|script| self.statement(&script, input)).unwrap_or_default()
    }

    /// Runs `body` in a new shell, given its `$0`, `$1` and so on if they are known.
    pub(in crate::effects) fn child_shell<T: Default>(
        &mut self,
        positional: Option<&[String]>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.nested(|this| {
            this.testing(false, |this| {
                this.isolated(|this| {
                    this.start_shell(positional);
                    body(this)
                })
            })
        })
    }

    fn start_shell(&mut self, positional: Option<&[String]>) {
        self.start_process();
        let Some(positional) = positional else { return };
        self.set("@", positional.iter().skip(1).cloned().collect());
        if let Some(zero) = positional.first() {
            self.set("0", vec![zero.clone()]);
            self.set("BASH_SOURCE", vec![zero.clone()]);
            // After `-c`, `$0` is only a name.
            self.variable_mut("BASH_SOURCE").unsure = !zero.contains(['/', '.']);
        }
    }

    /// Runs the file at `path`, whose text is `code`, as `source` does.
    pub(in crate::effects) fn sourced(
        &mut self,
        wrapper: &str,
        path: &str,
        code: &str,
        arguments: &[String],
        input: &Stream,
    ) -> Stream {
        let [file, outer] = ["BASH_SOURCE", "@"].map(|name| self.scope.variables.get(name).cloned());
        let callers = self.lookup("BASH_SOURCE").unwrap_or_default();
        self.set("BASH_SOURCE", [path.to_owned()].into_iter().chain(callers).collect());
        if !arguments.is_empty() {
            self.set("@", arguments.to_vec());
        }
        let leave = |this: &mut Self| {
            this.restore("BASH_SOURCE", file.clone());
            if !arguments.is_empty() {
                this.restore("@", outer.clone());
            }
        };
        self.returning(|this| this.code_via(wrapper, code, input), leave)
    }

    pub(super) fn parse(&mut self, code: &str) -> Option<Statement> {
        if code.len() > MAX_SOURCE_BYTES {
            self.refuse(&Refusal::TooLong);
        }
        if !self.spend(STEP + code.len() * 2) {
            return None;
        }
        let (script, tokens) = skeleton::parse(code, self.depth);
        let script = script.map_err(|why| self.refuse(&why)).ok();
        self.spend(tokens * 2 * STEP);
        script
    }

    /// Starts in the current scope, and leaves in `flow.ended` how it ends.
    pub(super) fn statement(&mut self, statement: &Statement, input: &Stream) -> Stream {
        // Whoever handles a failure expects it.
        self.flow.doubts += usize::from(std::mem::take(&mut self.scope.unlikely));
        self.flow.ended = None;
        let output = self.nested(|this| match statement {
            Statement::Simple { assignments, words, redirects } => this.simple(assignments, words, redirects, input),
            Statement::Pipeline(stages) => this.pipeline(stages, input),
            Statement::List(items) => this.list(items, input),
            Statement::Not(inner) => {
                let output = this.testing(true, |this| this.statement(inner, input));
                this.flow.ended = this.flow.ended.take().map(Paths::negated);
                output
            }
            Statement::If { arms, otherwise } => this.conditional(arms, otherwise.as_deref(), input),
            Statement::Case { subject, arms } => {
                let words = arms.iter().flat_map(|arm| &arm.patterns).chain([subject]);
                this.for_each_value(variants::names(words), |this| this.case(subject, arms, input))
            }
            Statement::While { test, body } => this.while_loop(test, body, input),
            Statement::For { variable, items, body } => this.for_loop(variable, items.as_deref(), body, input),
            Statement::Subshell(body) => this.isolated(|this| this.statement(body, input)),
            Statement::Redirected(body, redirects) => {
                this.redirected(redirects, input, |this, input| this.statement(body, input))
            }
            Statement::Function(name, body) => {
                this.define(name, Rc::clone(body));
                this.conclude(true);
                Stream::default()
            }
        });
        if matches!(statement, Statement::Simple { .. } | Statement::Pipeline(_) | Statement::Subshell(_)) {
            self.check_status();
        }
        output
    }

    fn pipeline(&mut self, stages: &[Statement], input: &Stream) -> Stream {
        let (mut piped, mut last) = (None, None);
        for stage in stages {
            piped = Some(self.isolated(|this| {
                let output = this.statement(stage, piped.as_ref().unwrap_or(input));
                last = this.carry_on().then(|| this.scope.clone());
                output
            }));
        }
        // zsh runs the last stage in the shell itself, and so does bash with `lastpipe`.
        let either = self.join(Some(self.scope.clone()), last);
        self.resume(either);
        piped.unwrap_or_default()
    }

    fn list(&mut self, items: &[(Join, Statement)], input: &Stream) -> Stream {
        let mut output = Stream::default();
        for (index, (join, item)) in items.iter().enumerate() {
            let mut skipping = Paths::default();
            let runs = if *join == Join::Then {
                self.carry_on()
            } else {
                skipping = self.branch();
                self.resume(if *join == Join::And { skipping.succeeded.take() } else { skipping.failed.take() })
            };
            if runs {
                let tested = self.flow.tested || items.get(index + 1).is_some_and(|(next, _)| *next != Join::Then);
                output.append(self.testing(tested, |this| this.statement(item, input)));
            }
            self.or_ended(skipping);
        }
        output
    }

    fn conditional(
        &mut self,
        arms: &[(Statement, Statement)],
        otherwise: Option<&Statement>,
        input: &Stream,
    ) -> Stream {
        let (mut output, mut ends) = (Stream::default(), Paths::default());
        let mut untaken = Some(self.scope.clone());
        for (test, body) in arms {
            if !self.resume(untaken.take()) {
                break;
            }
            output.append(self.testing(true, |this| this.statement(test, input)));
            let Paths { succeeded, failed } = self.branch();
            untaken = failed;
            if self.resume(succeeded) {
                output.append(self.statement(body, input));
                let paths = self.paths();
                ends = self.join_paths(ends, paths);
            }
        }
        match (self.resume(untaken), otherwise) {
            (true, Some(otherwise)) => output.append(self.statement(otherwise, input)),
            (true, None) => self.conclude(true),
            (false, _) => {}
        }
        self.or_ended(ends);
        output
    }

    fn case(&mut self, subject: &[Part], arms: &[Arm], input: &Stream) -> Stream {
        let subject = self.value(subject, input);
        let (mut output, mut ends) = (Stream::default(), Paths::default());
        let mut unmatched = self.afterwards();
        let mut falling: Option<Scope> = None;
        for arm in arms {
            let mut entering = falling.take();
            for pattern in &arm.patterns {
                if !self.resume(unmatched.take()) {
                    break;
                }
                let pattern = self.unsplit_pattern(pattern, input);
                self.spend(subject.len() * pattern.len());
                let matches = conditions::matches(&subject, &pattern);
                self.flow.doubts += usize::from(matches.is_none());
                entering = self.join(entering, (matches != Some(false)).then(|| self.scope.clone()));
                unmatched = (matches != Some(true)).then(|| self.scope.clone());
            }
            if !self.resume(entering) {
                continue;
            }
            output.append(self.statement(&arm.body, input));
            match arm.end {
                ArmEnd::Leave => {
                    let paths = self.paths();
                    ends = self.join_paths(ends, paths);
                }
                ArmEnd::RunNext => falling = self.afterwards(),
                ArmEnd::TestNext => {
                    let after = self.afterwards();
                    unmatched = self.join(unmatched, after);
                }
            }
        }
        let rest = self.join(unmatched, falling);
        if self.resume(rest) && arms.iter().all(|arm| arm.end == ArmEnd::Leave) {
            self.conclude(true);
        }
        self.or_ended(ends);
        output
    }

    /// Whether the code may be run by a shell that lacks `[[` and `==`.
    pub(super) fn may_be_plain_sh(&self) -> bool {
        self.scope.via.iter().any(|wrapper| text::listed("sh dash ash", wrapper))
    }
}
