//! Files that can be made again: compiled code, manifests, digests.
//!
//! Loading compiled code is running it, so the folder must be the user's alone, and each entry ends in a
//! checksum of its name and content. A damaged entry reads as missing. Code is too large to read on every call,
//! so it is checked whenever its file has changed. An entry is only ever replaced by renaming, since others may
//! have it mapped. No error here is worth more than the time it costs.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use crate::store::files::{create_private_dir, write_atomic};

const CHECKSUM_LEN: usize = 4;
const UNUSED_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Debug)]
pub(crate) struct Cache {
    dir: Option<PathBuf>,
    private: OnceLock<bool>,
}

impl Cache {
    pub(crate) fn new(dir: Option<&Path>) -> Self {
        // A folder of our own, since old entries get deleted.
        Self { dir: dir.map(|dir| dir.join("compiled")), private: OnceLock::new() }
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        let dir = self.dir.as_ref()?;
        let private = || is_private(dir).or_else(|_| create_private_dir(dir).and_then(|()| is_private(dir)));
        self.private.get_or_init(|| private().unwrap_or(false)).then(|| dir.join(name))
    }

    pub(crate) fn read(&self, name: &str) -> Option<Vec<u8>> {
        let mut content = fs::read(self.path(name)?).ok()?;
        let stored = content.split_off(content.len().checked_sub(CHECKSUM_LEN)?);
        (stored == checksum(name, &content)).then_some(content)
    }

    /// The path of an intact entry, for one too large to read into memory.
    pub(super) fn verified_path(&self, name: &str) -> Option<PathBuf> {
        let path = self.path(name)?;
        let metadata = fs::metadata(&path).ok()?;
        let mark = identity(&metadata).map(|identity| path.with_added_extension(format!("{identity}.intact")));
        if mark.as_ref().is_some_and(|mark| mark.exists()) {
            return Some(path);
        }
        is_intact(name, &path, metadata.len()).ok().filter(|intact| *intact)?;
        mark.map(File::create);
        Some(path)
    }

    pub(crate) fn write(&self, name: &str, mut content: Vec<u8>) {
        let Some(path) = self.path(name) else { return };
        content.extend(checksum(name, &content));
        if let Some(dir) = path.parent() {
            create_private_dir(dir).ok();
            crate::store::files::remove_unused(dir, UNUSED_FOR);
        }
        write_atomic(&path, &content).ok();
    }

    /// The file to lock while making an entry. None if the cache can't be written.
    pub(super) fn lock_file(&self, name: &str) -> Option<File> {
        File::options().create(true).append(true).open(self.path(&format!("{name}.lock"))?).ok()
    }
}

fn is_intact(name: &str, path: &Path, length: u64) -> io::Result<bool> {
    let mut content = File::open(path)?.take(length.saturating_sub(CHECKSUM_LEN as u64));
    let (mut hasher, mut buffer, mut stored) = (hasher(name), [0; 32 << 10], [0; CHECKSUM_LEN]);
    while let count @ 1.. = content.read(&mut buffer)? {
        hasher.update(buffer.get(..count).unwrap_or_default());
    }
    content.into_inner().read_exact(&mut stored)?;
    Ok(stored == hasher.finalize().to_le_bytes())
}

/// Text that changes whenever the file does. A program can set a file's modification time, but not its change time.
#[cfg(unix)]
pub(super) fn identity(file: &fs::Metadata) -> Option<String> {
    use std::os::unix::fs::MetadataExt;

    // A second write within the resolution of the file system's clock would go unseen.
    let resolution = if file.ctime_nsec() == 0 { Duration::from_secs(3) } else { Duration::from_millis(50) };
    let changed = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    (std::time::UNIX_EPOCH.elapsed().ok()? > changed + resolution)
        .then(|| format!("{:x}-{:x}-{:x}-{:x}", file.dev(), file.ino(), file.len(), changed.as_nanos()))
}

#[cfg(not(unix))]
pub(super) fn identity(_: &fs::Metadata) -> Option<String> {
    None
}

fn hasher(name: &str) -> crc32fast::Hasher {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(name.as_bytes());
    hasher
}

fn checksum(name: &str, content: &[u8]) -> [u8; CHECKSUM_LEN] {
    let mut hasher = hasher(name);
    hasher.update(content);
    hasher.finalize().to_le_bytes()
}

#[cfg(unix)]
fn is_private(dir: &Path) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;
    let metadata = fs::metadata(dir)?;
    Ok(metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o022 == 0)
}

/// A user's profile folder is private by default on Windows.
#[cfg(not(unix))]
fn is_private(dir: &Path) -> io::Result<bool> {
    Ok(fs::metadata(dir)?.is_dir())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damage_anywhere_is_found_though_the_entry_was_checked_before() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, length) = (Cache::new(Some(folder.path())), 100_003);
        cache.write("large", vec![7; length]);
        // Until it has settled, it is checked every time.
        std::thread::sleep(Duration::from_millis(100));
        let path = cache.verified_path("large").unwrap();
        let intact = fs::read(&path).unwrap();
        for at in [0, length / 2 - 1, length / 2, length - 1, length] {
            let mut damaged = intact.clone();
            damaged[at] ^= 1;
            fs::write(&path, damaged).unwrap();
            assert_eq!(cache.verified_path("large"), None, "{at}");
        }
    }
}
