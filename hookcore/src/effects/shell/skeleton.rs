//! Splits one level of a script into words, and the skeleton that holds them together.

use std::fmt::Write;

use super::super::limits::{MAX_COMMANDS, MAX_DEPTH, Refusal};
use super::grammar::{self, Skeleton};
use super::syntax::{Part, RawWord, Statement, bare, is_assignment};
use super::words::{Context, Reader, unclosed};

/// Longest first.
const REDIRECTIONS: [&str; 12] = ["<<<", "<<-", "&>>", "<<", ">>", "<&", ">&", "<>", ">|", "&>", "<", ">"];
const SEPARATORS: [&str; 9] = [";;&", ";;", ";&", "&&", "||", "|&", ";", "&", "|"];

/// What the next word is to the grammar.
#[derive(Clone, Copy, Default, PartialEq)]
enum Position {
    /// Where a reserved word is one.
    #[default]
    Start,
    Argument,
    LoopVariable,
    AfterLoopVariable,
    FunctionName,
    CaseSubject,
    AfterCaseSubject,
    /// Where `esac` may stand in place of a pattern.
    FirstPattern,
    Pattern,
}

struct Heredoc {
    delimiter: String,
    quoted: bool,
    strip_tabs: bool,
    word: usize,
}

#[derive(Default)]
struct Level {
    skeleton: Skeleton,
    position: Position,
    parentheses: usize,
    heredocs: Vec<Heredoc>,
}

impl Level {
    fn token(&mut self, token: &str) {
        self.skeleton.text.extend([token, " "]);
    }

    fn word(&mut self, word: RawWord, may_assign: bool) {
        let equals = if may_assign && is_assignment(&word) { "=" } else { "" };
        let _ = write!(self.skeleton.text, "w{}{equals} ", self.skeleton.words.len());
        self.skeleton.words.push(word);
    }

    fn command(&mut self, name: &str) {
        self.word(vec![Part::Bare(name.to_owned())], false);
        self.position = Position::Start;
    }

    fn in_pattern(&self) -> bool {
        matches!(self.position, Position::FirstPattern | Position::Pattern)
    }
}

/// Parses a whole script, `depth` levels down already. Also returns how many tokens that took.
pub(super) fn parse(source: &str, depth: usize) -> (Result<Statement, Refusal>, usize) {
    let mut reader = Reader { rest: source.trim_start_matches('\u{FEFF}'), depth, tokens: 0 };
    (reader.script(false), reader.tokens)
}

