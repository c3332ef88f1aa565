//! Contents, each stored once under its SHA-256.
//!
//! They are compressed, which also keeps a search through the home folder from printing the secrets in them.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::store::files;

const CHUNK: usize = 64 << 10;
/// From this size on, it pays to find out whether a file can be compressed.
const LARGE: u64 = 4 << 20;

#[derive(Debug, Clone)]
pub(super) struct Objects {
    pub folder: PathBuf,
    /// Holds files while they are being written.
    pub partial: PathBuf,
}

pub(super) struct Stored {
    pub hash: String,
    pub size: u64,
    /// By how much the store has grown.
    pub added: u64,
}

impl Objects {
    pub fn new(folder: PathBuf, partial: PathBuf) -> Self {
        Self { folder, partial }
    }

    pub fn path(&self, hash: &str) -> PathBuf {
        let (start, rest) = hash.split_at_checked(2).unwrap_or(("", hash));
        self.folder.join(start).join(rest)
    }

    pub fn has(&self, hash: &str) -> bool {
        fs::metadata(self.path(hash)).is_ok_and(|object| object.len() > 0)
    }

    /// Stores the first `size` bytes. A copy that is there already is checked, and replaced if it is damaged.
    pub fn store(&self, source: &mut (impl Read + Seek), size: u64, deadline: Instant) -> io::Result<Stored> {
        let (hash, size) = copy_hashing(source.take(size), io::sink(), Some(deadline))?;
        if self.copy_by(&hash, io::sink(), Some(deadline)).is_ok() {
            return Ok(Stored { hash, size, added: 0 });
        }
        let mut file = self.partial()?;
        if size >= LARGE && !has_room(&self.partial, size) {
            return Err(ErrorKind::StorageFull.into());
        }
        let level = if size < LARGE || is_compressible(source)? { Compression::fast() } else { Compression::none() };
        source.rewind()?;
        let mut encoder = ZlibEncoder::new(file.as_file_mut(), level);
        // It may have changed since it was first read.
        let (hash, size) = copy_hashing(source.take(size), &mut encoder, Some(deadline))?;
        let added = encoder.finish()?.stream_position()?;
        publish(file, &self.path(&hash))?;
        Ok(Stored { hash, size, added })
    }

    /// Fails with `InvalidData`, having written some of it, if the object is damaged.
    pub fn copy_to(&self, hash: &str, output: impl Write) -> io::Result<()> {
        self.copy_by(hash, output, None)
    }

    fn copy_by(&self, hash: &str, output: impl Write, deadline: Option<Instant>) -> io::Result<()> {
        use ErrorKind::{InvalidData, InvalidInput, NotFound, UnexpectedEof};
        match File::open(self.path(hash)).and_then(|file| copy_hashing(ZlibDecoder::new(file), output, deadline)) {
            Ok((found, _)) if found == hash => Ok(()),
            Err(error) if !matches!(error.kind(), InvalidData | InvalidInput | NotFound | UnexpectedEof) => Err(error),
            _ => Err(io::Error::new(InvalidData, "the saved copy is damaged or gone")),
        }
    }

    /// A new private file, which is removed unless it is given to [`publish`].
    pub fn partial(&self) -> io::Result<NamedTempFile> {
        NamedTempFile::new_in(&self.partial).or_else(|_| {
            files::create_private_dir(&self.partial)?;
            NamedTempFile::new_in(&self.partial)
        })
    }
}

pub(super) fn publish(file: NamedTempFile, path: &Path) -> io::Result<()> {
    if let Err(first) = file.persist(path) {
        files::create_private_dir(files::folder_of(path))?;
        first.file.persist(path)?;
    }
    Ok(())
}

/// Returns the SHA-256 and the size.
pub(super) fn copy_hashing(
    mut input: impl Read,
    mut output: impl Write,
    deadline: Option<Instant>,
) -> io::Result<(String, u64)> {
    let (mut hasher, mut size, mut chunk) = (Sha256::new(), 0, Vec::with_capacity(CHUNK));
    loop {
        chunk.clear();
        size += input.by_ref().take(CHUNK as u64).read_to_end(&mut chunk)? as u64;
        hasher.update(&chunk);
        output.write_all(&chunk)?;
        if chunk.len() < CHUNK {
            return Ok((hex::encode(hasher.finalize()), size));
        }
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(ErrorKind::TimedOut.into());
        }
    }
}

/// Opens a regular file, even if a symlink or a pipe has just taken its place.
pub(super) fn open_regular(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    {
        use rustix::fs::OFlags;
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, flags);
    }
    let file = options.read(true).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is not a regular file")) }
}

fn is_compressible(source: &mut (impl Read + Seek)) -> io::Result<bool> {
    source.rewind()?;
    let mut sample = ZlibEncoder::new(Vec::new(), Compression::fast());
    io::copy(&mut source.take(CHUNK as u64), &mut sample)?;
    Ok(sample.finish()?.len() < CHUNK)
}

/// A snapshot must not be what fills the disk.
#[cfg(unix)]
fn has_room(folder: &Path, size: u64) -> bool {
    rustix::fs::statvfs(folder).map_or(true, |disk| disk.f_bavail.saturating_mul(disk.f_frsize) / 2 >= size)
}

#[cfg(not(unix))]
fn has_room(_folder: &Path, _size: u64) -> bool {
    true
}
