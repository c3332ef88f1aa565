//! Splits what a database is sent into statements, and says what each does to the data.
//!
//! `sqlparser` does the lexing, where dialects differ on what is a string or a comment. Its parser isn't used: it
//! backtracks without a bound on its work, and rejects much that databases accept.

mod classify;
mod lexer;
mod nosql;

use self::lexer::Part;
use super::analysis::Analysis;
use super::limits::STEP;
use super::text::{self, listed};
use super::{SqlEffect, Statement, programs};

/// For a whole call. What is past either is one unreadable statement.
const MAX_BYTES: usize = 2 << 20;
const MAX_STATEMENTS: usize = 20_000;
/// Strings that are run, within strings that are run.
const MAX_NESTING: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    /// Read both as PostgreSQL and as MySQL, which disagree on where a string ends.
    Any,
    Postgres,
    MySql,
    Sqlite,
    SqlServer,
    Mongo,
    Redis,
}

/// Keeps count of what one call has had read.
#[derive(Default)]
pub(super) struct Reader {
    bytes: usize,
    statements: usize,
    was_too_deep: bool,
}

impl Analysis<'_> {
    /// Adds the statements of `sql`, which `command` or else the tool itself sends.
    pub fn sql(&mut self, sql: &str, command: Option<usize>) {
        if text::is_opaque(sql) {
            return self.unseen_sql(sql, command);
        }
        let sender = command.and_then(|command| self.effects.commands.get(command));
        let dialect = sender.and_then(programs::dialect_of).unwrap_or(Dialect::Any);
        let sql = self.word(sql).text;
        for statement in self.sql_reader.read(&sql, dialect) {
            self.add_statement(statement, command);
        }
    }

    /// Notes that something is sent which can't be seen, such as the script at `written`.
    pub fn unseen_sql(&mut self, written: &str, command: Option<usize>) {
        let statement = unseen(self.word(written).text.trim());
        self.add_statement(statement, command);
    }

    fn add_statement(&mut self, statement: Statement, command: Option<usize>) {
        if self.spend(STEP) {
            let reached_by = self.steps();
            self.effects.sql.push(Statement { command, reached_by, ..statement });
        }
    }
}

pub(super) fn unseen(written: &str) -> Statement {
    Statement { text: written.to_owned(), effect: SqlEffect::Unknown, ..Statement::default() }
}

fn unreadable(sql: &str) -> Statement {
    Statement { text: text::abridge(sql.trim()), effect: SqlEffect::Unreadable, ..Statement::default() }
}

/// For text that may not be SQL at all.
pub(super) fn starts_as_a_statement(text: &str) -> bool {
    const VERBS: &str = "select with insert update delete merge replace drop truncate alter create grant revoke begin \
        start use set do if exec execute call copy -- /*";
    let first = text.trim_start().split_once(|c: char| c.is_whitespace() || c == ';');
    first.is_some_and(|(verb, _)| listed(VERBS, &verb.to_ascii_lowercase()))
}

impl Reader {
    pub fn read(&mut self, text: &str, dialect: Dialect) -> Vec<Statement> {
        let text = text.trim_start_matches('\u{FEFF}');
        let mut statements = match dialect {
            Dialect::Any => self.either_way(text),
            Dialect::Mongo | Dialect::Redis if !self.pay(text.len()) => vec![unreadable(text)],
            Dialect::Mongo => nosql::mongo(text).into_iter().collect(),
            Dialect::Redis => text.lines().filter_map(nosql::redis).collect(),
            _ => self.statements(text, dialect, 0),
        };
        let room = MAX_STATEMENTS.saturating_sub(self.statements);
        if statements.len() > room {
            // The worst of the rest stands for them all.
            let worst = statements.drain(room..).max_by_key(|statement| statement.effect);
            statements.extend(worst);
        }
        self.statements += statements.len();
        statements
    }

    pub fn is_spent(&self) -> bool {
        self.bytes > MAX_BYTES
    }

    fn pay(&mut self, bytes: usize) -> bool {
        self.bytes = self.bytes.saturating_add(bytes);
        !self.is_spent()
    }

    /// The reading that can be parsed, or the more alarming one if both can.
    fn either_way(&mut self, text: &str) -> Vec<Statement> {
        let rank = |statements: &Vec<Statement>| {
            let effects = || statements.iter().map(|statement| statement.effect);
            let worst = effects().filter(|effect| *effect != SqlEffect::Unreadable).max();
            let is_readable = effects().all(|effect| effect != SqlEffect::Unreadable);
            (worst.filter(|worst| *worst == SqlEffect::Drop), is_readable, worst)
        };
        let [mysql, postgres] = [Dialect::MySql, Dialect::Postgres].map(|dialect| self.statements(text, dialect, 0));
        if rank(&mysql) > rank(&postgres) { mysql } else { postgres }
    }

    fn statements(&mut self, text: &str, dialect: Dialect, nesting: usize) -> Vec<Statement> {
        // With `\gexec` the strings that a query selects are run.
        let runs_all_strings = text.contains("\\gexec");
        let mut statements = Vec::new();
        for part in lexer::parts(text, dialect, self) {
            match part {
                Part::Unreadable(text) => statements.push(unreadable(text)),
                Part::ClientCommand(line) => statements.push(classify::client_command(&line)),
                Part::Statement(tokens) => {
                    let mut statement = classify::statement(&tokens);
                    for code in classify::strings_run(&tokens, runs_all_strings) {
                        self.was_too_deep |= nesting >= MAX_NESTING;
                        let inner = match nesting < MAX_NESTING {
                            true => self.statements(code, dialect, nesting + 1),
                            false => vec![unreadable(code)],
                        };
                        // A string is often a fragment, so that it can't be parsed says little.
                        let is_cut_short = self.was_too_deep || self.is_spent();
                        let inner = inner.into_iter().filter(|it| it.effect != SqlEffect::Unreadable || is_cut_short);
                        let worst = inner.max_by_key(|inner| inner.effect);
                        if let Some(worst) = worst.filter(|worst| worst.effect > statement.effect) {
                            (statement.effect, statement.target) = (worst.effect, worst.target);
                        }
                    }
                    statements.push(statement);
                }
            }
        }
        statements
    }
}
