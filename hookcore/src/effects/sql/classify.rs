//! What one statement does to the data. Whatever isn't known to be a read is a write.

use sqlparser::tokenizer::{Token, Whitespace};

use super::super::text::listed;
use super::super::{SqlEffect, Statement};

const READS: &str = "select with values table from show describe desc explain use set begin start commit rollback end \
    pragma exit quit";
/// Words that make a write of a statement that starts as a read.
const INNER_WRITES: &str = "insert update delete merge into global persist password drop";
/// Clients' own commands that run or load something.
const CLIENT_WRITES: &str =
    "\\i \\ir \\include \\include_relative \\gexec \\! \\. .read .import .restore .shell .system";
/// What may follow `DROP` in an `ALTER` without data being lost.
const HARMLESS_DROPS: &str = "constraint default not index key primary foreign check identity expression";
const OBJECTS: &str = "table database schema view materialized index column partition keyspace user role owned type \
    extension sequence function procedure trigger";
/// What is defined here runs later, if ever.
const ROUTINES: &str = "function procedure proc trigger rule policy event";
/// After these, `DELETE` and `UPDATE` name an event or a lock.
const NO_VERB_AFTER: &str = "on for after before of or key do";
const BLOCK_OPENERS: &str = "begin then else loop";
/// What stands between a verb and its target.
const FILLERS: &str = "from into only if not exists or replace ignore low_priority unique temp temporary concurrently";

/// A statement's tokens without the whitespace.
struct Words<'t> {
    tokens: Vec<&'t Token>,
    /// For each token, the index of the next one that isn't within brackets that it opens.
    after: Vec<usize>,
}

pub(super) fn statement(tokens: &[Token]) -> Statement {
    let words = Words::new(tokens);
    let first = words.tokens.iter().position(|token| **token != Token::LParen).unwrap_or(0);
    let only_names = words.is(first, "grant revoke deny show describe desc comment")
        || words.is(first, "explain") && !words.any("analyze analyse")
        || words.is(first, "create") && (1..8).any(|at| words.is(at, ROUTINES));
    let candidates = (0..words.tokens.len()).filter(|_| !only_names);
    let worst = candidates.rev().filter_map(|at| Some((words.loss(at)?, at))).max_by_key(|(effect, _)| *effect);
    let inner_write = || (1..words.tokens.len()).find(|at| words.is(*at, INNER_WRITES) && !words.is(at - 1, "for key"));
    let (effect, verb) = match worst {
        Some(found) => found,
        None if words.keyword(first).is_none() || words.is(first, "source") => (SqlEffect::Unknown, first),
        None if !words.is(first, READS) => (SqlEffect::Write, first),
        None if only_names => (SqlEffect::Read, first),
        None if words.is(first, "pragma") && words.tokens.contains(&&Token::Eq) => (SqlEffect::Write, first),
        None => inner_write().map_or((SqlEffect::Read, first), |at| (SqlEffect::Write, at)),
    };
    let verb = if words.is(first, "alter") || !words.is(verb, "insert update delete merge drop truncate") {
        first
    } else {
        verb
    };
    Statement {
        text: tokens.iter().map(written).collect::<String>().trim_end().to_owned(),
        verb: words.keyword(verb).unwrap_or_default().to_ascii_uppercase(),
        effect,
        target: words.target(verb),
        ..Statement::default()
    }
}

pub(super) fn client_command(line: &str) -> Statement {
    let mut words = line.split_whitespace();
    let verb = words.next().unwrap_or_default();
    let effect = match verb {
        "\\copy" if !words.any(|word| word.eq_ignore_ascii_case("to")) => SqlEffect::Write,
        _ if listed(CLIENT_WRITES, verb) => SqlEffect::Unknown,
        _ => SqlEffect::Read,
    };
    Statement { text: line.to_owned(), verb: verb.to_ascii_uppercase(), effect, ..Statement::default() }
}

/// The strings that are themselves run as SQL.
pub(super) fn strings_run(tokens: &[Token], all: bool) -> Vec<&str> {
    let words = Words::new(tokens);
    let is_run = |at: usize| {
        let before = at.saturating_sub(4)..at;
        all || words.is(0, "do")
            || before.into_iter().any(|at| words.is(at, "execute exec immediate sp_executesql prepare"))
    };
    let strings = words.tokens.iter().enumerate().filter(|(at, _)| is_run(*at));
    strings
        .filter_map(|(_, token)| match token {
            Token::SingleQuotedString(text)
            | Token::NationalStringLiteral(text)
            | Token::EscapedStringLiteral(text) => Some(text.as_str()),
            Token::DollarQuotedString(quoted) => Some(quoted.value.as_str()),
            _ => None,
        })
        .collect()
}

fn written(token: &Token) -> String {
    match token {
        Token::Whitespace(Whitespace::SingleLineComment { .. } | Whitespace::MultiLineComment(_)) => " ".into(),
        // The crate's own `Display` panics on a quote that it doesn't expect.
        Token::Word(word) => match word.quote_style {
            Some('[') => format!("[{}]", word.value),
            Some(quote) => format!("{quote}{}{quote}", word.value),
            None => word.value.clone(),
        },
        other => other.to_string(),
    }
}

