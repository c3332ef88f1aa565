//! The recipes that `make` would run for its goals.

mod read;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::SystemTime;

use super::super::Access;
use super::super::analysis::{Analysis, Stream};
use super::super::limits::{LOOKUP, STEP};
use super::{Invocation, Step};
use variables::{Unset, Variables};

const RUNS_NOTHING: &str = "-n --just-print --dry-run --recon -q --question -t --touch -h --help -v --version";

#[derive(Default)]
struct Makefile {
    variables: Variables,
    rules: BTreeMap<String, Rule>,
    /// Rules whose target has a `%`, in the order given.
    patterns: Vec<(String, Rule)>,
    first_target: Option<String>,
}

#[derive(Default, Clone)]
struct Rule {
    prerequisites: Vec<String>,
    recipe: Vec<Rc<str>>,
    /// Assignments that hold for this target and what it needs.
    assignments: Vec<String>,
}

/// One run of `make`.
struct Run {
    makefile: Makefile,
    made: BTreeSet<String>,
    /// The pattern rules in use, none of which may serve twice in one chain.
    chain: Vec<usize>,
    always: bool,
}

impl Analysis<'_> {
    pub(super) fn make(&mut self, call: &Invocation) {
        if call.has(RUNS_NOTHING) {
            return;
        }
        // The count after a bare `-j` is no goal.
        let words = call.words.iter().filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit()));
        let (given, goals): (Vec<_>, Vec<_>) = words.map(String::as_str).partition(|word| word.contains('='));
        let name = if goals.is_empty() { call.program.clone() } else { goals.join(" ") };
        self.follow(
            Step { identity: self.identity(call), name: &name, command: call.command, by_command: true },
            |this| {
                let mut files: Vec<_> =
                    call.values("-f --file --makefile").filter_map(|path| this.located(path)).collect();
                if !call.has("-f --file --makefile") {
                    files.extend(["GNUmakefile", "makefile", "Makefile"].iter().find_map(|name| this.located(name)));
                }
                let mut makefile =
                    Makefile { variables: this.initial_variables(call, &given, &goals), ..Makefile::default() };
                files.iter().for_each(|file| this.read_makefile(&mut makefile, file));
                let chosen = this.expand_make(&makefile.variables, "$(.DEFAULT_GOAL)", Unset::Empty).trim().to_owned();
                let default = Some(chosen).filter(|goal| !goal.is_empty()).or(makefile.first_target.clone());
                let mut run =
                    Run { makefile, made: BTreeSet::new(), chain: Vec::new(), always: call.has("-B --always-make") };
                match goals.as_slice() {
                    [] => default.iter().for_each(|goal| this.named_target(&mut run, goal)),
                    [goal] => this.target(&mut run, goal),
                    _ => goals.iter().for_each(|goal| this.named_target(&mut run, goal)),
                }
            },
        );
    }

    fn named_target(&mut self, run: &mut Run, target: &str) {
        self.part(target, |this| this.target(run, target));
    }

    fn target(&mut self, run: &mut Run, target: &str) {
        if !run.made.insert(target.to_owned()) {
            return;
        }
        let chain = run.chain.len();
        let (rule, stem) = self.rule_for(run, target);
        let outer = (!rule.assignments.is_empty()).then(|| run.makefile.variables.clone());
        self.spend(outer.as_ref().map_or(0, Variables::len) * STEP);
        for line in &rule.assignments {
            self.make_assignment(&mut run.makefile.variables, line, true);
        }
        rule.prerequisites.iter().for_each(|prerequisite| self.named_target(run, prerequisite));
        if !rule.recipe.is_empty() && !self.is_up_to_date(run, target, &rule) {
            run.makefile.variables.set_automatic(target, &rule.prerequisites, &stem);
            self.recipe(&run.makefile, &rule);
        }
        run.chain.truncate(chain);
        if let Some(outer) = outer {
            run.makefile.variables = outer;
        }
    }

    /// The target's own rule. If that has no recipe, it gets that of the pattern with the shortest stem.
    fn rule_for(&mut self, run: &mut Run, target: &str) -> (Rule, String) {
        let mut rule = run.makefile.rules.get(target).cloned().unwrap_or_default();
        self.spend((rule.prerequisites.len() + run.makefile.patterns.len()) * 32);
        let unused = run.makefile.patterns.iter().enumerate().filter(|(index, _)| !run.chain.contains(index));
        let fitting = unused.filter_map(|(index, (pattern, rule))| Some((index, stem(pattern, target)?, rule)));
        let best = fitting.filter(|(.., rule)| !rule.recipe.is_empty()).min_by_key(|(_, stem, _)| stem.len());
        let Some((index, stem, pattern)) = best.filter(|_| rule.recipe.is_empty() && !is_phony(run, target)) else {
            return (rule, self.unknown("$*"));
        };
        rule.prerequisites.splice(..0, pattern.prerequisites.iter().map(|name| name.replacen('%', stem, 1)));
        rule.recipe.clone_from(&pattern.recipe);
        run.chain.push(index);
        (rule, stem.to_owned())
    }

    /// As `make` decides it, provided that nothing earlier in the call changes a file.
    fn is_up_to_date(&mut self, run: &Run, target: &str, rule: &Rule) -> bool {
        let modified = |this: &mut Self, name: &str| -> Option<SystemTime> {
            let path = Some(this.logical(name)).filter(|_| !is_phony(run, name) && this.spend(LOOKUP))?;
            std::fs::metadata(path).ok()?.modified().ok()
        };
        let Some(made) = modified(self, target).filter(|_| !run.always) else { return false };
        rule.prerequisites.iter().all(|name| modified(self, name).is_some_and(|time| time <= made))
            && self.spend(self.effects.files.len() * 8)
            && self.effects.files.iter().all(|file| file.access == Access::Read)
    }

    fn recipe(&mut self, makefile: &Makefile, rule: &Rule) {
        let mut lines = Vec::new();
        for line in &rule.recipe {
            // A variable can hold several lines.
            let expanded = self.expand_make(&makefile.variables, line, Unset::Unknown).replace("\\\n", "");
            lines.extend(expanded.lines().map(|line| line.trim_start_matches(['@', '-', '+', ' ', '\t']).to_owned()));
        }
        if makefile.rules.contains_key(".ONESHELL") {
            lines = vec![lines.join("\n")];
        }
        let positional = ["sh".to_owned()];
        lines.iter().for_each(|line| self.followed_shell("make", line, &positional, &Stream::default()));
    }
}

fn is_phony(run: &Run, target: &str) -> bool {
    run.makefile.rules.get(".PHONY").is_some_and(|rule| rule.prerequisites.iter().any(|name| name == target))
}

fn stem<'t>(pattern: &str, target: &'t str) -> Option<&'t str> {
    let (before, after) = pattern.split_once('%')?;
    target.strip_prefix(before)?.strip_suffix(after).filter(|stem| !stem.is_empty())
}
