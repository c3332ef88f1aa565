//! Reads a Makefile's rules, assignments, conditionals and includes.

use std::rc::Rc;

use super::super::super::analysis::Analysis;
use super::super::super::limits::STEP;
use super::super::super::text::{self, listed};
use super::variables::{Unset, Variables, find_outside_references};
use super::{Makefile, Rule, stem};

/// Whether something holds; none if only a run would tell.
type Truth = Option<bool>;

struct Conditional {
    /// Whether the branch being read is taken.
    taken: Truth,
    /// Whether an earlier one was.
    settled: Truth,
}

/// The targets that the coming recipe lines belong to.
#[derive(Default)]
struct Open {
    targets: Vec<String>,
    patterns: std::ops::Range<usize>,
}

impl Analysis<'_> {
    pub(super) fn read_makefile(&mut self, makefile: &mut Makefile, file: &str) {
        let Some(text) = self.text_of(file) else { return };
        let mut conditionals: Vec<Conditional> = Vec::new();
        let mut open = None;
        let mut lines = logical_lines(&text);
        while let Some(line) = lines.next().filter(|line| self.spend(STEP + line.len() + conditionals.len())) {
            let is_read = conditionals.iter().all(|branch| branch.taken != Some(false));
            let is_certain = conditionals.iter().all(|branch| branch.taken.is_some());
            if let (Some(recipe), Some(open)) = (line.strip_prefix('\t'), &open) {
                if is_read {
                    self.add_to_recipe(makefile, open, recipe);
                }
                continue;
            }
            let line = line.replace("\\\n", " ");
            let bare = without_comment(&line).trim();
            let (first, rest) = bare.split_once([' ', '\t']).map_or((bare, ""), |(first, rest)| (first, rest.trim()));
            match first {
                "" => {}
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => {
                    let taken = if is_read { self.condition(&makefile.variables, bare) } else { Some(false) };
                    conditionals.push(Conditional { taken, settled: Some(false) });
                }
                "else" => {
                    let holds = if rest.is_empty() { Some(true) } else { self.condition(&makefile.variables, rest) };
                    conditionals.last_mut().into_iter().for_each(|conditional| conditional.next_branch(holds));
                }
                "endif" => drop(conditionals.pop()),
                "define" => {
                    let body: Vec<_> = lines.by_ref().take_while(|line| line.trim() != "endef").collect();
                    let name = rest.trim_end_matches([' ', ':', '?', '+', '=']);
                    if is_read {
                        self.make_assignment(
                            &mut makefile.variables,
                            &format!("{name}={}", body.join("\n")),
                            is_certain,
                        );
                    }
                }
                _ if !is_read => {}
                "include" | "-include" | "sinclude" => {
                    open = None;
                    self.include(makefile, rest);
                }
                _ if self.make_assignment(&mut makefile.variables, bare, is_certain) => open = None,
                _ => open = self.rule(makefile, bare),
            }
        }
    }

    fn condition(&mut self, variables: &Variables, line: &str) -> Truth {
        let (keyword, rest) = line.split_once([' ', '\t'])?;
        let rest = rest.trim();
        let (one, other) = match rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            _ if keyword.ends_with("def") => (format!("$({rest})"), ""),
            Some(both) => {
                let (one, other) = both.split_at(find_outside_references(both, &[','])?);
                (one.to_owned(), other.get(1..)?)
            }
            None => return None,
        };
        let [one, other] = [&one, other].map(|side| self.expand_make(variables, side, Unset::Empty));
        let is_known = !text::has_hole(&one) && !text::has_hole(&other);
        is_known.then(|| (one.trim() == other.trim()) == listed("ifeq ifndef", keyword))
    }

    fn include(&mut self, makefile: &mut Makefile, names: &str) {
        for name in self.expand_make(&makefile.variables, names, Unset::Empty).split_whitespace() {
            // A compiler's lists of dependencies hold no recipe.
            let Some(file) = self.located(name).filter(|file| self.is_own_library(file) && !file.ends_with(".d"))
            else {
                continue;
            };
            if !self.trail.open.contains(&file) {
                self.trail.open.push(file.clone());
                self.nested(|this| this.read_makefile(makefile, &file));
                self.trail.open.pop();
            }
        }
    }

    fn rule(&mut self, makefile: &mut Makefile, line: &str) -> Option<Open> {
        let Some(colon) = find_outside_references(line, &[':']) else {
            // A line such as `$(shell …)` still runs.
            self.expand_make(&makefile.variables, line, Unset::Empty);
            return None;
        };
        let (targets, rest) = line.split_at(colon);
        let rest = rest.trim_start_matches(':');
        let (rest, recipe) = rest.split_at(find_outside_references(rest, &[';']).unwrap_or(rest.len()));
        let targets = self.expand_make(&makefile.variables, targets, Unset::Empty);
        if find_outside_references(rest, &['=']).is_some() {
            for target in targets.split_whitespace().take_while(|_| self.spend(STEP + rest.len())) {
                makefile.rules.entry(target.to_owned()).or_default().assignments.push(rest.trim().to_owned());
            }
            return None;
        }
        let rest = self.expand_make(&makefile.variables, rest, Unset::Empty);
        let (pattern, needs) = rest.split_once(':').map_or(("", &*rest), |(pattern, needs)| (pattern.trim(), needs));
        let mut open = Open { targets: Vec::new(), patterns: makefile.patterns.len()..makefile.patterns.len() };
        let shared: Rc<[String]> = needs.split_whitespace().filter(|name| *name != "|").map(String::from).collect();
        let work = STEP + if pattern.is_empty() { 0 } else { needs.len() * 4 };
        for target in targets.split_whitespace().take_while(|_| self.spend(work)) {
            let with_stem = |stem| shared.iter().map(|name| name.replacen('%', stem, 1)).collect();
            let needs = stem(pattern, target).map_or_else(|| Rc::clone(&shared), with_stem);
            if target.contains('%') {
                makefile.patterns.push((target.to_owned(), Rule { prerequisites: vec![needs], ..Rule::default() }));
                open.patterns.end += 1;
                continue;
            }
            makefile.rules.entry(target.to_owned()).or_default().prerequisites.push(needs);
            open.targets.push(target.to_owned());
            if !target.starts_with('.') || target.contains('/') {
                makefile.first_target.get_or_insert_with(|| target.to_owned());
            }
        }
        recipe.strip_prefix(';').into_iter().for_each(|recipe| self.add_to_recipe(makefile, &open, recipe));
        Some(open)
    }

    fn add_to_recipe(&mut self, makefile: &mut Makefile, open: &Open, line: &str) {
        if !self.spend((open.targets.len() + open.patterns.len()) * STEP) {
            return;
        }
        let line = Rc::<str>::from(line.replace("\\\n\t", "\\\n"));
        for target in &open.targets {
            makefile.rules.get_mut(target).into_iter().for_each(|rule| rule.recipe.push(Rc::clone(&line)));
        }
        for (_, rule) in makefile.patterns.get_mut(open.patterns.clone()).unwrap_or_default() {
            rule.recipe.push(Rc::clone(&line));
        }
    }
}

impl Conditional {
    fn next_branch(&mut self, holds: Truth) {
        self.settled = match (self.settled, self.taken) {
            (Some(true), _) | (_, Some(true)) => Some(true),
            (Some(false), Some(false)) => Some(false),
            _ => None,
        };
        self.taken = match (self.settled, holds) {
            (Some(true), _) | (_, Some(false)) => Some(false),
            (Some(false), holds) => holds,
            (None, _) => None,
        };
    }
}

/// Lines, each with those that a backslash joins to it.
fn logical_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut previous = '\n';
    text.split(move |c| std::mem::replace(&mut previous, c) != '\\' && c == '\n')
}

fn without_comment(line: &str) -> &str {
    let is_comment = |at: &usize| !line.get(..*at).unwrap_or_default().ends_with('\\');
    line.get(..find_outside_references(line, &['#']).filter(is_comment).unwrap_or(line.len())).unwrap_or(line)
}
