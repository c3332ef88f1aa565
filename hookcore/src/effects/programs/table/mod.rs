//! The tables. To teach the analysis a program, add a row.

mod cmdlets;
mod databases;
mod files;
mod git;
mod interpreters;
mod network;
mod operations;
mod packages;
mod readers;
mod remote;
mod tasks;
mod wrappers;

pub(in crate::effects) use cmdlets::cmdlet;

use super::super::text::listed;
use super::spec::{Program, Role, each};

/// A program that is in no table may read whatever looks like a path.
pub(super) static UNKNOWN: Program = each("", Role::Guess);

static TABLES: [&[Program]; 11] = [
    readers::READERS,
    files::FILES,
    git::GIT,
    interpreters::INTERPRETERS,
    wrappers::WRAPPERS,
    network::NETWORK,
    remote::REMOTE,
    packages::PACKAGES,
    tasks::TASKS,
    databases::DATABASES,
    operations::OPERATIONS,
];

/// Each program, and its other names.
const OTHER_NAMES: [(&str, &str); 13] = [
    ("make", "gmake gnumake"),
    ("node", "nodejs"),
    ("python", "py pypy"),
    ("gradle", "gradlew"),
    ("mvn", "mvnw"),
    ("rm", "grm"),
    ("cp", "gcp"),
    ("mv", "gmv"),
    ("sed", "gsed"),
    ("grep", "ggrep"),
    ("find", "gfind"),
    ("tar", "gtar bsdtar"),
    ("awk", "gawk mawk nawk"),
];

/// The row that has `name`, and the name as the row has it: `python3.12` is found as `python`.
fn lookup(name: &str) -> Option<(&'static Program, &str)> {
    let named = |name| Some((TABLES.iter().copied().flatten().find(|program| program.is_named(name))?, name));
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    named(name).or_else(|| named(Some(unversioned).filter(|short| *short != name)?))
}

pub(super) fn find(name: &str) -> &'static Program {
    lookup(name).map_or(&UNKNOWN, |(program, _)| program)
}

/// The row of a recorded command, which may be a cmdlet under its own name.
pub(super) fn of_command(name: &str) -> &'static Program {
    let as_cmdlet = name.contains('-').then(|| cmdlet(name)).flatten();
    as_cmdlet.map_or_else(|| find(name), |(_, program)| program)
}

pub(super) fn usual_name(name: &str) -> &str {
    let name = lookup(name).map_or(name, |(_, name)| name);
    OTHER_NAMES.iter().find(|(_, others)| listed(others, name)).map_or(name, |(usual, _)| usual)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_row_is_hidden_by_another() {
        let mut seen = std::collections::BTreeSet::new();
        for name in TABLES.iter().copied().flatten().flat_map(|program| program.names.split_whitespace()) {
            assert!(seen.insert(name), "`{name}` is in two rows");
        }
    }
}
