//! The state where two paths meet: whatever either of them may have.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::analysis::Analysis;
use super::limits::STEP;
use super::scope::Scope;
use super::variables::{ENTRY, Export, Shadowed, Value, Variable};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meeting {
    Branches,
    /// The end of a loop's body meets its start. Unknown values that are spelled alike count as the same.
    Loop,
    /// The same, and what still changes becomes unknown, so that the loop's analysis ends.
    Widening,
}

impl Analysis<'_> {
    /// None stands for a point that can't be reached.
    pub fn join(&mut self, one: Option<Scope>, other: Option<Scope>) -> Option<Scope> {
        match (one, other) {
            (Some(one), Some(other)) if one.unlikely != other.unlikely => Some(if one.unlikely { other } else { one }),
            (Some(mut one), Some(other)) => {
                self.absorb(&mut one, &other, Meeting::Branches);
                Some(one)
            }
            (one, other) => one.or(other),
        }
    }

    /// Makes `into` cover `other` too, and says whether that changed it.
    pub fn absorb(&mut self, into: &mut Scope, other: &Scope, meeting: Meeting) -> bool {
        let options = (into.exits_on_error, into.exports_all);
        into.exits_on_error &= other.exits_on_error;
        into.exports_all &= other.exports_all;
        into.needs = self.needed_by_both(into.needs, other.needs);
        self.absorb_locals(into, other);
        (options != (into.exits_on_error, into.exports_all))
            | self.absorb_folder(into, other, meeting)
            | self.absorb_variables(into, other, meeting)
            | self.absorb_functions(into, other) & (meeting != Meeting::Widening)
    }

    fn needed_by_both(&mut self, mut one: Option<usize>, mut other: Option<usize>) -> Option<usize> {
        while one? != other? && self.spend(ENTRY) {
            (one, other) = (one.min(other), self.effects.commands.get(one.max(other)?)?.needs);
        }
        one.filter(|_| one == other)
    }

    fn absorb_folder(&mut self, into: &mut Scope, other: &Scope, meeting: Meeting) -> bool {
        if into.cwd == other.cwd {
            return false;
        }
        let (mut ours, mut theirs) = (self.holes.alternatives(&into.cwd), self.holes.alternatives(&other.cwd));
        self.spend(ours.len() * theirs.len() * ENTRY);
        theirs.retain(|folder| !ours.iter().any(|known| self.is_same(known, folder, meeting)));
        if theirs.is_empty() || meeting == Meeting::Widening && ours.iter().any(|folder| self.holes.is_blank(folder)) {
            return false;
        }
        if meeting == Meeting::Widening {
            theirs = vec![self.unknown("$PWD")];
        }
        ours.append(&mut theirs);
        into.cwd = self.any_folder(ours);
        true
    }

    fn is_same(&self, one: &str, other: &str, meeting: Meeting) -> bool {
        one == other || meeting != Meeting::Branches && self.holes.are_alike(one, other)
    }

    fn absorb_variables(&mut self, into: &mut Scope, other: &Scope, meeting: Meeting) -> bool {
        if Rc::ptr_eq(&into.variables, &other.variables) {
            return false;
        }
        self.spend((into.variables.len() + other.variables.len()) * ENTRY);
        let differing = into.variables.iter().filter(|(name, ours)| other.variables.get(*name) != Some(ours));
        let added = other.variables.iter().filter(|(name, _)| !into.variables.contains_key(*name));
        let names: Vec<_> = differing.chain(added).map(|(name, _)| Rc::clone(name)).collect();
        let mut changed = false;
        for name in names {
            let (ours, theirs) = (into.variables.get(&name).cloned(), other.variables.get(&name).cloned());
            let or_absent = |one: &Option<Variable>, other: &Option<Variable>| {
                one.clone().or_else(|| self.unset_beside(&name, other.as_ref()?)).unwrap_or_default()
            };
            let (start, mut theirs) = (or_absent(&ours, &theirs), or_absent(&theirs, &ours));
            let is_known = |value: &&Value| {
                let is_same = |known: &Value| {
                    known.len() == value.len()
                        && known.iter().zip(value.iter()).all(|(a, b)| self.is_same(a, b, meeting))
                };
                start.values.iter().any(is_same)
            };
            let new: Rc<[Value]> = theirs.values.iter().filter(|value| !is_known(value)).cloned().collect();
            theirs.values = new;
            if meeting == Meeting::Widening && !theirs.values.is_empty() {
                theirs.values = Rc::default();
                theirs.open = true;
                // For `HOME` and its kind, being open only means having the value that the shell began with.
                let is_blank = |value: &Value| matches!(&**value, [only] if self.holes.is_blank(only));
                if !start.values.iter().any(is_blank) && self.inherited(&name).is_some() {
                    theirs.values = [[self.unknown(&format!("${name}"))].into()].into();
                }
            }
            let joined = self.either_variable(&name, &start, &theirs);
            if joined != ours.unwrap_or_default() {
                changed = true;
                Rc::make_mut(&mut into.variables).insert(name, joined);
            }
        }
        changed
    }

    pub fn either_variable(&mut self, name: &str, one: &Variable, other: &Variable) -> Variable {
        let values: Vec<_> = one.values.iter().chain(other.values.iter()).cloned().collect();
        self.spend(values.iter().map(|value| STEP + value.iter().map(String::len).sum::<usize>()).sum());
        Variable {
            values: self.few(name, values),
            open: one.open || other.open,
            unsure: one.unsure || other.unsure,
            export: if one.export == other.export { one.export } else { Export::Maybe },
            read_only: one.read_only || other.read_only,
            computed: one.computed || other.computed,
        }
    }

    fn absorb_locals(&mut self, into: &mut Scope, other: &Scope) {
        let (Some(ours), Some(theirs)) = (&mut into.locals, &other.locals) else { return };
        if Rc::ptr_eq(ours, theirs) || !self.spend((ours.len() + theirs.len()) * STEP) {
            return;
        }
        for name in ours.keys().chain(theirs.keys()).cloned().collect::<BTreeSet<_>>() {
            let joined = match (ours.get(&name), theirs.get(&name)) {
                (Some(one), Some(other)) if one == other => continue,
                (Some(one), Some(other)) => {
                    let outers = [one, other].map(|shadowed| shadowed.outer.clone().unwrap_or_default());
                    let [first, second] = &outers;
                    Shadowed {
                        outer: Some(self.either_variable(&name, first, second)),
                        certain: one.certain && other.certain,
                    }
                }
                (Some(only), None) | (None, Some(only)) => Shadowed { certain: false, ..only.clone() },
                (None, None) => continue,
            };
            Rc::make_mut(ours).insert(name, joined);
        }
    }

    fn absorb_functions(&mut self, into: &mut Scope, other: &Scope) -> bool {
        if Rc::ptr_eq(&into.functions, &other.functions) {
            return false;
        }
        self.spend((into.functions.len() + other.functions.len()) * STEP);
        let functions = Rc::make_mut(&mut into.functions);
        let mut changed = false;
        for (name, ours) in functions.iter_mut() {
            if ours.certain && other.functions.get(name).is_none_or(|theirs| !theirs.certain) {
                (ours.certain, changed) = (false, true);
            }
        }
        for (name, theirs) in other.functions.iter() {
            let ours = functions.entry(name.clone()).or_default();
            ours.exported |= theirs.exported;
            self.spend(ours.bodies.len() * theirs.bodies.len());
            for body in &theirs.bodies {
                if !ours.bodies.iter().any(|known| Rc::ptr_eq(known, body)) {
                    ours.bodies.push(Rc::clone(body));
                    changed = true;
                }
            }
        }
        changed
    }
}
