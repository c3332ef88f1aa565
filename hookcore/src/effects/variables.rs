//! Shell variables, each a small set of the values that it may have.
//!
//! The positional parameters are the array `@`, and the folders of `pushd` the array `DIRSTACK`.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Word;
use super::analysis::Analysis;
use super::limits::STEP;
use super::text;

/// With more values than this, a variable is one unknown word that is "one of them".
const MAX_VALUES: usize = 16;
/// The work in copying or comparing one variable.
pub(super) const ENTRY: usize = 32;

/// One string, an array's elements, or nothing for a variable that is unset.
pub(super) type Value = Rc<[String]>;
pub(super) type Variables = BTreeMap<Rc<str>, Variable>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Export {
    No,
    Maybe,
    Yes,
}

#[derive(Clone, PartialEq)]
pub(super) struct Variable {
    pub values: Rc<[Value]>,
    /// It may also have a value that we know nothing of, such as the environment's.
    pub open: bool,
    /// Something that we can't see may have changed it. Its values remain the best guess at which files are meant.
    pub unsure: bool,
    pub export: Export,
    pub read_only: bool,
    /// It doesn't hold what is assigned to it: `declare -i`, `-l`, `-u`, `-A`, or either end of `-n`.
    pub computed: bool,
}

/// One that the call hasn't touched.
impl Default for Variable {
    fn default() -> Self {
        Self { values: Rc::default(), open: true, unsure: false, export: Export::No, read_only: false, computed: false }
    }
}

impl Variable {
    pub fn holding(self, value: impl Into<Value>) -> Self {
        Self { values: [value.into()].into(), open: self.computed, unsure: false, ..self }
    }
}

/// The variable that a `local` hides.
#[derive(Clone, PartialEq)]
pub(super) struct Shadowed {
    pub outer: Option<Variable>,
    /// The `local` ran on every path.
    pub certain: bool,
}

