//! A Makefile's plain variables. What a function other than `shell` yields is left unknown.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::super::super::analysis::{Analysis, Stream};
use super::super::super::limits::STEP;
use super::super::Invocation;

/// What a variable that nothing sets stands for. It may come from the environment, which we can't see.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unset {
    /// In a condition or a rule's head, where it is a switch that is off.
    Empty,
    /// In a command, where an empty value would be a guess at a path.
    Unknown,
}

#[derive(Clone)]
struct Variable {
    /// With references in it, which are expanded at each use.
    value: Rc<str>,
    /// Given on the command line, so that the Makefile can't change it.
    is_fixed: bool,
}

#[derive(Default, Clone)]
pub(super) struct Variables {
    by_name: BTreeMap<String, Variable>,
    /// What variables came to in rules' heads since the last assignment. Hundreds of rules may name one list of headers.
    expanded: RefCell<BTreeMap<String, Rc<str>>>,
}

impl Variables {
    pub fn len(&self) -> usize {
        self.by_name.len()
    }

    fn insert(&mut self, name: String, variable: Variable) {
        self.expanded.get_mut().clear();
        self.by_name.insert(name, variable);
    }

    fn set(&mut self, name: &str, value: &str) {
        self.insert(name.to_owned(), Variable { value: escaped(value).into(), is_fixed: false });
    }

    pub fn set_automatic(&mut self, target: &str, prerequisites: &[String], stem: &str) {
        self.set("@", target);
        self.set("<", prerequisites.first().map_or("", String::as_str));
        self.set("^", &prerequisites.join(" "));
        self.set("*", stem);
    }
}

fn escaped(value: &str) -> String {
    value.replace('$', "$$")
}

/// The first of `wanted` that isn't inside a `$(…)`.
pub(super) fn find_outside_references(text: &str, wanted: &[char]) -> Option<usize> {
    let mut depth = 0_usize;
    let mut previous = ' ';
    for (at, c) in text.char_indices() {
        match c {
            '(' | '{' if depth > 0 || previous == '$' => depth += 1,
            ')' | '}' if depth > 0 => depth -= 1,
            _ if depth == 0 && wanted.contains(&c) => return Some(at),
            _ => {}
        }
        previous = c;
    }
    None
}

impl Analysis<'_> {
    pub(super) fn initial_variables(&mut self, call: &Invocation, given: &[&str], goals: &[&str]) -> Variables {
        let mut variables = Variables::default();
        let (home, cwd) = (self.tilde(), self.scope.cwd.to_string());
        let own = [("RM", "rm -f"), ("CC", "cc"), ("CXX", "g++"), ("AR", "ar"), ("SHELL", "/bin/sh"), ("MAKE", "make")];
        own.into_iter().for_each(|(name, value)| variables.set(name, value));
        [("HOME", &home), ("CURDIR", &cwd), ("PWD", &cwd)].iter().for_each(|(name, value)| variables.set(name, value));
        variables.set("MAKECMDGOALS", &goals.join(" "));
        call.environment.iter().for_each(|(name, value)| variables.set(name, value));
        for (name, value) in given.iter().filter_map(|word| word.split_once('=')) {
            let name = name.trim_end_matches([':', '?', '+']);
            variables.insert(name.to_owned(), Variable { value: value.into(), is_fixed: true });
            // It reaches recipes, and a `make` that they start.
            self.export(name, value.to_owned());
        }
        variables
    }

    /// Carries out `line`, if it is an assignment. One that may not be reached leaves the value unknown.
    pub(super) fn make_assignment(&mut self, variables: &mut Variables, line: &str, is_certain: bool) -> bool {
        let Some(at) = find_outside_references(line, &['=', ':']) else { return false };
        let (head, tail) = line.split_at(at);
        let Some(value) = tail.trim_start_matches(':').strip_prefix('=').map(str::trim_start) else { return false };
        let name = head.trim_end_matches(['?', '+', '!']).split_whitespace().next_back().unwrap_or_default();
        let name = self.expand_make(variables, name, Unset::Empty);
        let earlier = variables.by_name.get(&name);
        if earlier.is_some_and(|earlier| head.ends_with('?') || earlier.is_fixed && !head.starts_with("override ")) {
            return true;
        }
        let mut value = match earlier {
            _ if tail.starts_with(':') => escaped(&self.expand_make(variables, value, Unset::Unknown)),
            _ if head.ends_with('!') => escaped(&self.make_shell(variables, value)),
            Some(earlier) if head.ends_with('+') => format!("{} {value}", earlier.value),
            _ => value.to_owned(),
        };
        if !is_certain {
            value = self.unknown(&format!("$({name})"));
        }
        self.spend(STEP + value.len());
        variables.insert(name, Variable { value: value.into(), is_fixed: false });
        true
    }

    pub(super) fn expand_make(&mut self, variables: &Variables, text: &str, unset: Unset) -> String {
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$').filter(|_| self.spend(rest.len().min(STEP))) {
            expanded.push_str(before);
            let Some((reference, later)) = split_reference(after) else { return expanded };
            let value = match reference {
                "$" => "$".to_owned(),
                _ => self.nested(|this| this.reference(variables, reference, unset)),
            };
            self.spend(before.len() + reference.len() + value.len());
            expanded.push_str(&value);
            rest = later;
        }
        expanded + rest
    }

    fn reference(&mut self, variables: &Variables, reference: &str, unset: Unset) -> String {
        match reference.split_once([' ', '\t']) {
            Some(("shell", code)) => return self.make_shell(variables, code),
            Some(("strip" | "wildcard" | "sort", words)) if unset == Unset::Unknown || reference.starts_with('s') => {
                return self.expand_make(variables, words, unset).trim().to_owned();
            }
            Some(("info" | "warning" | "error", _)) => return String::new(),
            None if find_outside_references(reference, &[':']).is_none() => {
                let name = self.expand_make(variables, reference, Unset::Empty);
                match variables.by_name.get(&name) {
                    Some(variable) if unset == Unset::Empty => return self.expand_once(variables, name, variable),
                    Some(variable) => return self.expand_make(variables, &variable.value, unset),
                    None if unset == Unset::Empty => return String::new(),
                    None => {}
                }
            }
            _ => {}
        }
        self.unknown(&format!("$({reference})"))
    }

    fn expand_once(&mut self, variables: &Variables, name: String, variable: &Variable) -> String {
        if let Some(value) = variables.expanded.borrow().get(&name) {
            return value.to_string();
        }
        let value = self.expand_make(variables, &variable.value, Unset::Empty);
        variables.expanded.borrow_mut().insert(name, value.as_str().into());
        value
    }

    fn make_shell(&mut self, variables: &Variables, code: &str) -> String {
        let code = self.expand_make(variables, code, Unset::Unknown);
        if self.trail.skimming {
            self.followed_shell("make", &code, &["sh".to_owned()], &Stream::default());
            return self.unknown("$(shell …)");
        }
        let output = self.loading(|this| this.new_shell("make", &code, None, &Stream::default()));
        output.text.trim_end().replace('\n', " ")
    }
}

/// Splits what follows a `$` into the reference, without its brackets, and the rest.
fn split_reference(text: &str) -> Option<(&str, &str)> {
    let (open, close) = match text.chars().next()? {
        '(' => ('(', ')'),
        '{' => ('{', '}'),
        other => return text.split_at_checked(other.len_utf8()),
    };
    let mut depth = 0_usize;
    let end = text.find(|c| {
        depth = (depth + usize::from(c == open)).saturating_sub(usize::from(c == close));
        depth == 0
    })?;
    Some((text.get(1..end)?, text.get(end + 1..)?))
}
