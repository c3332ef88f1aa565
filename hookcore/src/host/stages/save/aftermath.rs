//! Once a call has run, finds out whether it did destroy saved work.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::effects::{Access, Effects, Workspace};
use crate::protocol::Event;
use crate::store::files::read_limited;
use crate::store::snapshots::{Content, Difference, Entry, Snapshot, Snapshots};
use crate::work::{Status, Work};

/// A larger file is judged by its size alone.
const MAX_COMPARED_BYTES: u64 = 4 << 20;

/// Left before a call, for after it.
#[derive(Serialize, Deserialize)]
pub(super) struct Note {
    snapshot: Snapshot,
    /// These are meant to vanish.
    moved: Vec<String>,
    /// If it commits, a file that has become clean was not reverted.
    commits: bool,
}

pub(super) struct Loss {
    /// Holds all that the call changed, and no more.
    pub snapshot: Snapshot,
    pub paths: Vec<PathBuf>,
}

/// The same before and after a call. Some agents give calls no id.
pub(super) fn key(event: &Event) -> String {
    format!("{} {}", event.session_id(), event.tool_use_id().or(event.tool_name()).unwrap_or_default())
}

impl Note {
    /// None for a call whose changes are no news: an edit, or a stash that git keeps.
    pub fn of(snapshot: Snapshot, event: &Event, effects: &Effects, moved: &[PathBuf]) -> Option<Self> {
        let runs_git = |subcommands: &[&str]| {
            let git = effects.commands.iter().filter(|command| command.program.text == "git");
            git.filter_map(|git| git.parsed.subcommand.first()).any(|verb| subcommands.contains(&verb.as_str()))
        };
        let deletes = effects.files.iter().any(|file| file.access == Access::Delete && !file.quiet);
        let edits = effects.commands.is_empty() && effects.incomplete.is_none() && event.tool_name() != Some("Write");
        let stashes = runs_git(&["stash"]) && !runs_git(&["reset", "checkout", "restore", "clean"]);
        let moved = moved.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        (deletes || !(edits || stashes)).then(|| Self { snapshot, moved, commits: runs_git(&["commit"]) })
    }

    pub fn follow_up(self, store: &Snapshots, workspace: &Workspace, deadline: Instant) -> Option<Loss> {
        let moved: HashSet<_> = self.moved.iter().map(Path::new).collect();
        let work = Work::until(deadline);
        let is_reverted = |path: &Path| !self.commits && work.status(path) == Ok(Status::Clean);
        let (mut changed, mut paths) = (Vec::new(), Vec::new());
        for entry in store.entries_of(&self.snapshot).ok()? {
            if entry.content == Content::Folder || entry.path.ancestors().any(|path| moved.contains(path)) {
                continue;
            }
            let is_late = Instant::now() >= deadline;
            if is_late && entry.path.symlink_metadata().is_ok() {
                changed.push(entry);
                continue;
            }
            let Some(difference) = store.difference(&entry, &entry.path) else { continue };
            let is_lost = match difference {
                _ if matches!(entry.content, Content::Git { .. }) => false,
                _ if super::targets::is_temporary(&entry.path, workspace) => false,
                Difference::Mode => false,
                Difference::Content => is_mostly_gone(store, &entry) || is_reverted(&entry.path),
                Difference::Missing | Difference::Blocked(_) => true,
            };
            paths.extend(is_lost.then(|| entry.path.0.clone()));
            changed.push(entry);
        }
        if paths.is_empty() {
            return None;
        }
        let snapshot = store.single_out(&self.snapshot, &changed, deadline).unwrap_or(self.snapshot);
        Some(Loss { snapshot, paths })
    }
}

/// Tells overwriting from editing, formatting and appending: fewer than half of its lines are left, or of the words
/// of its only line.
fn is_mostly_gone(store: &Snapshots, entry: &Entry) -> bool {
    let Ok(found) = entry.path.symlink_metadata() else { return true };
    if matches!(entry.content, Content::Link(_)) || !found.is_file() {
        return found.is_symlink() != matches!(entry.content, Content::Link(_));
    }
    if entry.size.max(found.len()) > MAX_COMPARED_BYTES {
        return found.len() < entry.size / 2;
    }
    let (Ok(old), Ok(new)) = (store.bytes_of(entry), read_limited(&entry.path, MAX_COMPARED_BYTES)) else {
        return true;
    };
    let separator = if parts(&old, b'\n').len() > 1 { b'\n' } else { b' ' };
    let (old, new) = (parts(&old, separator), parts(&new, separator));
    old.intersection(&new).count() * 2 < old.len()
}

fn parts(text: &[u8], separator: u8) -> HashSet<&[u8]> {
    text.split(|byte| *byte == separator).map(<[u8]>::trim_ascii).filter(|part| !part.is_empty()).collect()
}
