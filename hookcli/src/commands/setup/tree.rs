//! The project's own files, without what is ignored, installed or only an example.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hookcore::store::files::read_limited;

const NOT_ITS_OWN: &str = "node_modules vendor third_party target dist build venv site-packages fixtures __fixtures__ \
                           testdata examples example templates template samples";
const MAX_DEPTH: usize = 8;
const MAX_FILES: usize = 100_000;
const MAX_MANIFEST_BYTES: u64 = 1 << 20;

pub struct Tree {
    root: PathBuf,
    /// From the root, with `/` on every system.
    pub files: BTreeSet<String>,
}

/// `folder` is empty for the root.
pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

pub fn is_within(path: &str, folder: &str) -> bool {
    Path::new(path).starts_with(folder)
}

impl Tree {
    pub fn read(root: &Path) -> Self {
        let is_own = |entry: &ignore::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_foreign = name.starts_with('.') || NOT_ITS_OWN.split_whitespace().any(|other| other == name);
            !(is_foreign && entry.path().is_dir())
        };
        let mut walk = ignore::WalkBuilder::new(root);
        walk.hidden(false).parents(false).require_git(false).max_depth(Some(MAX_DEPTH)).filter_entry(is_own);
        let files = walk.build().flatten().filter(|entry| entry.path().is_file()).take(MAX_FILES);
        let relative =
            |entry: ignore::DirEntry| Some(entry.path().strip_prefix(root).ok()?.to_str()?.replace('\\', "/"));
        Self { root: root.into(), files: files.filter_map(relative).collect() }
    }

    /// The folders that hold one of these, outermost first.
    pub fn folders_with(&self, names: &[&str]) -> Vec<&str> {
        let split = self.files.iter().map(|file| file.rsplit_once('/').unwrap_or(("", file)));
        Vec::from_iter(
            split.filter(|(_, name)| names.contains(name)).map(|(folder, _)| folder).collect::<BTreeSet<_>>(),
        )
    }

    /// Whether the folder or one above it has the file, which git may well ignore.
    pub fn has_at_or_above(&self, folder: &str, name: &str) -> bool {
        Path::new(folder).ancestors().any(|above| self.root.join(above).join(name).is_file())
    }

    /// Empty if there is no such file.
    pub fn text(&self, folder: &str, name: &str) -> String {
        let bytes = read_limited(&self.root.join(folder).join(name), MAX_MANIFEST_BYTES).unwrap_or_default();
        String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into()
    }

    /// These files of the folder and of those above it, as one text.
    pub fn texts_upwards(&self, folder: &str, names: &[&str]) -> String {
        let folders = Path::new(folder).ancestors().filter_map(Path::to_str);
        folders.flat_map(|above| names.iter().map(|name| self.text(above, name) + "\n")).collect()
    }

    pub fn names_in<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        self.files.iter().filter(move |file| is_within(file, folder)).filter_map(|file| file.rsplit('/').next())
    }
}
