//! Tells whether anything in the project has changed, by git's view of it or else by walking it.

use std::fmt::Write as _;
use std::time::Duration;

use hookpolicy::files::{self, Entry};
use hookpolicy::process::Job;
use workflow::{digest, within_deadline};

/// Takes no lock that the user's own git could trip over, and runs no monitor that the repository names.
pub(crate) const GIT_STATUS: [&str; 11] = [
    "git",
    "--no-optional-locks",
    "-c",
    "core.fsmonitor=false",
    "status",
    "--porcelain=v2",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=all",
    "-z",
];
/// Past this many entries a walk is abandoned, and the checks always run.
const MAX_WALKED: usize = 20_000;
const GENERATED: [&str; 5] = [".git", "node_modules", "target", "__pycache__", ".venv"];

pub(crate) struct Snapshot {
    /// The commit, and each tracked file that differs from it.
    pub(crate) tracked: u64,
    pub(crate) untracked: u64,
}

impl Snapshot {
    /// None when it can't be told.
    pub(crate) fn take(project: &str) -> Option<Self> {
        Self::take_within(project, Duration::from_secs(30))
    }

    pub(crate) fn take_within(project: &str, patience: Duration) -> Option<Self> {
        let (mut tracked, mut untracked) = (String::new(), String::new());
        let status = Job::new(GIT_STATUS).timeout(within_deadline(patience)).run();
        match status {
            Ok(status) if status.truncated => return None,
            Ok(status) if status.success() => {
                for record in status.stdout.split('\0') {
                    let (listing, fields_before_path) = match record.split_once(' ') {
                        Some(("1", _)) => (&mut tracked, 8),
                        Some(("u", _)) => (&mut tracked, 10),
                        Some(("?", _)) => (&mut untracked, 1),
                        _ => {
                            tracked.push_str(record);
                            continue;
                        }
                    };
                    let path = format!("{project}/{}", record.splitn(fields_before_path + 1, ' ').last()?);
                    listing.push_str(record);
                    // The name was not UTF-8, so the file can't be looked at.
                    if path.contains(char::REPLACEMENT_CHARACTER) {
                        return None;
                    }
                    match files::stat(&path) {
                        // A submodule, or a repository inside this one.
                        Ok(Some(entry)) if entry.is_dir => walk(&path, listing)?,
                        Ok(Some(entry)) => note(&path, &entry, listing),
                        Ok(None) | Err(_) => {}
                    }
                }
            }
            Err(error) if error.kind == hookpolicy::ErrorKind::TimedOut => return None,
            _ => walk(project, &mut untracked)?,
        }
        Some(Self { tracked: digest(&tracked), untracked: digest(&untracked) })
    }
}

fn note(path: &str, entry: &Entry, listing: &mut String) {
    writeln!(listing, "{path} {} {}", entry.size, entry.modified_ms).ok();
}

fn walk(top: &str, listing: &mut String) -> Option<()> {
    let (mut folders, mut walked) = (vec![top.to_owned()], 0);
    while let Some(folder) = folders.pop() {
        let entries = files::list_dir(&folder).ok()?;
        walked += entries.len();
        if walked > MAX_WALKED {
            return None;
        }
        for entry in entries {
            let path = format!("{folder}/{}", entry.name);
            match entry.is_dir {
                true if GENERATED.contains(&entry.name.as_str()) => {}
                true => folders.push(path),
                false => note(&path, &entry, listing),
            }
        }
    }
    Some(())
}
