//! Finds a project's secrets files, within a fixed amount of work.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use crate::effects::{Workspace, listed};

/// Enough for `apps/web/.env` and `services/api/config/master.key`.
const MAX_DEPTH: usize = 3;
const MAX_FOLDERS: usize = 200;
const MAX_ENTRIES: usize = 2000;

/// All that is in these is one secret.
pub(super) const WHOLE: &[&str] = &["master.key", ".vault-token", ".vault_pass", ".vault-pass", ".vault_password"];
const NAMES: &[&str] = &[".npmrc", ".pypirc", ".netrc", "_netrc", ".pgpass", ".my.cnf", ".git-credentials", ".secrets"];
const DATA_EXTENSIONS: &[&str] = &["json", "yaml", "yml", "toml", "ini", "properties", "tfvars"];
/// A word in a name that marks a stand-in for the real file, ciphertext, or code.
const NOT_THE_REAL_ONE: &str = "example sample template tmpl tpl dist default defaults schema j2 erb enc gpg age sops vault md js mjs cjs ts py rb go";
/// These hold other people's files, or made-up values.
const SKIPPED: &str = "node_modules target vendor dist build out venv env site-packages __pycache__ Pods coverage \
                       fixtures testdata __fixtures__ templates locales";

/// The nearest first: around the working folder, then down from the project's root.
pub(crate) fn find(workspace: &Workspace) -> Vec<PathBuf> {
    let (project, mut files) = (workspace.project(), Vec::new());
    let around = workspace.cwd().ancestors().take_while(|folder| folder.starts_with(project) && *folder != project);
    let mut pending: VecDeque<_> = around.map(|folder| (folder.to_owned(), MAX_DEPTH)).collect();
    pending.push_back((workspace.cwd().to_owned(), MAX_DEPTH));
    // A worktree tends to use its main checkout's `.env`.
    pending.push_back((workspace.repository().to_owned(), MAX_DEPTH));
    // What is below the home folder or the root is not one project.
    pending.push_back((project.to_owned(), if workspace.home().starts_with(project) { MAX_DEPTH } else { 0 }));
    let mut listed = BTreeSet::new();
    while let Some((folder, depth)) = pending.pop_front().filter(|_| listed.len() < MAX_FOLDERS) {
        if !listed.insert((folder.clone(), depth < MAX_DEPTH)) {
            continue;
        }
        let (found, mut folders) = list(&folder);
        files.extend(found);
        folders.sort();
        pending.extend(folders.into_iter().filter(|_| depth < MAX_DEPTH).map(|inner| (inner, depth + 1)));
    }
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert(file.clone()));
    files
}

/// The secrets files in a folder, and the folders to look into.
fn list(folder: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    let mut entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.by_ref().take(MAX_ENTRIES) {
        let name = entry.file_name().to_string_lossy().into_owned();
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(holds_secrets(&name).then(|| entry.path()));
        } else if name == ".streamlit" || !(name.starts_with('.') || listed(SKIPPED, &name)) {
            folders.push(entry.path());
        }
    }
    if entries.next().is_some() {
        files.extend([".env", ".env.local"].map(|name| folder.join(name)));
    }
    files.sort();
    (files, folders)
}

fn holds_secrets(name: &str) -> bool {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let variant =
        |base| name.strip_prefix(base).is_some_and(|rest: &str| rest.is_empty() || rest.starts_with(['.', '-', '_']));
    let is_env =
        [".env", ".envrc", ".dev.vars"].into_iter().any(variant) || extension == "env" || name.ends_with(".env.local");
    let is_data = DATA_EXTENSIONS.contains(&extension) && {
        let stem = stem.to_ascii_lowercase().replace(['-', '_'], "");
        stem.split('.').any(|word| matches!(word, "secret" | "secrets" | "credentials"))
            || ["serviceaccount", "clientsecret"].iter().any(|start| stem.starts_with(start) && extension == "json")
    };
    let is_real = || !name.split(['.', '-', '_']).any(|word| listed(NOT_THE_REAL_ONE, word));
    NAMES.contains(&name) || WHOLE.contains(&name) || ((is_env || is_data) && is_real())
}
