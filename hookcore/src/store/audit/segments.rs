//! The numbered files. None is ever renamed, so a collector can follow `*.jsonl`.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::Record;
use super::chain::{Link, Seal};
use crate::store::{StoreError, Time};

pub(super) fn path(folder: &Path, number: u64) -> PathBuf {
    folder.join(format!("{number:08}.jsonl"))
}

/// The numbers of the files that exist, oldest first.
pub(super) fn list(folder: &Path) -> Result<Vec<u64>, StoreError> {
    let Some(entries) = if_present(std::fs::read_dir(folder)).map_err(StoreError::at(folder))? else {
        return Ok(Vec::new());
    };
    let mut numbers = Vec::new();
    for entry in entries {
        let found = entry.map_err(StoreError::at(folder))?.path();
        let number = found.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
        numbers.extend(number.filter(|number| path(folder, *number) == found));
    }
    numbers.sort_unstable();
    Ok(numbers)
}

/// Files may be pruned under a reader.
pub(super) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Visits a file's finished lines from last to first, with the offset at which each ends, reading no more than it must.
pub(super) fn scan_backward<T>(
    path: &Path,
    mut visit: impl FnMut(&[u8], u64) -> ControlFlow<T>,
) -> Result<Option<T>, StoreError> {
    let mut scan = || {
        let Some(mut file) = if_present(File::open(path))? else { return Ok(None) };
        let mut end = file.metadata()?.len();
        let mut window: u64 = 64 << 10;
        while end > 0 {
            let start = end.saturating_sub(window);
            let mut bytes = Vec::new();
            file.seek(SeekFrom::Start(start))?;
            (&file).take(end - start).read_to_end(&mut bytes)?;
            let mut lines = bytes.split_inclusive(|byte| *byte == b'\n');
            // The window may begin inside a line; the next one takes it whole.
            let cut = if start > 0 { lines.next().map_or(0, <[u8]>::len) } else { 0 };
            let mut line_end = start + bytes.len() as u64;
            for line in lines.rev() {
                if line.ends_with(b"\n")
                    && let ControlFlow::Break(found) = visit(line, line_end)
                {
                    return Ok(Some(found));
                }
                line_end -= line.len() as u64;
            }
            end = start + cut as u64;
            window = window.saturating_mul(2);
        }
        Ok(None)
    };
    scan().map_err(StoreError::at(path))
}

/// A file's last intact record, and the offset at which it ends.
pub(super) fn last_link(path: &Path) -> Result<Option<(Link, u64)>, StoreError> {
    scan_backward(path, |line, end| match Seal::parse(line).filter(|seal| seal.matches(line)) {
        Some(seal) => ControlFlow::Break((seal.link(), end)),
        None => ControlFlow::Continue(()),
    })
}

/// When a file's last record was made.
pub(super) fn last_time(path: &Path) -> Result<Option<Time>, StoreError> {
    scan_backward(path, |line, _| match serde_json::from_slice::<Record>(line) {
        Ok(record) => ControlFlow::Break(record.time),
        Err(_) => ControlFlow::Continue(()),
    })
}
