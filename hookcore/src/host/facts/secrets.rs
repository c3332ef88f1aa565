//! Where a call would come upon secrets without naming their file. No fact holds a value.

use std::path::Path;

use serde_json::{Value, json};

use crate::effects::Access;
use crate::mask;
use crate::sandbox::Subject;
use crate::work::Addition;

const MAX_FOLDERS: usize = 16;
const MAX_ENTRIES: usize = 2000;
const MAX_ADDITIONS: usize = 1000;

/// The dotfiles directly in the folders that the call reads as a whole, and the project's secrets files below them.
pub(super) fn hidden_files(subject: &Subject) -> Vec<String> {
    let reads = subject.effects().files.iter().filter(|file| file.access == Access::Read);
    let whole = reads.filter_map(|file| match file.path.text.split_once("/**") {
        Some((folder, _)) if !file.path.is_literal() => Some(folder),
        _ => (file.recursive && file.exists).then_some(file.path.text.as_str()),
    });
    let folders: Vec<_> = whole.take(MAX_FOLDERS).map(Path::new).collect();
    let entries = folders.iter().flat_map(std::fs::read_dir).flat_map(|listing| listing.take(MAX_ENTRIES)).flatten();
    let hidden = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."));
    let direct = hidden.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_dir())).map(|entry| entry.path());
    let deeper = mask::secrets_files(subject.workspace()).into_iter();
    let deeper = deeper.filter(|file| folders.iter().any(|folder| file.starts_with(folder)));
    let mut files: Vec<_> = direct.chain(deeper).map(|path| path.to_string_lossy().into_owned()).collect();
    files.sort();
    files.dedup();
    files
}

/// The files that git would take in, the shallowest first, each with the name of a secret that is new in it.
pub(super) fn git_adds(subject: &Subject) -> Value {
    let mut additions = Subject::work().added_by(subject.effects());
    additions.sort_by_cached_key(|addition| addition.path.components().count());
    let described = |Addition { path, old, new }: &Addition| {
        let secret = mask::new_secret(old.as_deref().unwrap_or_default(), new);
        json!({"path": path.to_string_lossy(), "new": old.is_none(), "secret": secret})
    };
    additions.iter().take(MAX_ADDITIONS).map(described).collect()
}
