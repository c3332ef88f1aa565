//! Command patterns such as `git push --force|-f`.
//!
//! To object, a pattern is read loosely, so that reordering options doesn't slip past it. To allow, it is read
//! strictly, so that nothing rides along.

use hookpolicy::{Command, Operand, Word, wildcard};

/// Whether something matches, as far as that is known before it runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Fit {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes } else { Self::No }
    }
}

#[derive(serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(Vec<String>);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        // What is pasted from a page may have no-break spaces, and would match nothing.
        let text = text.replace(char::is_whitespace, " ");
        let words = shlex::split(&text).ok_or_else(|| format!("the command `{text}` has an unclosed quote"))?;
        if words.is_empty() {
            return Err("a command is empty".into());
        }
        if text.starts_with('^') || text.contains("\\s") {
            return Err(format!("`{text}` looks like a regular expression; write the command's first words"));
        }
        if words.iter().any(|word| ["|", "||", "&&", ";", ">", ">>", "<"].contains(&word.as_str())) {
            return Err(format!("`{text}` is more than one command; write a rule for each, or use `fields`"));
        }
        Ok(Self(words))
    }
}

/// A wildcard with alternatives: `install|add|i`.
pub fn word_matches(pattern: &str, text: &str) -> bool {
    pattern.split('|').any(|choice| wildcard(choice, text))
}

fn word_fits(pattern: &str, word: &Word) -> Fit {
    let known_start = word.split(['$', '`']).next().unwrap_or_default();
    let could_become = |choice: &str| {
        let fixed = choice.split(['*', '?', '[']).next().unwrap_or_default();
        fixed.starts_with(known_start) || (fixed != choice && known_start.starts_with(fixed))
    };
    if word_matches(pattern, word) {
        Fit::Yes
    } else if word.is_unknown() && pattern.split('|').any(could_become) {
        Fit::Maybe
    } else {
        Fit::No
    }
}

fn is_option(word: &str) -> bool {
    word.starts_with('-') && word != "-" && word != "--"
}

fn names_program(pattern: &str, program: &str) -> bool {
    pattern.split('|').any(|choice| wildcard(choice.rsplit('/').next().unwrap_or(choice), program))
}

/// Whether an argument anywhere matches. `-f` is also found in `-rf`, and `--name=value` in `--name value`.
pub fn has_arg(pattern: &str, command: &Command) -> Fit {
    if command.args().iter().any(|arg| word_matches(pattern, arg)) {
        return Fit::Yes;
    }
    let choices = pattern.split('|').filter(|choice| is_option(choice));
    match pattern.split_once('=').filter(|_| is_option(pattern)) {
        Some((names, value)) => value_fits(names, value, command),
        None => choices.into_iter().any(|name| has_option(name, command)).into(),
    }
}

fn has_option(name: &str, command: &Command) -> bool {
    command.parsed().options.iter().any(|option| option.name == name)
}

/// `--dry-run=false` is no `--dry-run`.
pub fn is_switched_off(pattern: &str, command: &Command) -> bool {
    let mut options = command.args().iter().filter_map(|arg| arg.split_once('='));
    options.any(|(name, value)| word_matches(pattern, name) && ["false", "no", "off", "none", "0"].contains(&value))
}

fn value_fits(names: &str, pattern: &str, command: &Command) -> Fit {
    let names: Vec<_> = names.split('|').collect();
    // Only a program's own grammar tells `-nprod` from a cluster.
    let mut joined = command
        .args()
        .iter()
        .flat_map(|arg| names.iter().filter_map(|name| arg.strip_prefix(name).filter(|_| name.len() == 2)));
    match command.parsed().values(&names).last() {
        Some(value) if word_matches(pattern, value) => Fit::Yes,
        Some(value) if value.is_unknown() => Fit::Maybe,
        Some(_) => Fit::No,
        None => joined.any(|value| !value.is_empty() && word_matches(pattern, value)).into(),
    }
}

impl Pattern {
    /// Options may stand anywhere. The other words must be the command's first operands, in order.
    pub fn fits(&self, command: &Command) -> Fit {
        let Some((first, rest)) = self.0.split_first() else { return Fit::No };
        if names_program(first, command.program()) || names_program(first, command.usual_name()) {
            return arguments_fit(rest, command);
        }
        if command.program().is_unknown() && !rest.is_empty() && arguments_fit(rest, command) == Fit::Yes {
            return Fit::Maybe;
        }
        let via = command.via().join(" ");
        let is_wrapper = |word: &String| via.split(' ').any(|wrapper| !via.is_empty() && names_program(word, wrapper));
        if !is_wrapper(first) {
            return Fit::No;
        }
        match self.after_wrapper(command) {
            Some((_, rest)) => arguments_fit(rest, command),
            None => rest.iter().all(|word| is_wrapper(word) || is_option(word)).into(),
        }
    }

