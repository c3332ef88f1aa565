//! The outcome of `test`, `[`, `[[` and a `case` pattern. None means that it depends on run time.

use super::super::text::{self, STAR};

/// One word of `[[ … ]]`: how it was written, if with no quotes or expansions, and its value.
pub(super) type Term<'t> = (Option<&'t str>, &'t str);

pub(super) fn matches(subject: &str, pattern: &str) -> Option<bool> {
    if !pattern.is_empty() && pattern.chars().all(|c| c == STAR) {
        return Some(true);
    }
    // Classes depend on the locale, and a backslash on where it came from.
    let is_plain = |c: char| !matches!(text::wildcard(c).unwrap_or(c), '[' | '\\' | '(');
    if !text::is_exact(subject) || text::has_hole(pattern) || !pattern.chars().all(is_plain) {
        return None;
    }
    let matcher = text::matcher(pattern)?;
    let matches = matcher.matches(subject);
    // `nocasematch` may be on.
    let without_case =
        matcher.matches_with(subject, glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() });
    (matches == without_case).then_some(matches)
}

/// `test`, which goes by the number of its arguments.
pub(super) fn test(arguments: &[&str]) -> Option<bool> {
    if !arguments.iter().all(|argument| text::is_exact(argument)) {
        return None;
    }
    match *arguments {
        [] => Some(false),
        [only] => Some(!only.is_empty()),
        [left, "=" | "==", right] => Some(left == right),
        [left, "!=", right] => Some(left != right),
        [left, operator, right] if left != "!" || operator.len() == 3 || text::listed("-a -o < >", operator) => {
            compare(left, operator, right)
        }
        ["!", ref rest @ ..] if rest.len() <= 3 => test(rest).map(|outcome| !outcome).filter(|_| !is_malformed(rest)),
        _ if is_malformed(arguments) => Some(false),
        [operator, operand] => unary(operator, operand),
        _ => None,
    }
}

/// What is left of `[ $1 = x ]` when `$1` is empty.
fn is_malformed(arguments: &[&str]) -> bool {
    matches!(arguments, ["=" | "==" | "!=", _])
}

fn unary(operator: &str, operand: &str) -> Option<bool> {
    let is_empty = text::is_exact(operand).then_some(operand.is_empty())?;
    match operator {
        "-z" => Some(is_empty),
        "-n" => Some(!is_empty),
        _ => None,
    }
}

fn compare(left: &str, operator: &str, right: &str) -> Option<bool> {
    // A leading zero means octal to some.
    let number = |text: &str| text.parse::<i64>().ok().filter(|number| number.to_string() == text);
    let order = number(left)?.cmp(&number(right)?);
    Some(match operator {
        "-eq" => order.is_eq(),
        "-ne" => order.is_ne(),
        "-lt" => order.is_lt(),
        "-le" => order.is_le(),
        "-gt" => order.is_gt(),
        "-ge" => order.is_ge(),
        _ => return None,
    })
}

/// `[[ … ]]` without parentheses.
pub(super) fn extended(terms: &[Term]) -> Option<bool> {
    if terms.iter().any(|(written, _)| matches!(written, Some("(" | ")"))) {
        return None;
    }
    let all = |terms: &[Term]| settled_by(false, terms.split(|term| term.0 == Some("&&")).map(primary));
    settled_by(true, terms.split(|term| term.0 == Some("||")).map(all))
}

/// One outcome that is `decisive` settles the lot, whatever the others are.
fn settled_by(decisive: bool, outcomes: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut settled = Some(!decisive);
    for outcome in outcomes {
        if outcome == Some(decisive) {
            return outcome;
        }
        settled = settled.and(outcome);
    }
    settled
}

fn primary(terms: &[Term]) -> Option<bool> {
    let (negations, terms) = terms.split_at(terms.iter().take_while(|term| term.0 == Some("!")).count());
    let outcome = match *terms {
        [(_, only)] => unary("-n", only),
        [(Some(operator), _), (_, operand)] => unary(operator, operand),
        [(_, left), (Some("=" | "=="), _), (_, right)] => matches(left, right),
        [(_, left), (Some("!="), _), (_, right)] => matches(left, right).map(|outcome| !outcome),
        [(_, left), (Some(operator), _), (_, right)] => compare(left, operator, right),
        _ => None,
    };
    outcome.map(|outcome| outcome != (negations.len() % 2 == 1))
}