impl Reader<'_> {
    /// Reads to the end of the text, or if `nested` to the `)` that closes a substitution.
    pub fn script(&mut self, nested: bool) -> Result<Statement, Refusal> {
        let mut level = Level::default();
        loop {
            self.skip_blanks();
            self.count_token()?;
            if self.rest.is_empty() && nested {
                return Err(unclosed("a substitution"));
            }
            if self.rest.is_empty() || nested && level.parentheses == 0 && !level.in_pattern() && self.eat(")") {
                return grammar::parse(level.skeleton, self.depth);
            }
            if !self.redirection(&mut level)? && !self.operator(&mut level, nested)? {
                self.next_word(&mut level)?;
            }
            if level.skeleton.separators > 2 * MAX_COMMANDS {
                return Err(Refusal::TooMany(MAX_COMMANDS, "commands"));
            }
        }
    }

    fn operator(&mut self, level: &mut Level, nested: bool) -> Result<bool, Refusal> {
        if !self.rest.starts_with(['\n', '(', ')', ';', '&', '|']) {
            return Ok(false);
        }
        if self.eat("\n") {
            level.skeleton.separators += usize::from(!level.skeleton.text.ends_with("\n "));
            level.token("\n");
            if level.position == Position::Argument {
                level.position = Position::Start;
            }
            for heredoc in std::mem::take(&mut level.heredocs) {
                let body = self.heredoc_body(&heredoc, nested)?;
                level
                    .skeleton
                    .words
                    .get_mut(heredoc.word)
                    .into_iter()
                    .zip([body])
                    .for_each(|(word, body)| *word = body);
            }
        } else if self.rest.starts_with('(') {
            self.open_parenthesis(level)?;
        } else if self.eat(")") {
            level.parentheses = level.parentheses.saturating_sub(usize::from(!level.in_pattern()));
            level.token(")");
            level.position = Position::Start;
        } else if let Some(separator) = SEPARATORS.into_iter().find(|separator| self.eat(separator)) {
            level.skeleton.separators += 1;
            level.token(if separator == "|&" { "|" } else { separator });
            level.position = match separator {
                ";;&" | ";;" | ";&" => Position::FirstPattern,
                "|" if level.in_pattern() => Position::Pattern,
                _ => Position::Start,
            };
        }
        Ok(true)
    }

    fn open_parenthesis(&mut self, level: &mut Level) -> Result<(), Refusal> {
        if matches!(level.position, Position::Start | Position::LoopVariable)
            && let Some(arithmetic) = self.arithmetic()?
        {
            let is_loop = level.position == Position::LoopVariable;
            level.command(if is_loop { "_" } else { "let" });
            level.token(if is_loop { "in" } else { "" });
            level.word(vec![arithmetic], false);
            self.end_test(level);
            return Ok(());
        }
        self.take(1);
        if level.in_pattern() {
            level.position = Position::Pattern;
            return Ok(());
        }
        level.parentheses += 1;
        level.skeleton.compounds += 1;
        level.token("(");
        level.position = Position::Start;
        if level.parentheses + self.depth > MAX_DEPTH { Err(Refusal::TooDeep) } else { Ok(()) }
    }

    /// `[[ … ]]` and `(( … ))` are given as simple commands, which need a `;` before a reserved word.
    fn end_test(&mut self, level: &mut Level) {
        self.skip_blanks();
        if self.rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '{' || c == '}') {
            level.token(";");
        }
    }

    fn redirection(&mut self, level: &mut Level) -> Result<bool, Refusal> {
        let start = self.rest;
        let descriptor = self.take_until(|byte| !byte.is_ascii_digit());
        let may_be = self.rest.starts_with(['<', '>']) || descriptor.is_empty() && self.rest.starts_with("&>");
        let is_process = self.rest.starts_with("<(") || self.rest.starts_with(">(");
        let operators = if may_be && !is_process && descriptor.len() < 8 { REDIRECTIONS.as_slice() } else { &[] };
        let Some(&operator) = operators.iter().find(|operator| self.eat(operator)) else {
            self.rest = start;
            return Ok(false);
        };
        self.skip_blanks();
        let target_start = self.rest;
        let mut target = self.word(Context::Word)?;
        let written = self.since(target_start);
        if written.is_empty() {
            return Err(Refusal::Syntax(format!("`{operator}` has no target")));
        }
        let is_heredoc = matches!(operator, "<<" | "<<-");
        if is_heredoc {
            level.heredocs.push(Heredoc {
                delimiter: delimiter(&std::mem::take(&mut target)).unwrap_or_else(|| written.replace(['"', '\''], "")),
                quoted: written.contains(['\'', '"', '\\']),
                strip_tabs: operator == "<<-",
                word: level.skeleton.words.len(),
            });
        } else if operator == "<<<" {
            target.push(Part::Quoted("\n".to_owned()));
        }
        level.skeleton.text.push_str(descriptor);
        level.token(if is_heredoc { "<<<" } else { operator });
        level.word(target, false);
        level.position = Position::Argument;
        Ok(true)
    }

    fn heredoc_body(&mut self, heredoc: &Heredoc, nested: bool) -> Result<RawWord, Refusal> {
        let mut body = String::new();
        let mut continued = false;
        while !self.rest.is_empty() {
            while heredoc.strip_tabs && self.eat("\t") {}
            let start = self.rest;
            let line = self.take(memchr::memchr(b'\n', start.as_bytes()).map_or(start.len(), |end| end + 1));
            match line.strip_prefix(&heredoc.delimiter).filter(|_| !continued) {
                Some("" | "\n") => break,
                Some(after) if nested && after.starts_with(')') => {
                    self.rest = start;
                    self.eat(&heredoc.delimiter);
                    break;
                }
                _ => body.push_str(line),
            }
            let backslashes = line.trim_end_matches('\n').bytes().rev().take_while(|byte| *byte == b'\\');
            continued = !heredoc.quoted && backslashes.count() % 2 == 1;
        }
        if heredoc.quoted {
            Ok(vec![Part::Quoted(body)])
        } else {
            self.within(&body, |body| body.word(Context::Heredoc))
        }
    }

    fn next_word(&mut self, level: &mut Level) -> Result<(), Refusal> {
        // `!(` here opens a subshell rather than a glob.
        let word = match level.position {
            Position::Start if self.rest.starts_with("!(") => vec![Part::Bare(self.take(1).to_owned())],
            Position::FirstPattern | Position::Pattern => self.pattern()?,
            _ => self.word(Context::Word)?,
        };
        let text = bare(&word).unwrap_or_default();
        let (reserved, next) = match (level.position, text) {
            (Position::Start, "!") => (true, Position::Start),
            // Like a stage of a pipeline, it runs in a subshell.
            (Position::Start, "coproc") => {
                level.command(":");
                level.token("|");
                return Ok(());
            }
            (Position::Start, "time") if self.is_time_keyword() => return Ok(()),
            (Position::Start, "[[") => return self.test(level),
            (Position::Start, "for" | "select") => (true, Position::LoopVariable),
            (Position::Start, "case") => (true, Position::CaseSubject),
            (Position::Start, "function") => (true, Position::FunctionName),
            (Position::Start, "if" | "then" | "elif" | "else" | "fi" | "while" | "until" | "done" | "{" | "}")
            | (Position::Start | Position::FirstPattern, "esac")
            | (Position::Start | Position::AfterLoopVariable, "do") => (true, Position::Start),
            (Position::AfterLoopVariable, "in") => (true, Position::Argument),
            (Position::AfterCaseSubject, "in") => (true, Position::FirstPattern),
            (Position::LoopVariable, _) => (false, Position::AfterLoopVariable),
            (Position::CaseSubject, _) => (false, Position::AfterCaseSubject),
            (Position::FunctionName, _) => (false, Position::Start),
            (Position::FirstPattern | Position::Pattern, _) => (false, Position::Pattern),
            _ => (false, Position::Argument),
        };
        if reserved {
            level.skeleton.compounds +=
                usize::from(!matches!(text, "then" | "fi" | "do" | "done" | "in" | "esac" | "}"));
            level.token(text);
        } else {
            level.word(word, next == Position::Argument);
        }
        level.position = next;
        Ok(())
    }

    /// An extended glob is only restated roughly, so whether it matches is unknown.
    fn pattern(&mut self) -> Result<RawWord, Refusal> {
        let start = self.rest;
        let mut word = self.word(Context::Word)?;
        if ["!(", "*(", "@(", "+(", "?("].iter().any(|opener| self.since(start).contains(opener)) {
            word.push(Part::Opaque { inner: Vec::new(), written: String::new() });
        }
        Ok(word)
    }

    /// With an option other than `-p` it is the program of that name.
    fn is_time_keyword(&mut self) -> bool {
        self.skip_blanks();
        self.eat("-p ") || !self.rest.starts_with('-')
    }

    /// Inside `[[ … ]]` operators compare; none of them redirects or starts a command.
    fn test(&mut self, level: &mut Level) -> Result<(), Refusal> {
        level.command("[[");
        loop {
            self.skip_blanks();
            self.count_token()?;
            let word = self.pattern()?;
            if bare(&word) == Some("]]") {
                self.end_test(level);
                return Ok(());
            }
            if !word.is_empty() {
                level.word(word, false);
                continue;
            }
            match self.take(if self.rest.starts_with("&&") || self.rest.starts_with("||") { 2 } else { 1 }) {
                "" => return Err(unclosed("`[[`")),
                "\n" => {}
                operator => level.word(vec![Part::Bare(operator.to_owned())], false),
            }
        }
    }
}

fn delimiter(word: &[Part]) -> Option<String> {
    let text = |part: &Part| match part {
        Part::Bare(text) | Part::Quoted(text) => Some(text.clone()),
        _ => None,
    };
    word.iter().map(text).collect()
}
