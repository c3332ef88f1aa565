//! Reads and replaces a settings file that belongs to somebody else's program.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};
use hookcore::store::files::read_limited;

use super::stray_bytes;

pub const MAX_BYTES: u64 = 16 << 20;
const MAX_LINKS: usize = 40;

/// `None` if there is no such file.
pub fn read(path: &Path) -> anyhow::Result<Option<String>> {
    read_bytes(path)?.map(|bytes| String::from_utf8(bytes).context("it is not UTF-8 text")).transpose()
}

/// The same for an agent's settings, which may hold [`stray_bytes`].
pub fn read_settings(path: &Path) -> anyhow::Result<Option<String>> {
    Ok(read_bytes(path)?.map(|bytes| stray_bytes::decode(&bytes)))
}

fn read_bytes(path: &Path) -> anyhow::Result<Option<Vec<u8>>> {
    match read_limited(path, MAX_BYTES) {
        Ok(bytes) if matches!(bytes.first_chunk(), Some([0xff, 0xfe] | [0xfe, 0xff])) => {
            bail!("it is UTF-16, not UTF-8 text; save it as UTF-8")
        }
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// The file that `path` leads to, which need not exist.
fn behind_links(path: &Path) -> anyhow::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    bail!("its symbolic links form a loop")
}

/// The folders that writing `path` would create, innermost first.
pub fn missing_folders(path: &Path) -> Vec<PathBuf> {
    path.ancestors().skip(1).take_while(|folder| !folder.exists()).map(Path::to_owned).collect()
}

/// Replacing a file needs no leave to write to it, so that is asked separately.
pub fn check_writable(path: &Path) -> anyhow::Result<()> {
    if fs::metadata(path).is_ok_and(|metadata| metadata.permissions().readonly()) {
        bail!("it is read-only; make the change wherever the file comes from");
    }
    Ok(())
}

/// Replaces the file in one step. A link stays a link, and permissions and owner stay as they were.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> anyhow::Result<()> {
    let path = behind_links(path)?;
    let folder = path.parent().context("it is not a file's path")?;
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644));
    let mut staged = builder.prefix(".hookcli-").tempfile_in(folder)?;
    if let Ok(old) = fs::metadata(&path) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root can give a file away, and only root would otherwise take it from its owner.
            fchown(staged.as_file(), Some(old.uid()), Some(old.gid())).ok();
        }
        staged.as_file().set_permissions(old.permissions())?;
    }
    staged.write_all(content.as_ref())?;
    staged.as_file().sync_all()?;
    staged.persist(&path).map_err(|error| error.error)?;
    Ok(())
}

/// Like [`write`], for JSON that is shorter than the file's. With no room for a second copy, it is written in place.
pub fn shorten(path: &Path, json: &[u8]) -> anyhow::Result<()> {
    let Err(error) = write(path, json) else { return Ok(()) };
    let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
    if !matches!(kind, Some(ErrorKind::StorageFull | ErrorKind::QuotaExceeded)) {
        return Err(error);
    }
    let mut file = fs::File::options().write(true).open(path)?;
    let length = usize::try_from(file.metadata()?.len())?;
    if json.len() > length {
        return Err(error);
    }
    // Padded to cover the old text, so that the file is valid before it is cut as well as after.
    let mut padded = json.to_vec();
    padded.resize(length, b' ');
    file.write_all(&padded)?;
    file.set_len(json.len() as u64)?;
    Ok(file.sync_all()?)
}

/// Removes the file, and those of `folders` that are then empty.
pub fn remove(path: &Path, folders: &[PathBuf]) -> anyhow::Result<()> {
    fs::remove_file(behind_links(path)?)?;
    for folder in folders {
        fs::remove_dir(folder).ok();
    }
    Ok(())
}