    /// For `uv run pytest -x`: the words up to the program, and those after it.
    fn after_wrapper(&self, command: &Command) -> Option<(&[String], &[String])> {
        let program = self.0.iter().skip(1).position(|word| names_program(word, command.program()))?;
        self.0.split_at_checked(program + 2)
    }

    /// Whether the command starts with exactly these words. `line` is the words of the whole call as written, which
    /// show what the effects leave out: the program's folder, and a wrapper's own options.
    pub fn starts(&self, command: &Command, line: &[&str]) -> bool {
        let (Some(program), Some(first)) = (command.program().literal(), self.0.first()) else { return false };
        let via = command.via();
        let (lead, rest) = match via.as_slice() {
            [] if names_program(first, program) => self.0.split_at(1),
            [wrapper] if wrapper.split(' ').next() == Some(first) => match self.after_wrapper(command) {
                Some(parts) => parts,
                None => return false,
            },
            _ => return false,
        };
        let written_so = |words: &[&str]| lead.iter().zip(words).all(|(pattern, word)| word_matches(pattern, word));
        let elsewhere = |word: &&str| word.rsplit_once('/').is_some_and(|(_, name)| name == program);
        let mut args = command.args().iter();
        line.windows(lead.len()).any(written_so)
            && line.iter().copied().filter(elsewhere).all(|word| lead.iter().any(|pattern| word_matches(pattern, word)))
            && (via.is_empty() || starts_of(first, line).all(|words| words.len() >= lead.len() && written_so(words)))
            && rest.iter().all(|pattern| args.next().is_some_and(|arg| word_matches(pattern, arg)))
    }
}

/// The rest of the line from each place where this word stands.
fn starts_of<'a>(word: &'a str, line: &'a [&'a str]) -> impl Iterator<Item = &'a [&'a str]> {
    (0..line.len()).filter_map(|start| line.get(start..)).filter(move |rest| rest.first() == Some(&word))
}

fn arguments_fit(patterns: &[String], command: &Command) -> Fit {
    let args = command.args();
    if patterns.len() <= args.len() && patterns.iter().zip(args).all(|(pattern, arg)| word_matches(pattern, arg)) {
        return Fit::Yes;
    }
    let mut fit = Fit::Yes;
    let mut operands = Vec::new();
    let mut patterns = patterns.iter().filter(|pattern| *pattern != "--").peekable();
    while let Some(pattern) = patterns.next() {
        if !is_option(pattern) {
            operands.push(pattern.as_str());
            continue;
        }
        // In `-n prod` the next word is the option's value; in `-rf build` it is an operand.
        let next = patterns.peek().filter(|next| !is_option(next) && !pattern.contains('='));
        match next.map_or(Fit::No, |value| value_fits(pattern, value, command)) {
            Fit::No => fit = fit.min(has_arg(pattern, command).max(has_each_letter(pattern, command))),
            valued => {
                fit = fit.min(valued);
                patterns.next();
            }
        }
    }
    let given = command.parsed().words();
    if command.parsed().takes_targets {
        let as_target = |pattern: &&str| given.iter().map(|it| word_fits(pattern, &it.word)).max().unwrap_or(Fit::No);
        return operands.iter().map(as_target).fold(fit, Fit::min);
    }
    fit.min(operands_fit(&operands, &given))
}

/// `-rf` is also `-fr` and `-r -f`.
fn has_each_letter(cluster: &str, command: &Command) -> Fit {
    let letters = cluster.strip_prefix('-').filter(|letters| letters.bytes().all(|byte| byte.is_ascii_alphabetic()));
    letters.is_some_and(|letters| letters.chars().all(|letter| has_option(&format!("-{letter}"), command))).into()
}

/// A word may be passed over only if it could be an option's value, sets a variable, or picks a toolchain.
fn operands_fit(patterns: &[&str], given: &[Operand]) -> Fit {
    // How well each count of leading patterns can be matched by the arguments so far.
    let mut reached = vec![Fit::No; patterns.len() + 1];
    reached.iter_mut().take(1).for_each(|none| *none = Fit::Yes);
    let mut best = Fit::from(patterns.is_empty());
    for Operand { word: arg, maybe_value_of, .. } in given {
        if arg.starts_with('+') && reached.get(1) == Some(&Fit::No) {
            continue;
        }
        let after_option = maybe_value_of.is_some();
        // `tool --dir $DIR log` shouldn't raise a question about `tool push`.
        let fits =
            |pattern: &str| if after_option { word_matches(pattern, arg).into() } else { word_fits(pattern, arg) };
        let advanced = reached.iter().zip(patterns).map(|(so_far, pattern)| fits(pattern).min(*so_far));
        let passed_over =
            reached.iter().map(|so_far| if after_option || arg.contains('=') { *so_far } else { Fit::No });
        reached = [Fit::No].into_iter().chain(advanced).zip(passed_over).map(|(a, b)| a.max(b)).collect();
        best = best.max(reached.last().copied().unwrap_or(Fit::No));
    }
    best
}
