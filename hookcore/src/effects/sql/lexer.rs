//! Cuts a script into statements and the client's own commands.

use sqlparser::dialect::{MsSqlDialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer, Whitespace};

use super::{Dialect, Reader};

pub(super) enum Part<'t> {
    /// Never empty, and starts with no whitespace.
    Statement(Vec<Token>),
    /// Such as `\c shop` or `.mode csv`.
    ClientCommand(String),
    Unreadable(&'t str),
}

pub(super) fn parts<'t>(text: &'t str, dialect: Dialect, reader: &mut Reader) -> Vec<Part<'t>> {
    let mut parts = Vec::new();
    let (mut start, mut end) = (0, 0);
    // A client's command is no SQL and may hold a lone quote, so it is cut out first, unless it is within a string.
    for line in text.split_inclusive('\n') {
        let pending = text.get(start..end).unwrap_or_default();
        end += line.len();
        if !looks_like_client_command(line.trim_start()) {
            continue;
        }
        if !reader.pay(pending.len() + line.len()) {
            break;
        }
        let (tokens, is_whole) = tokens(pending, dialect);
        let mut last = tokens.iter().rev().filter(|token| !matches!(token, Token::Whitespace(_)));
        let is_mid_statement = last.next().is_some_and(|last| *last != Token::SemiColon);
        let is_data = matches!(last.next(), Some(Token::CopyData { terminated: false, .. }));
        if is_whole && !is_data && !(is_mid_statement && line.trim_start().starts_with('.')) {
            split(tokens, &mut parts);
            // In psql, `\\` goes back to SQL.
            let (command, after) = line.split_once("\\\\").unwrap_or((line, ""));
            parts.push(Part::ClientCommand(command.trim().to_owned()));
            start = end - after.len();
        }
    }
    let rest = text.get(start..).unwrap_or_default();
    let (tokens, is_whole) = if reader.pay(rest.len()) { tokens(rest, dialect) } else { (Vec::new(), false) };
    split(tokens, &mut parts);
    parts.extend((!is_whole).then_some(Part::Unreadable(rest)));
    parts
}

fn looks_like_client_command(line: &str) -> bool {
    matches!(line.as_bytes(), [b'\\' | b'.', b'a'..=b'z', ..] | [b'\\', b'!' | b'?', ..] | [b'\\', b'.', b' ', ..])
}

/// As many as can be read, and whether that is all.
fn tokens(text: &str, dialect: Dialect) -> (Vec<Token>, bool) {
    let dialect: &dyn sqlparser::dialect::Dialect = match dialect {
        Dialect::MySql => &MySqlDialect {},
        Dialect::Sqlite => &SQLiteDialect {},
        Dialect::SqlServer => &MsSqlDialect {},
        _ => &PostgreSqlDialect {},
    };
    let mut tokens: Vec<TokenWithSpan> = Vec::new();
    let read = Tokenizer::new(dialect, text).with_unescape(false).tokenize_with_location_into_buf(&mut tokens);
    (tokens.into_iter().map(|token| token.token).collect(), read.is_ok())
}

fn split(tokens: Vec<Token>, parts: &mut Vec<Part>) {
    let mut statement = Vec::new();
    let mut tokens = tokens.into_iter().peekable();
    let mut starts_line = true;
    while let Some(token) = tokens.next() {
        let ends = match &token {
            Token::SemiColon => true,
            // `\g` and its kin send what has been typed.
            Token::Backslash => {
                tokens.next_if(|next| matches!(next, Token::Word(_)));
                true
            }
            Token::Word(word) => starts_line && word.quote_style.is_none() && word.value.eq_ignore_ascii_case("go"),
            _ => false,
        };
        let is_space = matches!(token, Token::Whitespace(_));
        starts_line = token == Token::Whitespace(Whitespace::Newline) || starts_line && is_space;
        if ends {
            parts.extend((!statement.is_empty()).then(|| Part::Statement(std::mem::take(&mut statement))));
        } else if !(is_space && statement.is_empty() || matches!(token, Token::CopyData { .. })) {
            statement.push(token);
        }
    }
    parts.extend((!statement.is_empty()).then_some(Part::Statement(statement)));
}
