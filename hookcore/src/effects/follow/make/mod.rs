//! The recipes that `make` would run for its goals.

mod read;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::SystemTime;

use super::super::Access;
use super::super::analysis::{Analysis, Stream};
use super::super::limits::{LOOKUP, STEP};
use super::super::text::listed;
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
    /// Hundreds of targets may share one long list of headers.
    prerequisites: Vec<Rc<[String]>>,
    recipe: Vec<Rc<str>>,
    /// Assignments that hold for this target and what it needs.
    assignments: Vec<String>,
}

impl Rule {
    fn needs(&self) -> impl Iterator<Item = &String> {
        self.prerequisites.iter().flat_map(|list| list.iter())
    }
}

/// One run of `make`.
struct Run {
    makefile: Makefile,
    made: BTreeSet<String>,
    /// The lists of prerequisites that have been made, by their address, which holding them keeps unique.
    made_lists: BTreeMap<*const String, Rc<[String]>>,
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
                let (made, made_lists, chain) = Default::default();
                let mut run = Run { makefile, made, made_lists, chain, always: call.has("-B --always-make") };
                match goals.as_slice() {
                    [] => default.iter().for_each(|goal| this.named_target(&mut run, goal)),
                    [goal] => this.target(&mut run, goal),
                    _ => goals.iter().for_each(|goal| this.named_target(&mut run, goal)),
                }
            },
        );
    }

    fn named_target(&mut self, run: &mut Run, target: &str) {
        if !run.made.contains(target) && self.spend(STEP / 4) {
            self.part(target, |this| this.target(run, target));
        }
    }

    fn target(&mut self, run: &mut Run, target: &str) {
        if !run.made.insert(target.to_owned()) {
            return;
        }
        let chain = run.chain.len();
        let (mut rule, stem) = self.rule_for(run, target);
        let outer = (!rule.assignments.is_empty()).then(|| run.makefile.variables.clone());
        self.spend(outer.as_ref().map_or(0, Variables::len) * STEP);
        for line in &rule.assignments {
            self.make_assignment(&mut run.makefile.variables, line, true);
        }
        for list in &rule.prerequisites {
            if self.spend(STEP / 4) && run.made_lists.insert(list.as_ptr(), Rc::clone(list)).is_none() {
                self.spend(list.len() * 8);
                list.iter().for_each(|prerequisite| self.named_target(run, prerequisite));
            }
        }
        if self.trail.skimming {
            rule.recipe.retain(|line| !only_compiles(line));
        }
        if !rule.recipe.is_empty() && !self.is_up_to_date(run, target, &rule) {
            self.spend(rule.needs().count() * 16);
            run.makefile.variables.set_automatic(target, &rule.needs().cloned().collect::<Vec<_>>(), &stem);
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
        self.spend(pattern.needs().count() * 16);
        rule.prerequisites.insert(0, pattern.needs().map(|name| name.replacen('%', stem, 1)).collect());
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
        rule.needs().all(|name| modified(self, name).is_some_and(|time| time <= made))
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

/// Most of a large build is such lines, each with hundreds of words.
fn only_compiles(line: &str) -> bool {
    const COMPILERS: &str =
        "$(CC) $(CXX) $(LD) $(AR) $(LINKCC) $(COMPILE) $(LINK) $(LDSHARED) $(BLDSHARED) cc gcc g++ clang";
    let first = line.trim_start_matches(['@', '-', '+']).split_whitespace().next().unwrap_or_default();
    listed(COMPILERS, first) && !line.contains([';', '|', '&', '>'])
}

fn is_phony(run: &Run, target: &str) -> bool {
    run.makefile.rules.get(".PHONY").is_some_and(|rule| rule.needs().any(|name| name == target))
}

fn stem<'t>(pattern: &str, target: &'t str) -> Option<&'t str> {
    let (before, after) = pattern.split_once('%')?;
    target.strip_prefix(before)?.strip_suffix(after).filter(|stem| !stem.is_empty())
}