impl<'t> Words<'t> {
    fn new(tokens: &'t [Token]) -> Self {
        let tokens: Vec<_> = tokens.iter().filter(|token| !matches!(token, Token::Whitespace(_))).collect();
        let mut after: Vec<_> = (1..=tokens.len()).collect();
        let mut closers = Vec::new();
        for (at, (token, after)) in tokens.iter().zip(&mut after).enumerate().rev() {
            match token {
                Token::RParen => closers.push(at + 1),
                Token::LParen => *after = closers.pop().unwrap_or(tokens.len()),
                _ => {}
            }
        }
        Self { tokens, after }
    }

    fn token(&self, at: usize) -> Option<&'t Token> {
        self.tokens.get(at).copied()
    }

    /// A word that is neither quoted nor part of a dotted name.
    fn keyword(&self, at: usize) -> Option<&'t str> {
        let is_member = self.token(at.wrapping_sub(1)) == Some(&Token::Period);
        match self.token(at)? {
            Token::Word(word) if word.quote_style.is_none() && !is_member => Some(word.value.as_str()),
            _ => None,
        }
        .filter(|word| !word.starts_with('$'))
    }

    fn is(&self, at: usize, words: &str) -> bool {
        self.keyword(at).is_some_and(|word| words.split(' ').any(|known| known.eq_ignore_ascii_case(word)))
    }

    fn any(&self, words: &str) -> bool {
        (0..self.tokens.len()).any(|at| self.is(at, words))
    }

    /// What the verb at `at` loses, wherever it stands: in a block, a `WITH`, or a script without semicolons.
    fn loss(&self, at: usize) -> Option<SqlEffect> {
        if !self.is(at, "drop truncate delete update") {
            return None;
        }
        let (before, next) = (at.wrapping_sub(1), at + 1);
        let leads = at == 0 || self.is(before, BLOCK_OPENERS);
        if self.token(next) == Some(&Token::LParen) || self.is(before, NO_VERB_AFTER) {
            return None;
        }
        if self.is(at, "drop truncate") {
            let drops = match self.is(0, "alter") {
                true => !self.is(next, HARMLESS_DROPS),
                false => leads && !self.is(next, "temporary prepare") || self.is(next, OBJECTS),
            };
            return drops.then_some(SqlEffect::Drop);
        }
        let clause = self.clause(next);
        let has = |words| clause.iter().any(|at| self.is(*at, words));
        let condition = clause.iter().position(|at| self.is(*at, "where")).and_then(|at| clause.get(at + 1..));
        let is_narrowed = has("limit top")
            || condition.map_or_else(
                || has("using join"),
                |it| !self.is_always_true(it) && !self.spares_only_nulls(it, &clause),
            );
        if self.is(at, "delete") {
            (!is_narrowed && (at == 0 || self.is(next, "from"))).then_some(SqlEffect::DeleteAll)
        } else {
            // In an upsert or a `MERGE`, `SET` follows at once.
            (!is_narrowed && has("set") && !self.is(next, "set")).then_some(SqlEffect::UpdateAll)
        }
    }

    /// The indexes from `start` to the end of its statement or brackets, passing over what is within inner ones.
    fn clause(&self, start: usize) -> Vec<usize> {
        let goes_on = |at: &usize| {
            self.token(*at).is_some_and(|token| *token != Token::RParen)
                && !self.is(*at, "select insert update delete returning")
        };
        std::iter::successors(Some(start), |at| self.after.get(*at).copied()).take_while(goes_on).collect()
    }

    /// `WHERE x IS NOT NULL` spares nothing if `x` is the key, or is what the statement overwrites.
    fn spares_only_nulls(&self, condition: &[usize], clause: &[usize]) -> bool {
        let [column, is, not, null] = *condition else { return false };
        let is_set = |at: &usize| self.token(*at) == self.token(column) && self.token(at + 1) == Some(&Token::Eq);
        self.is(is, "is")
            && self.is(not, "not")
            && self.is(null, "null")
            && (self.is(column, "id") || clause.iter().any(is_set))
    }

    /// `true`, `1` or `1 = 1`, alone or as one side of an `OR`.
    fn is_always_true(&self, condition: &[usize]) -> bool {
        condition.split(|at| self.is(*at, "or")).any(|side| match *side {
            [only] => self.is(only, "true") || matches!(self.token(only), Some(Token::Number(n, _)) if n != "0"),
            [left, equals, right] => {
                let is_plain = !matches!(self.token(left), Some(Token::LParen | Token::Placeholder(_)));
                is_plain && self.token(equals) == Some(&Token::Eq) && self.token(left) == self.token(right)
            }
            _ => false,
        })
    }

    fn target(&self, verb: usize) -> Option<String> {
        if !self.is(verb, "insert replace merge update delete drop truncate alter create") {
            return None;
        }
        let mut at = (verb + 1..).find(|at| !self.is(*at, FILLERS))?;
        if self.is(verb, "drop truncate alter create") && self.is(at, OBJECTS) && self.token(at + 1).is_some() {
            at = (at + 1..).find(|at| !self.is(*at, FILLERS) && !self.is(*at, "view"))?;
        }
        let mut name = Vec::new();
        while let Some(Token::Word(word)) = self.token(at) {
            name.push(word.value.as_str());
            if self.token(at + 1) != Some(&Token::Period) {
                break;
            }
            at += 2;
        }
        (!name.is_empty()).then(|| name.join("."))
    }
}
