//! Quoting, variables, and the blocks and subexpressions inside a word.

use super::super::Access;
use super::super::analysis::{Analysis, Stream};
use super::super::files::Touch;
use super::super::text::{STAR, listed};
use super::commands::KEYWORDS;
use super::{Source, unclosed};

/// An assignment is told within this many characters.
const LOOK_AHEAD: usize = 160;

pub(super) struct Token {
    pub text: String,
    /// It starts as a command's name does, and not as a value.
    pub is_bare: bool,
}

fn is_in_name(c: &char) -> bool {
    c.is_alphanumeric() || "_:".contains(*c)
}

fn take_while(source: &mut Source, test: impl Fn(&char) -> bool) -> String {
    std::iter::from_fn(|| source.next_if(&test)).collect()
}

pub(super) fn skip_comments(source: &mut Source) {
    if source.clone().take(2).eq("<#".chars()) {
        while source.next().is_some_and(|c| c != '#' || source.next_if_eq(&'>').is_none()) {}
    } else if source.peek() == Some(&'#') {
        take_while(source, |c| *c != '\n');
    }
}

/// Takes `$name =`, `[type]$name +=` or the `$name in` of a loop. Gives the name, and whether it is added to.
pub(super) fn assignment(source: &mut Source) -> Option<(String, bool)> {
    let ahead: String =
        source.peek().is_some_and(|c| "$[".contains(*c)).then(|| source.clone().take(LOOK_AHEAD).collect())?;
    let (kind, rest) = ahead.split_once('$')?;
    if !(kind.is_empty() || kind.trim_end().ends_with(']') && !kind.contains(['(', '\n'])) {
        return None;
    }
    let (name, rest) = rest.split_at(rest.find(|c| !is_in_name(&c))?);
    let rest = rest.trim_start_matches([' ', '\t']);
    let operator =
        ["=", "+=", "in "].into_iter().find(|it| rest.get(..it.len()).is_some_and(|at| at.eq_ignore_ascii_case(it)))?;
    source.nth(ahead.chars().count() - rest.chars().count() + operator.len() - 1);
    Some((variable_key(name), operator == "+="))
}

fn variable_key(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    ["script:", "global:", "local:", "using:"]
        .iter()
        .find_map(|scope| name.strip_prefix(scope))
        .unwrap_or(&name)
        .to_owned()
}

impl Analysis<'_> {
    pub(super) fn powershell_token(&mut self, source: &mut Source, piped: &Stream) -> Token {
        let is_bare = source.peek().is_some_and(|c| !"'\"$(@[{".contains(*c));
        let mut word = String::new();
        let mut quote = None;
        while let Some(c) = source.next_if(|c| quote.is_some() || !c.is_whitespace() && !";|&,)}".contains(*c)) {
            match (c, quote) {
                (_, Some(open)) if c == open && source.next_if_eq(&open).is_none() => quote = None,
                ('\'' | '"', None) => quote = Some(c),
                ('@', None) if let Some(open) = source.next_if(|c| word.is_empty() && "'\"".contains(*c)) => {
                    word = self.here_string(source, open);
                }
                ('@', None) if source.peek().is_some_and(|c| "({".contains(*c)) => {}
                ('`', None | Some('"')) => word.extend(source.next().filter(|c| !matches!(c, '\n' | '\r'))),
                ('$', None | Some('"')) if source.next_if_eq(&'(').is_some() => {
                    word += &self.subexpression(source, piped)
                }
                ('$', None | Some('"')) => word += &self.powershell_variable(source, quote.is_none()),
                ('(', None) => {
                    let value = self.subexpression(source, piped);
                    if listed(KEYWORDS, &word.to_ascii_lowercase()) {
                        break;
                    }
                    self.dotnet_call(&word, &value);
                    word += &value;
                }
                ('{', None) => {
                    // It may as well not run.
                    let before = self.scope.clone();
                    self.block(source, Some('}'), piped);
                    let after = self.scope.clone();
                    let either = self.join(Some(before), Some(after));
                    self.resume(either);
                    break;
                }
                // Cmdlets expand wildcards themselves, quoted or not.
                ('*', _) => word.push(STAR),
                ('\\', _) => word.push('/'),
                ('>', None) if source.next_if_eq(&'&').is_some() => {
                    source.next();
                    word.clear();
                }
                _ => word.push(c),
            }
        }
        if let Some(open) = quote {
            self.refuse(&unclosed(open));
        }
        let text = match word.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => self.tilde() + rest,
            None => word,
        };
        Token { text, is_bare }
    }

    fn here_string(&mut self, source: &mut Source, quote: char) -> String {
        let (mut text, end) = (String::new(), format!("\n{quote}@"));
        for c in source.by_ref() {
            text.push(c);
            if let Some(body) = text.strip_suffix(&end) {
                return body.trim().to_owned();
            }
        }
        self.refuse(&unclosed(quote));
        text
    }

    fn subexpression(&mut self, source: &mut Source, piped: &Stream) -> String {
        let output = self.block(source, Some(')'), piped).text;
        match self.lines(&output) {
            several if several.len() > 1 => self.one_of("(…)", several),
            _ => output.trim_end().to_owned(),
        }
    }

    fn dotnet_call(&mut self, method: &str, arguments: &str) {
        let method = method.to_ascii_lowercase();
        let (access, recursive) = match method.rsplit_once("io.").map_or("", |(_, rest)| rest) {
            "directory]::delete" => (Access::Delete, true),
            "file]::delete" => (Access::Delete, false),
            "file]::readalltext" | "file]::readalllines" | "file]::readallbytes" => (Access::Read, false),
            "file]::writealltext" | "file]::writealllines" | "file]::writeallbytes" => (Access::Write, false),
            _ => return,
        };
        if let Some(path) = self.holes.alternatives(arguments).first() {
            self.touch(path, Touch::new(access, None).recursive(recursive));
        }
    }

    fn powershell_variable(&mut self, source: &mut Source, has_members: bool) -> String {
        let braced = source.next_if_eq(&'{').is_some();
        let name = take_while(source, is_in_name);
        source.next_if(|c| braced && *c == '}');
        let key = variable_key(&name);
        if listed("true false null", &key) {
            return format!("${key}");
        }
        let is_member = has_members && source.peek() == Some(&'.');
        let member = if is_member { take_while(source, |c| c.is_alphanumeric() || *c == '.') } else { String::new() };
        let known = match key.as_str() {
            "home" | "env:home" | "env:userprofile" => self.lookup("HOME"),
            "pwd" => self.lookup("PWD"),
            "psitem" => self.lookup("_"),
            _ => self.lookup(&key),
        };
        match known.map(|values| values.concat()) {
            Some(value)
                if key == "_" || listed(". .fullname .path .pspath", &member.to_ascii_lowercase()) || !is_member =>
            {
                value
            }
            value => self.derived(&format!("${name}{member}"), &value.unwrap_or_default()),
        }
    }
}
