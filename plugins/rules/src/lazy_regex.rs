//! Regular expressions that are compiled only when they could match. Each call is a fresh instance, so nothing
//! compiled is kept, and compiling costs far more than the rest of a rule.

use std::cell::OnceCell;

use hookpolicy::Result;
use regex::Regex;
use regex_syntax::ast::{self, Ast};
use serde::Deserialize;

/// Compiled when an event first needs it, which most never do.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct LazyRegex {
    text: String,
    #[serde(skip)]
    compiled: OnceCell<Result<Regex, regex::Error>>,
}

impl LazyRegex {
    pub fn is_match(&self, text: &str) -> Result<bool> {
        // Some letters outside ASCII fold to ones inside it.
        let needles = text.is_ascii().then(|| needles(&ast::parse::Parser::new().parse(&self.text).ok()?)).flatten();
        let text_in_lower_case = text.to_ascii_lowercase();
        if needles.is_some_and(|needles| !needles.iter().any(|needle| text_in_lower_case.contains(needle))) {
            return Ok(false);
        }
        Ok(self.get()?.is_match(text))
    }

    pub fn get(&self) -> Result<&Regex> {
        self.compiled.get_or_init(|| Regex::new(&self.text)).as_ref().map_err(|error| {
            let error = error.to_string();
            let cause = error.rsplit("error: ").next().unwrap_or_default();
            format!("`{}` is not a valid regular expression: {cause}", self.text).into()
        })
    }
}

/// Texts, in lower case, of which every match holds one. None if there is no telling.
fn needles(ast: &Ast) -> Option<Vec<String>> {
    match ast {
        Ast::Literal(literal) => literal.c.is_ascii().then(|| vec![literal.c.to_ascii_lowercase().into()]),
        Ast::Group(group) => needles(&group.ast),
        Ast::Repetition(repetition) if repetition.op.kind == ast::RepetitionKind::OneOrMore => needles(&repetition.ast),
        Ast::Alternation(choices) => Some(choices.asts.iter().map(needles).collect::<Option<Vec<_>>>()?.concat()),
        Ast::Concat(parts) => {
            let is_plain = |part: &Ast| matches!(part, Ast::Literal(literal) if literal.c.is_ascii());
            let runs = parts.asts.chunk_by(|one, next| is_plain(one) && is_plain(next)).filter_map(|run| match run {
                [only] => needles(only),
                letters => Some(vec![letters.iter().filter_map(needles).flatten().collect()]),
            });
            runs.max_by_key(|needles| needles.iter().map(String::len).min())
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_never_changes_the_answer() {
        let patterns = [
            "(?i)DROP\\s+table",
            "a|",
            "ab?c",
            "x(ab|cd)+y",
            "(?x) a b",
            "(?i)\u{212a}m",
            "^$",
            "a{0}b",
            r"\x41b",
            "é|zz",
        ];
        let texts = ["", "drop TABLE", "ac", "abc", "xcdaby", "ab", "km", "Ab", "b", "é", "\u{212a}m"];
        for (pattern, text) in patterns.into_iter().flat_map(|pattern| texts.map(|text| (pattern, text))) {
            let lazy = LazyRegex { text: pattern.into(), compiled: OnceCell::new() };
            assert_eq!(
                lazy.is_match(text).ok(),
                Regex::new(pattern).ok().map(|it| it.is_match(text)),
                "{pattern} on {text}"
            );
        }
    }
}