impl Analysis<'_> {
    pub fn variables_mut(&mut self) -> &mut Variables {
        if Rc::strong_count(&self.scope.variables) > 1 {
            self.spend(self.scope.variables.len() * ENTRY);
        }
        Rc::make_mut(&mut self.scope.variables)
    }

    pub fn variable(&self, name: &str) -> Variable {
        self.scope.variables.get(name).cloned().unwrap_or_default()
    }

    pub fn variable_mut(&mut self, name: &str) -> &mut Variable {
        self.variables_mut().entry(name.into()).or_default()
    }

    /// Puts back a variable, or its absence.
    pub fn restore(&mut self, name: &str, variable: Option<Variable>) {
        match variable {
            Some(variable) => self.variables_mut().insert(name.into(), variable),
            None => self.variables_mut().remove(name),
        };
    }

    pub fn set(&mut self, name: &str, value: Vec<String>) {
        self.set_any(name, vec![value.into()]);
    }

    /// Gives a variable one of several values.
    pub fn set_any(&mut self, name: &str, mut values: Vec<Value>) {
        let old = self.variable(name);
        if old.read_only {
            values.extend(old.values.iter().cloned());
        }
        let exports = self.scope.exports_all && super::shell::is_name(name);
        *self.variable_mut(name) = Variable {
            values: self.few(name, values),
            open: old.computed || old.read_only && old.open,
            unsure: false,
            export: if exports { Export::Yes } else { old.export },
            ..old
        };
    }

    /// The distinct `values`, or one that stands for them all.
    pub fn few(&mut self, name: &str, values: Vec<Value>) -> Rc<[Value]> {
        let mut distinct = Vec::new();
        for value in &values {
            if distinct.len() > MAX_VALUES {
                return [[self.any_value(name, &values)].into()].into();
            }
            if !distinct.contains(value) {
                distinct.push(Rc::clone(value));
            }
        }
        distinct.into()
    }

    fn any_value(&mut self, name: &str, values: &[Value]) -> String {
        let elements =
            values.iter().flat_map(|value| if value.is_empty() { vec![String::new()] } else { value.to_vec() });
        let any = self.one_of(&format!("${name}"), elements.collect());
        if values.iter().any(|value| value.len() != 1 || value.iter().any(|element| self.holes.is_ragged(element))) {
            self.holes.spread(&any);
        }
        any
    }

    pub fn export(&mut self, name: &str, value: String) {
        self.set(name, vec![value]);
        self.variable_mut(name).export = Export::Yes;
    }

    /// Gives a variable a value that only the running shell knows.
    pub fn forget(&mut self, name: &str) {
        let unknown = self.unknown(&format!("${name}"));
        self.set(name, vec![unknown]);
    }

    /// After code that we can't read has run in this shell, no variable is sure to be as it was.
    pub fn unsettle(&mut self) {
        if self.spend(self.scope.variables.len() * ENTRY) {
            let named = self.variables_mut().iter_mut().filter(|(name, _)| !text::listed("@ 0 BASH_SOURCE", name));
            named.for_each(|(_, variable)| variable.unsure = true);
        }
    }

    /// Under `sudo` or `env -i`, what was exported may not arrive.
    pub fn filter_environment(&mut self) {
        let exported = self
            .variables_mut()
            .iter_mut()
            .filter(|(name, variable)| variable.export == Export::Yes || &***name == "HOME");
        exported.for_each(|(_, variable)| variable.export = Export::Maybe);
    }

    /// The variables that the call passes to a program.
    pub fn environment(&mut self) -> Vec<(String, Word)> {
        let variables = Rc::clone(&self.scope.variables);
        let exported =
            variables.iter().filter(|(_, variable)| variable.export != Export::No && !variable.values.is_empty());
        exported
            .map(|(name, _)| {
                let value = self.lookup(name).unwrap_or_default().join(" ");
                (name.to_string(), self.word(&value))
            })
            .collect()
    }

    /// A variable's value, or none if only the running shell knows.
    pub fn lookup(&mut self, name: &str) -> Option<Vec<String>> {
        match (name, name.parse::<usize>()) {
            (_, Ok(position @ 1..)) => {
                let arguments = self.lookup("@")?;
                Some(self.element(&format!("${name}"), &arguments, position - 1))
            }
            ("*", _) => self.lookup("@"),
            ("#", _) => {
                let arguments = self.lookup("@")?;
                (!arguments.iter().any(|word| self.holes.is_ragged(word))).then(|| vec![arguments.len().to_string()])
            }
            _ => {
                let value = match self.possible_values(name).as_slice() {
                    [] => return None,
                    [only] => only.to_vec(),
                    several => vec![self.any_value(name, several)],
                };
                self.spend(value.iter().map(|element| element.len() + STEP).sum()).then_some(value)
            }
        }
    }

    /// Empty if nothing is known of it.
    pub fn possible_values(&mut self, name: &str) -> Vec<Value> {
        let variable = self.variable(name);
        let mut values = variable.values.to_vec();
        if variable.open {
            match self.inherited(name) {
                Some(value) if values.contains(&value) => {}
                Some(value) => values.push(value),
                None if values.is_empty() => {}
                None => {
                    let unknown = self.unknown(&format!("${name}"));
                    if name == "@" {
                        self.holes.spread(&unknown);
                    }
                    values.push([unknown].into());
                }
            }
        }
        values
    }

    /// The value that a shell starts with, for the few variables where we know it.
    pub fn inherited(&mut self, name: &str) -> Option<Value> {
        let value = match name {
            "PWD" => self.scope.cwd.to_string(),
            "IFS" => " \t\n".to_owned(),
            "HOME" => self.home(),
            "USER" | "LOGNAME" => self.user(),
            "DIRSTACK" => return Some(Value::default()),
            _ => return None,
        };
        Some([value].into())
    }

    /// One element, or none past the end. After a word that may be several, positions are unknown.
    pub fn element(&mut self, written: &str, elements: &[String], index: usize) -> Vec<String> {
        match elements.iter().take(index).position(|element| self.holes.is_ragged(element)) {
            Some(ragged) => {
                let options = elements.iter().skip(ragged).cloned().chain([self.unknown(written)]).collect();
                vec![self.one_of(written, options)]
            }
            None => elements.get(index).cloned().into_iter().collect(),
        }
    }

    /// False outside a function.
    pub fn make_local(&mut self, name: &str) -> bool {
        let outer = self.scope.variables.get(name).cloned();
        let Some(locals) = &mut self.scope.locals else { return false };
        if !locals.contains_key(name) {
            let count = locals.len();
            Rc::make_mut(locals).insert(name.into(), Shadowed { outer: outer.clone(), certain: true });
            self.spend(count * ENTRY);
            if outer.as_ref().is_none_or(|outer| !outer.read_only) {
                let export = outer.map_or(Export::No, |outer| outer.export);
                *self.variable_mut(name) = Variable { export, ..Variable::default() }.holding([]);
            }
        }
        true
    }

    /// Brings back what the function's local variables hid.
    pub fn drop_locals(&mut self) {
        for (name, Shadowed { outer, certain }) in self.scope.locals.take().unwrap_or_default().iter() {
            let inner = self.variable(name);
            let mut outer = outer.clone().or_else(|| self.unset_beside(name, &inner));
            if !certain {
                outer = Some(self.either_variable(name, &outer.unwrap_or_default(), &inner));
            }
            self.restore(name, outer);
        }
    }

    /// A variable that is given a new temporary path is the script's own: where it wasn't given one, it is unset.
    pub fn unset_beside(&self, name: &str, assigned: &Variable) -> Option<Variable> {
        let is_scratch = |value: &Value| matches!(&**value, [path] if self.holes.is_scratch(path));
        let is_own = !assigned.open && !text::listed("@ HOME PWD OLDPWD TMPDIR", name);
        (is_own && assigned.values.iter().any(is_scratch))
            .then(|| Variable { unsure: true, ..Variable::default().holding([]) })
    }
}
