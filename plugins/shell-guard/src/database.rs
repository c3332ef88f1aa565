//! Statements that drop, empty or overwrite data, whichever client or tool sends them.

use hookpolicy::{Event, SqlEffect, Statement};

use crate::finding::Finding;
use crate::rules::*;

pub(crate) fn judge(statement: &Statement, event: &Event) -> Option<Finding> {
    let guard = match statement.effect() {
        SqlEffect::Drop => &DATABASE_DROP,
        SqlEffect::DeleteAll => &DATABASE_DELETE_ALL,
        SqlEffect::UpdateAll => &DATABASE_UPDATE_ALL,
        SqlEffect::Unreadable if statement.reached_by().is_empty() => &UNREADABLE,
        _ => return None,
    };
    let finding = match statement.command() {
        Some(client) if client.args().iter().any(|word| word == ":memory:") => return None,
        Some(client) => Finding::of_command(guard, &client),
        None => Finding::new(guard, event.tool().unwrap_or_default(), None),
    };
    Some(Finding { way: statement.reached_by(), ..finding })
}
