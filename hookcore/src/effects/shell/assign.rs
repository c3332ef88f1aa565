//! Assignments, and the builtins that make them.

use super::super::analysis::{Analysis, Stream};
use super::super::limits::STEP;
use super::super::text;
use super::super::variables::{Export, Value};
use super::builtins::{has_flag, operands};
use super::syntax::{Part, is_name};

impl Analysis<'_> {
    /// Carries out `NAME=value`, and returns the name.
    pub(super) fn assign_word(&mut self, word: &[Part], input: &Stream) -> String {
        if let [Part::Bare(start), Part::Array(elements)] = word {
            let elements = elements.iter().flat_map(|element| self.fields(element, input)).collect();
            return self.assign_array(start.trim_end_matches('='), elements);
        }
        let whole = self.loading(|this| this.value(word, input));
        let (target, value) = whole.split_once('=').unwrap_or_default();
        self.assign(target, value)
    }

    /// `target` is `NAME` or `NAME[INDEX]`, with a `+` to append.
    pub(super) fn assign(&mut self, target: &str, value: &str) -> String {
        let (place, appends) = target.strip_suffix('+').map_or((target, false), |place| (place, true));
        let (name, index) =
            place.split_once('[').map_or((place, "0"), |(name, index)| (name, index.trim_end_matches(']')));
        if !is_name(name) {
            self.unsettle();
            return name.to_owned();
        }
        let is_array = name != place || self.variable(name).values.iter().any(|value| value.len() > 1);
        if !is_array && !appends {
            self.set(name, vec![value.to_owned()]);
            return name.to_owned();
        }
        let mut earlier = self.possible_values(name);
        if earlier.is_empty() {
            earlier.push(if appends { [self.unknown(&format!("${name}"))].into() } else { Value::default() });
        }
        let mut values = Vec::new();
        for elements in earlier {
            self.spend(value.len() + elements.iter().map(|element| STEP + element.len()).sum::<usize>());
            let mut elements = elements.to_vec();
            let index = index.parse::<usize>().ok().filter(|index| *index <= elements.len());
            let index = index.filter(|index| *index == 0 || !elements.iter().any(|word| self.holes.is_ragged(word)));
            match index.and_then(|index| elements.get_mut(index)) {
                Some(element) if appends => element.push_str(value),
                Some(element) => value.clone_into(element),
                None => elements.push(value.to_owned()),
            }
            // With no place for it, any index may name any element.
            if index.is_none() && elements.first().is_none_or(|first| !self.holes.is_ragged(first)) {
                elements.insert(0, self.unknown_words(&format!("${name}")));
            }
            values.push(elements.into());
        }
        self.set_any(name, values);
        name.to_owned()
    }

    fn assign_array(&mut self, target: &str, elements: Vec<String>) -> String {
        let name = target.split(['+', '[']).next().unwrap_or_default();
        let has_keys = elements.iter().any(|element| element.contains("]="));
        // No array comes from the environment.
        let earlier = match self.scope.variables.get(name).filter(|_| name != target) {
            Some(_) => self.lookup(name).unwrap_or_else(|| vec![self.unknown_words(&format!("${name}"))]),
            None => Vec::new(),
        };
        let was_unsure = name != target && self.variable(name).unsure;
        self.set(name, [earlier, elements].concat());
        let variable = self.variable_mut(name);
        variable.open |= has_keys;
        variable.unsure |= was_unsure;
        name.to_owned()
    }

    pub(super) fn unknown_words(&mut self, written: &str) -> String {
        let unknown = self.unknown(written);
        self.holes.spread(&unknown);
        unknown
    }

    pub(super) fn mark_exported(&mut self, name: &str, exported: bool) {
        self.variable_mut(name).export = if exported { Export::Yes } else { Export::No };
    }

    pub(super) fn declare(&mut self, builtin: &str, arguments: &[String], _: &Stream) {
        let arrays = std::mem::take(&mut self.flow.arrays);
        let has = |letter| has_flag(arguments, letter);
        let removes_export = builtin == "export" && has('n') || arguments.iter().any(|argument| argument == "+x");
        let is_local = text::listed("local declare typeset", builtin) && !has('g') && !has('p');
        for operand in operands(arguments).filter(|operand| !operand.starts_with('+')) {
            if has('f') || has('F') {
                let exports = builtin == "export" || has('x');
                self.functions_mut().get_mut(operand).into_iter().for_each(|function| function.exported |= exports);
                continue;
            }
            let (target, value) =
                operand.split_once('=').map_or((operand, None), |(target, value)| (target, Some(value)));
            let name = target.split(['+', '[']).next().unwrap_or_default();
            if !is_name(name) {
                self.unsettle();
                continue;
            }
            // bash refuses `local` outside a function, and zsh doesn't.
            let may_fail = is_local && !self.make_local(name) && builtin == "local";
            let before = self.variable(name);
            if builtin != "export" && "nilucA".chars().any(has) {
                let referred = value.filter(|_| has('n'));
                for name in [name].into_iter().chain(referred.filter(|name| is_name(name))) {
                    let variable = self.variable_mut(name);
                    (variable.computed, variable.open) = (true, true);
                }
                if has('n') && referred.is_none_or(|name| !is_name(name)) {
                    self.unsettle();
                }
            }
            match (arrays.iter().find(|(argument, _)| argument == operand), value) {
                (Some((_, elements)), _) => drop(self.assign_array(target, elements.clone())),
                (None, Some(value)) => drop(self.assign(target, value)),
                (None, None) => {}
            }
            if may_fail {
                let either = self.either_variable(name, &before, &self.variable(name));
                self.restore(name, Some(either));
            }
            if builtin == "export" || has('x') || removes_export {
                self.mark_exported(name, !removes_export);
            }
            if builtin == "readonly" || has('r') {
                self.variable_mut(name).read_only = true;
            }
        }
    }

    pub(super) fn unset(&mut self, _: &str, arguments: &[String], _: &Stream) {
        for name in operands(arguments) {
            if has_flag(arguments, 'f') && text::is_exact(name) {
                self.functions_mut().remove(name);
                continue;
            }
            // With no variable of that name, it is the function that goes.
            if !has_flag(arguments, 'v') && (!text::is_exact(name) || self.scope.functions.contains_key(name)) {
                let named =
                    self.functions_mut().iter_mut().filter(|(known, _)| *known == name || !text::is_exact(name));
                named.for_each(|(_, function)| function.certain = false);
            }
            match name.split_once('[') {
                _ if name == "IFS" => self.restore(name, None),
                _ if is_name(name) => {
                    self.set(name, Vec::new());
                    self.mark_exported(name, false);
                }
                Some((array, _)) => self.variable_mut(array).unsure = true,
                None => self.unsettle(),
            }
        }
    }

    pub(super) fn read(&mut self, builtin: &str, arguments: &[String], input: &Stream) {
        let with_value: &[char] =
            if builtin == "read" { &['d', 'i', 'n', 'N', 'p', 't', 'u'] } else { &['d', 'n', 'O', 's', 'u', 'C', 'c'] };
        let takes_value = |option: &String| option.starts_with('-') && option.ends_with(with_value);
        let before = [None].into_iter().chain(arguments.iter().map(Some));
        let is_variable =
            |(before, word): &(Option<&String>, &String)| !word.starts_with('-') && !before.is_some_and(takes_value);
        let mut variables: Vec<&str> =
            before.zip(arguments).filter(is_variable).map(|(_, word)| word.as_str()).collect();
        if variables.is_empty() {
            variables.push(if builtin == "read" { "REPLY" } else { "MAPFILE" });
        }
        let lines = self.lines(&input.text);
        let splits = variables.len() > 1 || builtin == "read" && has_flag(arguments, 'a');
        for variable in variables {
            let written = format!("${variable}");
            if !is_name(variable) {
                self.unsettle();
            } else if splits || lines.is_empty() || text::is_opaque(&input.text) && lines.len() > 1 {
                let unknown = self.derived(&written, &input.text);
                self.holes.spread(&unknown);
                self.set(variable, vec![unknown]);
            } else {
                if builtin == "read" {
                    self.set_any(variable, lines.iter().map(|line| [line.clone()].into()).collect());
                } else {
                    lines.iter().for_each(|line| self.holes.spread(line));
                    self.set(variable, lines.clone());
                }
                // It may as well get a blank line, part of a line, or the end of the input.
                self.variable_mut(variable).unsure = lines.iter().any(|line| text::is_exact(line));
            }
        }
    }

    /// The lines of a stream that aren't empty.
    pub(in crate::effects) fn lines(&mut self, text: &str) -> Vec<String> {
        let lines = text.split(['\n', '\0']).map(str::trim).filter(|line| !line.is_empty());
        lines.take_while(|line| self.spend(STEP + line.len())).map(str::to_owned).collect()
    }

    /// Arithmetic isn't worked out, so the variables in an expression that assigns become unknown.
    pub(super) fn arithmetic(&mut self, expression: &str) {
        let without_comparisons =
            ["<<=", ">>="].iter().fold(expression.to_owned(), |text, shift| text.replace(shift, " = "));
        let without_comparisons =
            ["==", "!=", "<=", ">="].iter().fold(without_comparisons, |text, test| text.replace(test, " "));
        if !["=", "++", "--"].iter().any(|operator| without_comparisons.contains(operator)) {
            return;
        }
        for name in expression.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| is_name(word)) {
            if self.spend(STEP) {
                self.forget(name);
            }
        }
    }

    /// The variable gets one of the letters among the arguments.
    pub(super) fn getopts(&mut self, _: &str, arguments: &[String], _: &Stream) {
        let [_, variable, given @ ..] = arguments else { return };
        let words = if given.is_empty() { self.lookup("@") } else { Some(given.to_vec()) };
        self.forget("OPTARG");
        self.forget("OPTIND");
        let Some(words) = words.filter(|words| words.iter().all(|word| text::is_exact(word))) else {
            return self.forget(variable);
        };
        let letters: String = words.iter().filter_map(|word| word.strip_prefix('-')).collect();
        let errors = if letters.is_empty() { "?" } else { "?:" };
        self.set_any(
            variable,
            errors.chars().chain(letters.chars()).map(|letter| [letter.to_string()].into()).collect(),
        );
        if letters.is_empty() {
            self.set("OPTIND", vec!["1".to_owned()]);
            self.conclude(false);
        }
    }

    pub(super) fn set_options(&mut self, _: &str, arguments: &[String], _: &Stream) {
        let mut words = arguments.iter().peekable();
        let mut replaces = false;
        while let Some(option) = words.next_if(|word| word.starts_with(['-', '+'])) {
            if option == "--" || option == "-" {
                replaces = option == "--";
                break;
            }
            let (on, long) =
                (option.starts_with('-'), words.next_if(|_| option.ends_with('o')).map_or("", String::as_str));
            if option.contains('e') || long == "errexit" {
                self.scope.exits_on_error = on;
            }
            if option.contains('a') || long == "allexport" {
                self.scope.exports_all = on;
            }
        }
        let rest: Vec<_> = words.cloned().collect();
        // `set "$options"` may put back any of them.
        self.scope.exits_on_error &= replaces || !arguments.iter().any(|word| text::has_hole(word));
        if replaces || !rest.is_empty() {
            self.set("@", rest);
        }
    }

    pub(super) fn shift(&mut self, _: &str, arguments: &[String], _: &Stream) {
        let count = arguments.first().map_or(Some(1), |count| count.parse::<usize>().ok());
        let (mut values, mut open, mut enough) = (Vec::new(), self.variable("@").open, Vec::new());
        for words in self.variable("@").values.iter() {
            self.spend(words.iter().map(|word| STEP + word.len()).sum());
            let ragged = words.iter().take(count.unwrap_or(0)).position(|word| self.holes.is_ragged(word));
            match (count, ragged) {
                // Some of the words that it stands for may be left, and it may stand for none.
                (Some(count), Some(ragged)) => {
                    let most = count + words.iter().filter(|word| self.holes.is_ragged(word)).count();
                    values.extend((ragged..=most).filter_map(|at| words.get(at..)).map(Value::from))
                }
                (Some(count), None) => {
                    enough.push(words.len() >= count);
                    values.push(words.get(count..).unwrap_or(words).into());
                }
                (None, _) => {
                    values.extend((0..=words.len()).take(17).filter_map(|at| words.get(at..)).map(Value::from))
                }
            }
            open |= count.is_none() && words.len() > 16;
            enough.extend(
                (count.is_none() || words.iter().any(|word| self.holes.is_ragged(word)))
                    .then_some([true, false])
                    .into_iter()
                    .flatten(),
            );
        }
        self.set_any("@", values);
        self.variable_mut("@").open = open;
        if let Some(first) = enough.first().filter(|first| !open && enough.iter().all(|other| other == *first)) {
            self.conclude(*first);
        }
    }
}
