//! Where a component's bytes come from, and which bytes they are.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cache::identity;
use super::{Cache, Fault};
use crate::config::{MAX_COMPONENT_BYTES, sha256_hex};
use crate::store::files::read_limited;

#[derive(Debug, Clone)]
pub(crate) enum Source {
    Embedded { bytes: &'static [u8], digest: &'static str },
    Bytes(Arc<[u8]>),
    File { path: PathBuf, pinned: Option<String> },
}

impl Source {
    /// The SHA-256, which for a file is checked against its pin.
    pub(crate) fn digest(&self, cache: &Cache) -> Result<String, Fault> {
        match self {
            Self::Embedded { digest, .. } => Ok((*digest).to_owned()),
            Self::Bytes(bytes) => Ok(sha256_hex(bytes)),
            Self::File { path, pinned } => {
                let actual = file_digest(path, cache)?;
                check_pin(path, &actual, pinned.as_deref().unwrap_or(&actual))?;
                Ok(actual)
            }
        }
    }

    /// The bytes, provided they still have that digest.
    pub(crate) fn read(&self, digest: &str) -> Result<Cow<'_, [u8]>, Fault> {
        match self {
            Self::Embedded { bytes, .. } => Ok(Cow::Borrowed(bytes)),
            Self::Bytes(bytes) if bytes.len() as u64 > MAX_COMPONENT_BYTES => {
                Err(Fault::Invalid(format!("it is larger than {} MiB", MAX_COMPONENT_BYTES >> 20)))
            }
            Self::Bytes(bytes) => Ok(Cow::Borrowed(bytes)),
            Self::File { path, .. } => {
                let bytes = read(path)?;
                check_pin(path, &sha256_hex(&bytes), digest)?;
                Ok(Cow::Owned(bytes))
            }
        }
    }
}

fn check_pin(path: &Path, actual: &str, pinned: &str) -> Result<(), Fault> {
    if actual.eq_ignore_ascii_case(pinned) {
        return Ok(());
    }
    Err(Fault::DigestMismatch { path: path.to_owned(), actual: actual.to_owned(), pinned: pinned.to_owned() })
}

fn read(path: &Path) -> Result<Vec<u8>, Fault> {
    read_limited(path, MAX_COMPONENT_BYTES)
        .map_err(|error| Fault::Unreadable { path: path.to_owned(), cause: error.to_string() })
}

/// Hashing a Python component costs more than running it, so the digest is kept while the file is untouched.
fn file_digest(path: &Path, cache: &Cache) -> Result<String, Fault> {
    let entry = fs::metadata(path).ok().as_ref().and_then(identity).map(|id| format!("{id}.digest"));
    let known = entry.as_ref().and_then(|entry| String::from_utf8(cache.read(entry)?).ok());
    if let Some(digest) = known {
        return Ok(digest);
    }
    let digest = sha256_hex(read(path)?);
    if let Some(entry) = entry {
        cache.write(&entry, digest.clone().into_bytes());
    }
    Ok(digest)
}
