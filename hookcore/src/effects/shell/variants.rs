//! A command whose variables have several possible values is followed once for each.

use std::rc::Rc;

use super::super::analysis::{Analysis, Stream};
use super::super::text;
use super::super::variables::{Value, Variable};
use super::syntax::{Part, RawWord, Statement, assigned_name};

/// The most combinations for one command, and for it together with the loops and calls around it.
/// A variable that doesn't fit is one unknown word that is "one of its values".
const MAX_VARIANTS: usize = 16;
const MAX_NESTED_VARIANTS: usize = 256;

/// The variables on which `words` depend.
pub(super) fn names<'s>(words: impl IntoIterator<Item = &'s RawWord>) -> Vec<&'s str> {
    let mut names = vec!["IFS"];
    words.into_iter().for_each(|word| collect(word, 2, &mut names));
    names
}

fn collect<'s>(word: &'s [Part], levels: usize, names: &mut Vec<&'s str>) {
    let Some(deeper) = levels.checked_sub(1) else { return };
    names.extend(assigned_name(word).filter(|(_, rest)| !rest.starts_with('=')).map(|(name, _)| name));
    for part in word {
        match part {
            Part::Parameter(parameter) => {
                let name = parameter.name.as_str();
                let is_positional = matches!(name, "*" | "#") || name.parse::<usize>().is_ok_and(|at| at > 0);
                names.push(if is_positional { "@" } else { name });
                collect(&parameter.operand, deeper, names);
            }
            Part::Array(words) | Part::Command { body: Statement::Simple { words, .. }, .. } => {
                words.iter().for_each(|word| collect(word, deeper, names));
            }
            _ => {}
        }
    }
}

/// The variables as they are in one run.
struct Variant<'s> {
    pinned: Vec<(&'s str, Variable)>,
    /// It stands for what unseen code may have put in the variables that are unsure.
    is_guess: bool,
}

impl Analysis<'_> {
    pub(super) fn for_each_value(&mut self, mut names: Vec<&str>, mut run: impl FnMut(&mut Self) -> Stream) -> Stream {
        let is_split = |variable: &Variable| variable.values.len() + usize::from(variable.open) > 1 || variable.unsure;
        names.retain(|name| self.scope.variables.get(*name).is_some_and(is_split));
        if names.is_empty() {
            return run(self);
        }
        names.sort_unstable();
        names.dedup();
        let (variants, outer) = (self.variants(&names), self.repeats);
        self.repeats = outer.saturating_mul(variants.len());
        let output = self.either(variants, |this, Variant { pinned, is_guess }| {
            let before = Rc::clone(&this.scope.variables);
            pinned.iter().for_each(|(name, variable)| this.restore(name, Some(variable.clone())));
            let output = run(this);
            if is_guess {
                this.on_each_path(|this| {
                    for (name, guess) in &pinned {
                        if this.variable(name).values == guess.values {
                            this.restore(name, before.get(*name).cloned());
                        }
                    }
                });
            }
            output
        });
        self.repeats = outer;
        output
    }

    fn variants<'s>(&mut self, names: &[&'s str]) -> Vec<Variant<'s>> {
        let most = (MAX_NESTED_VARIANTS / self.repeats.max(1)).min(MAX_VARIANTS);
        let mut combinations = vec![Vec::new()];
        let mut guesses = Vec::new();
        for name in names {
            let variable = self.variable(name);
            let is_split = variable.values.len() + usize::from(variable.open) > 1;
            let is_left_unknown = |value: &&Value| is_split && *name != "@" && self.is_placeholder(&value.concat());
            let is_open = variable.open || variable.values.iter().any(|value| is_left_unknown(&value));
            let known = variable.values.iter().filter(|value| !is_left_unknown(value)).map(|value| Variable {
                values: [Rc::clone(value)].into(),
                open: false,
                ..variable.clone()
            });
            let unknown = is_open.then(|| Variable { values: Rc::default(), open: true, ..variable.clone() });
            let choices: Vec<_> = known.chain(unknown).collect();
            if choices.len() > 1 && combinations.len() * choices.len() <= most {
                let extend =
                    |earlier: &Vec<_>, choice: &Variable| [earlier.as_slice(), &[(*name, choice.clone())]].concat();
                combinations = combinations
                    .iter()
                    .flat_map(|earlier| choices.iter().map(|choice| extend(earlier, choice)))
                    .collect();
            }
            let is_spelled_out =
                variable.values.iter().any(|value| !value.iter().any(|element| text::has_hole(element)));
            if variable.unsure && is_spelled_out && *name != "IFS" {
                let mut options = self.lookup(name).unwrap_or_default();
                options.resize(options.len().max(1), String::new());
                let guess = self.one_of(&format!("${name}"), options);
                guesses.push((*name, variable.holding([guess])));
            }
        }
        let guess = (!guesses.is_empty()).then_some(Variant { pinned: guesses, is_guess: true });
        combinations.into_iter().map(|pinned| Variant { pinned, is_guess: false }).chain(guess).collect()
    }
}
