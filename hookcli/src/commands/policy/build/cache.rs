//! Remembers Python and JavaScript components by what went into them.
//!
//! Their toolchains are slow and never give the same bytes twice, so without this every
//! `policy test` would pay for a build and then for compiling its result.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Build, Compiled, Made};
use crate::commands::policy::loading::with_progress;

/// Each is 10 to 25 MB.
const KEPT: usize = 12;

#[derive(Default)]
pub struct Inputs(Sha256);

impl Inputs {
    pub fn add(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.update(Sha256::digest(bytes));
    }

    /// Adds the names and contents of everything in a folder.
    pub fn add_tree(&mut self, folder: &Path) -> std::io::Result<()> {
        self.walk(folder, folder, &|path| std::fs::read(path))
    }

    /// The same by size and time alone, for a folder of installed packages.
    pub fn add_listing(&mut self, folder: &Path) -> std::io::Result<()> {
        self.walk(folder, folder, &|path| {
            let file = path.symlink_metadata()?;
            Ok(format!("{} {:?}", file.len(), file.modified()?).into_bytes())
        })
    }

    fn walk(
        &mut self,
        root: &Path,
        folder: &Path,
        content: &dyn Fn(&Path) -> std::io::Result<Vec<u8>>,
    ) -> std::io::Result<()> {
        let mut entries = std::fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
        entries.sort_by_key(std::fs::DirEntry::file_name);
        for entry in entries.iter().filter(|entry| entry.file_name() != "__pycache__") {
            let path = entry.path();
            if entry.file_type()?.is_dir() {
                self.walk(root, &path, content)?;
            } else {
                self.add(path.strip_prefix(root).unwrap_or(&path).as_os_str().as_encoded_bytes());
                self.add(content(&path)?);
            }
        }
        Ok(())
    }

    /// The component that these inputs gave before, or else a draft if that will do, or else a new one.
    pub fn reuse_or(
        self,
        build: &Build,
        draft: impl FnOnce() -> Option<Value>,
        compile: impl FnOnce() -> anyhow::Result<Compiled>,
    ) -> anyhow::Result<Made> {
        let entry = build.cache.join(hex::encode(self.0.finalize())).with_extension("built");
        if let Some(compiled) = load(&entry) {
            return Ok(Made::Component(compiled));
        }
        if let Some(draft) = build.may_draft.then(draft).flatten() {
            return Ok(Made::Draft(draft));
        }
        let message = format!("Building {}, which takes 10 to 20 seconds", build.source.relative_entry().display());
        let compiled = with_progress(&message, compile)?;
        let content = [&serde_json::to_vec(&compiled.shipped)?, &b"\n"[..], &compiled.bytes].concat();
        let sealed = [&Sha256::digest(&content)[..], &content].concat();
        // A cache that can't be written only costs time.
        hookcore::store::files::write_atomic(&entry, &sealed).and_then(|()| drop_oldest(build.cache)).ok();
        Ok(Made::Component(compiled))
    }
}

fn load(entry: &Path) -> Option<Compiled> {
    let sealed = std::fs::read(entry).ok()?;
    let (_, content) =
        sealed.split_first_chunk::<32>().filter(|(digest, content)| Sha256::digest(content) == **digest)?;
    File::options().append(true).open(entry).and_then(|file| file.set_modified(SystemTime::now())).ok();
    let mut parts = content.splitn(2, |byte| *byte == b'\n');
    Some(Compiled { shipped: serde_json::from_slice(parts.next()?).ok()?, bytes: parts.next()?.to_vec() })
}

fn drop_oldest(cache: &Path) -> std::io::Result<()> {
    let paths = std::fs::read_dir(cache)?.flatten().map(|entry| entry.path());
    let mut entries: Vec<PathBuf> = paths.filter(|path| path.extension().is_some_and(|end| end == "built")).collect();
    entries.sort_by_cached_key(|path| path.metadata().and_then(|file| file.modified()).ok());
    entries.iter().rev().skip(KEPT).try_for_each(std::fs::remove_file)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::policy::build::Source;

    fn build(cache: &Path, input: &str, result: &str) -> String {
        let source = Source::find(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap();
        let build = Build { source: &source, scratch: cache, cache, may_draft: false, yes: false };
        let mut inputs = Inputs::default();
        inputs.add(input);
        let made =
            inputs.reuse_or(&build, || None, || Ok(Compiled { bytes: result.into(), shipped: vec!["a.py".into()] }));
        let Ok(Made::Component(compiled)) = made else { panic!("no component") };
        assert_eq!(compiled.shipped, ["a.py"]);
        String::from_utf8(compiled.bytes).unwrap()
    }

    #[test]
    fn only_the_same_inputs_and_an_intact_entry_are_reused() {
        let cache = tempfile::tempdir().unwrap();
        assert_eq!(build(cache.path(), "a", "first"), "first");
        assert_eq!(build(cache.path(), "a", "second"), "first");

        let entry = std::fs::read_dir(cache.path()).unwrap().next().unwrap().unwrap().path();
        std::fs::write(entry, [0; 40]).unwrap();
        assert_eq!(build(cache.path(), "a", "third"), "third");
        assert_eq!(build(cache.path(), "b", "fourth"), "fourth");
    }

    #[test]
    fn the_cache_stays_small() {
        let cache = tempfile::tempdir().unwrap();
        for edit in 0..KEPT + 3 {
            build(cache.path(), &edit.to_string(), "component");
        }
        assert_eq!(std::fs::read_dir(cache.path()).unwrap().count(), KEPT);
    }
}
