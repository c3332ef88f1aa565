//! Parameter expansion: `$name`, `${name:-default}`, `${name%suffix}` and their kind.

use super::super::analysis::{Analysis, Stream};
use super::super::text;
use super::syntax::{Parameter, Part};

/// Trimming tries a pattern at every position, so a longer value is left unknown.
const MAX_TRIMMED_BYTES: usize = 512;

impl Analysis<'_> {
    pub(super) fn parameter(&mut self, parameter: &Parameter, input: &Stream) -> Vec<String> {
        let Parameter { name, operator, operand, written, .. } = parameter;
        let values = self.selected(parameter);
        let is_list = name == "@" || parameter.subscript.as_deref() == Some("@");
        let is_empty = values.as_ref().and_then(|values| match values.concat() {
            _ if values.is_empty() => Some(true),
            all if text::is_opaque(&all) && !self.is_never_empty(&all) => None,
            all => Some(operator.starts_with(':') && all.is_empty()),
        });
        let mut result = match (*operator, values) {
            ("", Some(values)) => values,
            (":-" | "-" | ":=" | "=" | ":?" | "?", Some(values)) if is_empty == Some(false) => values,
            (":?" | "?", Some(values)) if is_empty.is_none() => values,
            (":+" | "+", _) if is_empty == Some(true) => Vec::new(),
            (":-" | "-" | ":=" | "=" | ":+" | "+", values) => {
                let mut value = self.fallback(operand, input);
                if is_empty.is_none() {
                    let otherwise = match values {
                        _ if operator.ends_with('+') => String::new(),
                        Some(values) => values.join(" "),
                        None => self.unknown(written),
                    };
                    value = self.one_of(written, vec![otherwise, value]);
                }
                if operator.ends_with('=') {
                    self.set(name, vec![value.clone()]);
                }
                vec![value]
            }
            (":?" | "?", _) | (_, None) => {
                self.value(operand, input);
                vec![if is_list { self.unknown_words(written) } else { self.unknown(written) }]
            }
            (":", Some(values)) if is_list || name == "*" || parameter.subscript.as_deref() == Some("*") => {
                let range = self.value(operand, input);
                let is_countable = !values.iter().any(|value| self.holes.is_ragged(value));
                // The first positional parameter is number 1.
                let first = usize::from(parameter.subscript.is_none());
                match bounds(&range).filter(|(offset, _)| is_countable && *offset >= first) {
                    Some((offset, length)) => values.into_iter().skip(offset - first).take(length).collect(),
                    None => {
                        let options = values.into_iter().chain([self.unknown(written)]).collect();
                        let some = self.one_of(written, options);
                        self.holes.spread(&some);
                        vec![some]
                    }
                }
            }
            (_, Some(values)) => {
                let operand = self.unsplit_pattern(operand, input);
                values.iter().map(|value| self.edited(value, parameter, &operand)).collect()
            }
        };
        if !is_list && result.len() != 1 {
            result = vec![result.join(" ")];
        }
        result
    }

    fn is_never_empty(&self, value: &str) -> bool {
        self.holes.alternatives(value).iter().all(|option| !option.is_empty() && !text::is_opaque(option))
    }

    /// Within double quotes a default's `~` is plain text, but one spelled there is meant as the home folder.
    fn fallback(&mut self, operand: &[Part], input: &Stream) -> String {
        let value = self.value(operand, input);
        if value == "~" { self.tilde() } else { value }
    }

    fn selected(&mut self, parameter: &Parameter) -> Option<Vec<String>> {
        let mut values = self.lookup(&parameter.name)?;
        if parameter.indirect {
            // `${!array[@]}` is its keys.
            values = self.lookup(values.first().filter(|_| parameter.subscript.is_none())?)?;
        }
        let index = match parameter.subscript.as_deref() {
            Some("@" | "*") => return Some(values),
            None if matches!(parameter.name.as_str(), "@" | "*") => return Some(values),
            Some(index) => index.parse().ok()?,
            None => 0,
        };
        Some(self.element(&parameter.written, &values, index))
    }

    fn edited(&mut self, value: &str, parameter: &Parameter, operand: &str) -> String {
        let exact = text::is_exact(value) && !text::has_hole(operand) && value.len() <= MAX_TRIMMED_BYTES;
        if exact && self.spend(value.len() * (value.len() + operand.len()) * 4) {
            if let Some(edited) = edit(value, parameter.operator, operand) {
                return edited;
            }
        } else if operand == "/" && parameter.operator == "%" {
            return value.strip_suffix('/').unwrap_or(value).to_owned();
        } else if !text::is_exact(value) && parameter.operator.starts_with('%') && !operand.contains('/') {
            return self.some_of(&parameter.written, value);
        }
        self.derived(&parameter.written, value)
    }
}

fn edit(value: &str, operator: &str, operand: &str) -> Option<String> {
    let mut cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let matcher = text::matcher(operand)?;
    let prefix = |cut: &(&str, &str)| matcher.matches(cut.0);
    let suffix = |cut: &(&str, &str)| matcher.matches(cut.1);
    let kept = match operator {
        "#" => cuts.find(prefix).map_or(value, |cut| cut.1),
        "##" => cuts.rfind(prefix).map_or(value, |cut| cut.1),
        "%" => cuts.rfind(suffix).map_or(value, |cut| cut.0),
        "%%" => cuts.find(suffix).map_or(value, |cut| cut.0),
        "^^" => return Some(value.to_uppercase()),
        ",," => return Some(value.to_lowercase()),
        "/" | "//" if text::is_exact(operand) && !operand.is_empty() && !operand.starts_with(['#', '%', '/']) => {
            let (from, to) = operand.split_once('/').unwrap_or((operand, ""));
            return Some(value.replacen(from, to, if operator == "/" { 1 } else { usize::MAX }));
        }
        ":" => {
            let (offset, length) = bounds(operand)?;
            return Some(value.chars().skip(offset).take(length).collect());
        }
        _ => return None,
    };
    Some(kept.to_owned())
}

/// The numbers of `OFFSET` or `OFFSET:LENGTH`.
fn bounds(range: &str) -> Option<(usize, usize)> {
    let (offset, length) = range.split_once(':').map_or((range, None), |(offset, length)| (offset, Some(length)));
    Some((offset.parse().ok()?, length.map_or(Ok(usize::MAX), str::parse).ok()?))
}
