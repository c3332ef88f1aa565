//! Reads a hook's shell line without running it.

use std::collections::BTreeMap;

use rable::{Node, NodeKind};

/// The parser slows steeply with nesting, so a line past these is not looked into.
const MOST_BYTES: usize = 16 << 10;
const MOST_BRACKETS: usize = 48;

/// The plain commands that a line starts with, in order.
#[derive(Default)]
pub(super) struct CommandLine {
    /// Each one's words, as typed.
    pub commands: Vec<Vec<String>>,
    /// Whether that is all of it: no variable is set, no file is written, and there is no `if` or loop.
    pub is_plain: bool,
}

impl CommandLine {
    pub fn parse(line: &str) -> Self {
        let small = line.len() <= MOST_BYTES && line.matches(['(', '{', '`', '!']).count() <= MOST_BRACKETS;
        let Some(nodes) = small.then(|| rable::parse(line, false).ok()).flatten() else { return Self::default() };
        let mut parsed = Self { commands: Vec::new(), is_plain: true };
        parsed.is_plain &= nodes.iter().all(|node| parsed.visit(node));
        parsed
    }

    /// False once what follows can no longer be told.
    fn visit(&mut self, node: &Node) -> bool {
        match &node.kind {
            NodeKind::Command { assignments, words, redirects } => {
                self.is_plain &= assignments.is_empty() && redirects.iter().all(is_harmless);
                self.commands.push(words.iter().map(|word| spelling(word).to_owned()).collect());
                !assignments.iter().any(|assignment| spelling(assignment).starts_with("PATH="))
            }
            NodeKind::Pipeline { commands, .. } => commands.iter().all(|command| self.visit(command)),
            NodeKind::List { items } => items.iter().all(|item| self.visit(&item.command)),
            NodeKind::BraceGroup { body, redirects } | NodeKind::Subshell { body, redirects } => {
                self.is_plain &= redirects.iter().all(is_harmless);
                self.visit(body)
            }
            NodeKind::Empty | NodeKind::Comment { .. } => true,
            _ => false,
        }
    }
}

fn spelling(word: &Node) -> &str {
    if let NodeKind::Word { value, .. } = &word.kind { value } else { "" }
}

fn is_harmless(redirect: &Node) -> bool {
    let NodeKind::Redirect { op, target, varfd: None, .. } = &redirect.kind else { return false };
    spelling(target) == "/dev/null" || op == ">&" && matches!(spelling(target), "1" | "2")
}

pub(super) type Variables = BTreeMap<&'static str, String>;

/// The words that the shell makes of one, or None if that depends on anything but these variables.
pub(super) fn expand(typed: &str, variables: &Variables) -> Option<Vec<String>> {
    let typed = typed.strip_prefix("~/").map_or(typed.to_owned(), |rest| format!("\"$HOME\"/{rest}"));
    let (mut filled, mut quote, mut rest) = (String::new(), None, typed.as_str());
    while let Some(character) = rest.chars().next() {
        rest = rest.get(character.len_utf8()..)?;
        match (quote, character) {
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => {
                let escaped = rest.chars().next()?;
                rest = rest.get(escaped.len_utf8()..)?;
                filled.extend([character, escaped]);
                continue;
            }
            (_, '$') => {
                let end = rest.find(|next: char| !next.is_ascii_alphanumeric() && next != '_').unwrap_or(rest.len());
                let (name, after) = match rest.strip_prefix('{') {
                    Some(braced) => braced.split_once('}')?,
                    None => rest.split_at_checked(end)?,
                };
                // A variable that we know is set, so its default plays no part.
                let name = name.split_once(":-").map_or(name, |(name, _)| name);
                for special in variables.get(name)?.chars() {
                    let escape = matches!(special, '"' | '\\') || quote.is_none() && matches!(special, '\'' | '#');
                    filled.extend(escape.then_some('\\').into_iter().chain([special]));
                }
                rest = after;
                continue;
            }
            (_, '`') | (None, '*' | '?' | '{' | '(' | '<' | '>') => return None,
            (None, '~') if filled.is_empty() => return None,
            _ => {}
        }
        filled.push(character);
    }
    shlex::split(&filled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_expanded_only_when_it_is_certain() {
        let variables = Variables::from([("HOME", "/home/o'neil".into()), ("DIR", "/my app".into())]);
        let cases: [(&str, Option<&[&str]>); 9] = [
            (r#""${DIR:-.}/x""#, Some(&["/my app/x"])),
            ("~/x", Some(&["/home/o'neil/x"])),
            ("\"$DIR\"/x", Some(&["/my app/x"])),
            ("${DIR}/x", Some(&["/my", "app/x"])),
            ("'$DIR'", Some(&["$DIR"])),
            ("\"~/x\"", Some(&["~/x"])),
            ("$OTHER/x", None),
            ("\"$(pwd)\"/x", None),
            ("<(ls)", None),
        ];
        for (typed, want) in cases {
            let want = want.map(|words| words.iter().map(ToString::to_string).collect());
            assert_eq!(expand(typed, &variables), want, "{typed}");
        }
    }
}
