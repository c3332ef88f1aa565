//! Finds what a database's client would send, in its arguments and its input.

use std::collections::BTreeSet;

use super::super::analysis::{Analysis, Stream};
use super::super::sql::{self, Dialect};
use super::super::text::{self, listed};
use super::super::{Command, SqlEffect, Statement};
use super::arguments::Call;
use super::spec::{Rest, Role};
use super::table;

/// Programs that are a client with one of these among their operands.
const CLIENT_SUBCOMMANDS: [(&str, &str); 5] = [
    ("wrangler prisma turso supabase pscale snow", "execute shell query sql"),
    ("heroku fly flyctl railway gcloud", "pg:psql psql connect execute-sql ddl"),
    ("aws", "execute-statement batch-execute-statement start-query-execution"),
    ("python django-admin manage.py", "dbshell"),
    ("rails php", "db dbconsole"),
];

/// What a recorded command speaks, if it is a client.
pub(in crate::effects) fn dialect_of(command: &Command) -> Option<Dialect> {
    table::find(&command.program.text).dialect
}

impl Analysis<'_> {
    /// Reads the scripts that a client is given. The one that became its input, if any, is read with its words.
    pub(super) fn client_scripts(&mut self, name: &str, call: &Call, command: usize, input: &Stream) {
        let is_client = |(programs, words): &(&str, &str)| {
            listed(programs, name) && call.arguments.iter().any(|word| listed(words, word))
        };
        if call.program.dialect.is_none() && !CLIENT_SUBCOMMANDS.iter().any(is_client) {
            return;
        }
        let last = call.value(Role::Input);
        for path in call.all(Role::Input) {
            match self.content(path, input) {
                Some(_) if last == Some(path) => {}
                Some(script) => self.sql(&script, Some(command)),
                None if self.follow_sql(command, path) => {}
                None => self.unseen_sql(path, Some(command)),
            }
        }
        let known: BTreeSet<_> = call.all(Role::Input).chain(call.all(Role::Write)).collect();
        for argument in call.arguments {
            let value =
                argument.split_once('=').filter(|(name, _)| name.starts_with('-')).map_or(&**argument, |it| it.1);
            self.follow_sql_in(command, value);
            if value.ends_with(".sql") && !known.contains(value) {
                self.follow_sql(command, value);
            }
        }
        if !self.follow_sql_in(command, &input.text) && text::is_opaque(&input.text) && call.program.dialect.is_some() {
            self.unseen_sql(&input.text, Some(command));
        }
    }
}

/// The statements in a command's arguments and its known input.
pub(super) fn statements(call: &Call, command: &Command, reader: &mut sql::Reader) -> Vec<Statement> {
    let parsed = &command.parsed;
    let is_client = |(programs, words): &(&str, &str)| {
        listed(programs, &parsed.usual_name) && command.args.iter().any(|word| listed(words, &word.text))
    };
    let by_subcommand = || CLIENT_SUBCOMMANDS.iter().any(is_client).then_some(Dialect::Any);
    let Some(dialect) = call.program.dialect.or_else(by_subcommand) else { return Vec::new() };

    let declared: BTreeSet<_> = call.all(Role::Sql).collect();
    let mut given: Vec<_> = call.all(Role::Sql).map(str::to_owned).chain(command.stdin.clone()).collect();
    let mut found = Vec::new();
    match (call.rest(), dialect) {
        (_, Dialect::Redis) => given.push(call.operands.join(" ").replace('\n', " ")),
        (_, Dialect::Mongo) => {
            found.extend(call.operands.iter().filter(|path| path.ends_with(".js")).map(|path| sql::unseen(path)));
        }
        (Rest::Each(Role::Sql), _) => given.extend(call.operands.iter().map(|operand| (*operand).to_owned())),
        // Any other argument counts if it reads as SQL, so that no row has to list every way of passing some.
        _ => {
            let values = parsed.options.iter().filter_map(|option| option.value.as_ref());
            for word in values.chain(parsed.operands.iter().map(|operand| &operand.word)) {
                if sql::starts_as_a_statement(&word.text) && !declared.contains(word.text.as_str()) {
                    given.push(word.text.clone());
                }
            }
        }
    }
    let has_holes = command.args.iter().any(|word| !word.is_literal());
    for text in given {
        let mut statements = reader.read(&text, dialect);
        // A hole is written as it was spelled, which need not be SQL.
        if (has_holes || text.contains("$(") || text.contains("${")) && !reader.is_spent() {
            let unreadable = statements.iter_mut().filter(|statement| statement.effect == SqlEffect::Unreadable);
            unreadable.for_each(|statement| statement.effect = SqlEffect::Unknown);
        }
        found.extend(statements);
    }
    found
}
