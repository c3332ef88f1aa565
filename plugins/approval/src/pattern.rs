//! Names a command by its first words, such as `kubectl rollout restart` or `vercel --prod`.

use std::fmt;

use hookpolicy::{Command, Operand, Word, wildcard};

/// How to take a word that is only known at run time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    Matches,
    Fails,
}

#[derive(serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(String);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.trim().is_empty() || text.contains(['\'', '"', '|', ';', '&']) {
            return Err(format!(
                "`{text}` is not a program and its first words, such as \"terraform apply\"; quotes and operators have no meaning here"
            ));
        }
        Ok(Self(text))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl Pattern {
    pub fn matches(&self, command: &Command, doubt: Doubt) -> bool {
        matches(&self.0, command, doubt)
    }
}

/// The first word is the program. Options must be there, anywhere. The other words must be its first operands.
pub fn matches(pattern: &str, command: &Command, doubt: Doubt) -> bool {
    let mut words = pattern.split_whitespace();
    let program = words.next().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    if !wildcard(program, command.program()) && !wildcard(program, command.usual_name()) {
        return false;
    }
    let (options, operands): (Vec<_>, Vec<_>) = words.partition(|word| word.starts_with('-'));
    let (parsed, given) = (command.parsed(), command.parsed().words());
    let is_target = |wanted: &&str| given.iter().any(|operand| fits(wanted, operand, doubt));
    options.iter().all(|option| has_option(command, option, doubt))
        && if parsed.takes_targets { operands.iter().all(is_target) } else { leads(&operands, &given, doubt) }
}

fn has_option(command: &Command, option: &str, doubt: Doubt) -> bool {
    let parsed = command.parsed();
    let Some((name, wanted)) = option.split_once('=') else {
        return parsed.options.iter().any(|given| given.name == option)
            || command.args().iter().any(|arg| arg == option);
    };
    let may_be = |word: &Word| word.is_unknown() && doubt == Doubt::Matches;
    match parsed.values(&[name]).last() {
        Some(value) => wildcard(wanted, value) || may_be(value),
        None => command.args().iter().any(|arg| may_be(arg) && arg.starts_with(['$', '`'])),
    }
}

fn fits(wanted: &str, Operand { word, maybe_value_of, .. }: &Operand, doubt: Doubt) -> bool {
    let is_doubtful = word.is_unknown() && word.starts_with(['$', '`']) && maybe_value_of.is_none();
    is_doubtful && doubt == Doubt::Matches || wildcard(wanted, word) || wildcard(wanted, word.trim_start_matches("./"))
}

/// A word may be passed over if it could be an option's value, sets a variable, or picks a toolchain.
fn leads(mut wanted: &[&str], given: &[Operand], doubt: Doubt) -> bool {
    for operand in given {
        let Some((next, rest)) = wanted.split_first() else { break };
        if fits(next, operand, doubt) {
            wanted = rest;
        } else if operand.maybe_value_of.is_none() && !operand.word.contains('=') && !operand.word.starts_with('+') {
            return false;
        }
    }
    wanted.is_empty()
}
