//! What a call would send to a database, as the host read it.

use crate::{Command, host};

/// What a [`Statement`] does to the data.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SqlEffect {
    /// Nothing, though a function that it calls may.
    Read,
    /// Any change that is not named below.
    Write,
    /// It changes every row of a table.
    UpdateAll,
    /// It deletes every row of a table.
    DeleteAll,
    /// It drops or truncates a database or something in it.
    Drop,
    /// It only exists at run time, or is in a script that wasn't read.
    #[default]
    Unknown,
    /// It can't be parsed, or is past a limit.
    Unreadable,
}

/// One statement that would be sent to a database. Redis commands and MongoDB scripts are among them.
pub struct Statement(host::Statement);

impl Statement {
    pub(crate) fn new(handle: host::Statement) -> Self {
        Self(handle)
    }

    /// Without its comments and its closing `;`.
    pub fn text(&self) -> String {
        self.0.text()
    }

    /// Its main keyword in capitals: `DELETE` for `with old as (…) delete …`.
    pub fn verb(&self) -> String {
        self.0.verb()
    }

    /// The most that it does to the data.
    pub fn effect(&self) -> SqlEffect {
        match self.0.effect().as_str() {
            "read" => SqlEffect::Read,
            "write" => SqlEffect::Write,
            "update-all" => SqlEffect::UpdateAll,
            "delete-all" => SqlEffect::DeleteAll,
            "drop" => SqlEffect::Drop,
            "unreadable" => SqlEffect::Unreadable,
            _ => SqlEffect::Unknown,
        }
    }

    /// The table or other object that it changes, where it names one.
    pub fn target(&self) -> Option<String> {
        self.0.target()
    }

    /// The command that sends it; none for a tool.
    pub fn command(&self) -> Option<Command> {
        self.0.command().map(Command::new)
    }

    /// The scripts and files that lead to it, outermost first. Empty for what was typed.
    pub fn reached_by(&self) -> Vec<String> {
        self.0.reached_by()
    }
}
