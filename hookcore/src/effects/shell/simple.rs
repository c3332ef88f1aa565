//! One simple command: its words, the assignments before it, and the function or program that it names.

use std::rc::Rc;

use super::super::Access;
use super::super::analysis::{Analysis, Stream};
use super::super::flow::Paths;
use super::super::scope::Scope;
use super::super::text;
use super::syntax::{Part, RawWord, Redirect, Statement, bare, is_assignment};
use super::{conditions, variants};

/// Commands that we have no reason to expect to fail.
const RELIABLE: &str =
    "echo printf pwd mktemp dirname basename export declare typeset local readonly unset set alias trap";

impl Analysis<'_> {
    pub(super) fn simple(
        &mut self,
        assignments: &[RawWord],
        words: &[RawWord],
        redirects: &[Redirect],
        input: &Stream,
    ) -> Stream {
        let targets = redirects.iter().map(|redirect| &redirect.target);
        self.for_each_value(variants::names(assignments.iter().chain(words).chain(targets)), |this| {
            let outer = std::mem::take(&mut this.substituted);
            let output = this.expand_and_run(assignments, words, redirects, input);
            this.substituted = outer;
            if !output.text.is_empty() {
                this.flow.doubts_when_printing = this.flow.doubts;
            }
            output
        })
    }

    fn expand_and_run(
        &mut self,
        assignments: &[RawWord],
        words: &[RawWord],
        redirects: &[Redirect],
        input: &Stream,
    ) -> Stream {
        self.flow.substitution_may_fail = false;
        let (argv, arrays) = self.argv(words, input);
        // Redirections are expanded before the assignments for a command take effect, but after those that stand alone.
        if argv.is_empty() {
            assignments.iter().for_each(|word| drop(self.assign_word(word, input)));
        }
        self.redirected(redirects, input, |this, redirected| {
            if argv.is_empty() {
                if !this.flow.substitution_may_fail {
                    this.expect(true);
                }
                // `$(<file)` prints the file.
                let prints = assignments.is_empty() && redirects.iter().any(|redirect| redirect.operator == "<");
                return if prints { redirected.clone() } else { Stream::default() };
            }
            let mut shadowed = Vec::new();
            for word in assignments {
                let earlier = Rc::clone(&this.scope.variables);
                let name = this.assign_word(word, input);
                this.mark_exported(&name, true);
                shadowed.push((earlier.get(name.as_str()).cloned(), name));
            }
            this.flow.arrays = arrays;
            let output = this.command(&argv, words, redirected);
            if !shadowed.is_empty() {
                this.on_each_path(|this| {
                    shadowed.iter().rev().for_each(|(earlier, name)| this.restore(name, earlier.clone()))
                });
            }
            output
        })
    }

    /// Also returns the elements of the arrays that the arguments declare.
    fn argv(&mut self, words: &[RawWord], input: &Stream) -> (Vec<String>, Vec<(String, Vec<String>)>) {
        let program = words.first().and_then(|word| bare(word)).unwrap_or_default();
        let declares = text::listed("export declare typeset local readonly", program);
        let (mut argv, mut arrays) = (Vec::new(), Vec::new());
        for (index, word) in words.iter().enumerate() {
            let first_file = self.effects.files.len();
            match word.as_slice() {
                _ if program == "[[" && index > 0 => argv.push(self.unsplit_pattern(word, input)),
                [Part::Bare(start), Part::Array(elements)] if declares => {
                    let elements: Vec<_> = elements.iter().flat_map(|element| self.fields(element, input)).collect();
                    let argument = format!("{start}({})", elements.join(" "));
                    argv.push(argument.clone());
                    arrays.push((argument, elements));
                }
                _ if declares && is_assignment(word) => argv.push(self.loading(|this| this.value(word, input))),
                _ => argv.extend(self.fields(word, input)),
            }
            // `export $(cat .env)` loads a file just as `source` does.
            let loads = program == "export" || program == "env" && index == 1 && words.len() > 2;
            if loads && matches!(word.as_slice(), [Part::Command { .. }]) {
                let files = self.files_mut(first_file..self.effects.files.len());
                if files.iter().all(|file| file.access == Access::Read) {
                    files.iter_mut().for_each(|file| file.quiet = true);
                }
            }
        }
        (argv, arrays)
    }

    /// Runs each function that the first word may name, and the builtin or program unless a function is sure to hide it.
    fn command(&mut self, argv: &[String], words: &[RawWord], input: &Stream) -> Stream {
        let Some((first, arguments)) = argv.split_first() else { return Stream::default() };
        let mut ways = Vec::new();
        let mut is_hidden = false;
        for name in self.holes.alternatives(first) {
            if let Some(function) = self.scope.functions.get(&name) {
                ways.extend(function.bodies.iter().cloned().map(Some));
                is_hidden = function.certain && name == *first;
            }
        }
        ways.extend((!is_hidden).then_some(None));
        self.either(ways, |this, body| match body {
            Some(body) => this.as_defined(&body, |this| this.call(&body, arguments, input)),
            None => {
                let index = this.effects.commands.len();
                let output = this.run(argv, input);
                this.status_of(first, arguments, words);
                // A wrapper's success needn't be that of the command in it.
                let is_itself = matches!(this.effects.commands.get(index..), Some([only]) if only.via.len() == this.scope.via.len());
                if is_itself && this.flow.ended.is_none() {
                    let succeeded = Scope { needs: Some(index), ..this.scope.clone() };
                    this.flow.ended = Some(Paths { succeeded: Some(succeeded), failed: Some(this.scope.clone()) });
                }
                output
            }
        })
    }

    /// Settles how a builtin or program ends, where its words tell.
    fn status_of(&mut self, name: &str, arguments: &[String], words: &[RawWord]) {
        let is_spelled_out = words.first().and_then(|word| bare(word)) == Some(name);
        let lacks_operator = || self.may_be_plain_sh() && (name == "[[" || arguments.iter().any(|word| word == "=="));
        let operands = || arguments.iter().map(String::as_str).collect::<Vec<_>>();
        let outcome = match name {
            // Nobody writes `false && …` in earnest, so what it guards is still looked at.
            "true" | ":" | "false" if is_spelled_out => return self.expect(name != "false"),
            "true" | ":" | "false" => Some(name != "false"),
            "test" | "[" | "[[" if lacks_operator() => None,
            "test" => conditions::test(&operands()),
            "[" => operands().strip_suffix(&["]"]).and_then(conditions::test),
            "[[" if is_spelled_out => {
                let terms: Vec<_> = words.iter().skip(1).map(|word| bare(word)).zip(operands()).collect();
                self.spend(arguments.iter().map(|argument| argument.len() * 128).sum())
                    .then(|| conditions::extended(&terms))
                    .flatten()
            }
            // An agent's own shell may be interactive, and outlive an `exec` that fails.
            "exec"
                if !self.scope.via.is_empty()
                    && arguments.first().is_some_and(|word| text::is_exact(word) && !word.starts_with('-')) =>
            {
                return self.exit();
            }
            "export" | "declare" | "typeset" if arguments.iter().any(|word| word == "-f") => None,
            _ if text::listed(RELIABLE, name) || name == "mkdir" && arguments.iter().any(|word| word == "-p") => {
                return self.expect(true);
            }
            _ => None,
        };
        outcome.into_iter().for_each(|success| self.conclude(success));
    }

    fn call(&mut self, body: &Statement, arguments: &[String], input: &Stream) -> Stream {
        let outer = self.scope.locals.replace(Rc::default());
        self.make_local("@");
        self.set("@", arguments.to_vec());
        let leave = |this: &mut Self| {
            this.drop_locals();
            this.scope.locals.clone_from(&outer);
        };
        self.returning(|this| this.statement(body, input), leave)
    }
}
