//! Writing: lock the head, add a line, move the head. A kill between any two steps is mended by the next writer.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::time::Instant;

use super::chain::{self, Seal};
use super::head::{Head, HeadFile, LOCK_WAIT};
use super::record::FORMAT_VERSION;
use super::{AuditLog, DAY, Record, segments};
use crate::store::{StoreError, Time, files};

/// The end of the log, while this process has it to itself.
struct Writer<'a> {
    folder: &'a Path,
    lock: HeadFile,
    head: Head,
    /// Whether the next record must say that the head file was lost.
    head_lost: bool,
    file: File,
}

impl AuditLog {
    /// Adds a record. On an error, such as a full disk, the log is left without it.
    pub fn append(&self, record: &Record) -> Result<(), StoreError> {
        self.append_by_clock(record, Time::now)
    }

    /// Finds what would keep a record from being added, without adding one.
    pub fn check_writable(&self) -> Result<(), StoreError> {
        let mut paths = vec![self.folder.join("head")];
        paths.extend(HeadFile::snapshot(&self.folder)?.map(|head| segments::path(&self.folder, head.file)));
        for path in paths {
            segments::if_present(File::options().write(true).open(&path)).map_err(StoreError::at(&path))?;
        }
        files::check_room(&self.folder).map_err(StoreError::at(&self.folder))
    }

    pub(super) fn append_by_clock(&self, record: &Record, clock: impl Fn() -> Time) -> Result<(), StoreError> {
        let deadline = Instant::now() + LOCK_WAIT;
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let mut lock = HeadFile::lock_to_write(&self.folder, deadline)?;
        let now = clock();
        let (mut head, head_lost) = match lock.read()? {
            Some(head) => (head, false),
            None => self.begin(&mut lock, now)?,
        };
        let path = segments::path(&self.folder, head.file);
        let file = open_at_end(&path, &mut head).map_err(StoreError::at(&path))?;
        let mut writer = Writer { folder: &self.folder, lock, head, head_lost, file };

        let Head { begun, length, .. } = writer.head;
        // A file that was begun in the future would otherwise stay open until then.
        let is_old = now.since(begun) >= self.retention.keep.min(DAY) || begun.since(now) >= DAY;
        let is_full = length >= self.retention.file_bytes.min(self.retention.total_bytes);
        if length > 0 && (is_full || is_old) {
            self.rotate(&mut writer, now)?;
        }
        writer.add(record, self.synced)
    }

    /// Starts a log, or picks up one whose head was lost, and says which.
    fn begin(&self, lock: &mut HeadFile, now: Time) -> Result<(Head, bool), StoreError> {
        let numbers = segments::list(&self.folder)?;
        let file = numbers.last().copied().unwrap_or(1);
        let mut head = Head { v: FORMAT_VERSION, file, begun: now, ..Head::default() };
        if numbers.is_empty() {
            // Before the first record, so that a kill after it doesn't look like a lost head.
            lock.write(&head)?;
        }
        for number in numbers.iter().rev() {
            if let Some((link, end)) = segments::last_link(&segments::path(&self.folder, *number))? {
                head.last = link;
                head.length = if *number == file { end } else { 0 };
                break;
            }
        }
        Ok((head, !numbers.is_empty()))
    }

    fn rotate(&self, writer: &mut Writer, now: Time) -> Result<(), StoreError> {
        let numbers = segments::list(&self.folder)?;
        let live = writer.head.pruned_file + 1..=writer.head.file;
        let finished: Vec<_> = numbers.iter().copied().filter(|number| live.contains(number)).collect();
        let pruning = self.due_for_pruning(&finished, &writer.head, now)?;
        writer.next_file(now, self.synced)?;
        // First the record, then the head, then the files: one that outlives its pruning goes next time.
        if let Some(record @ Record { pruned: Some(pruned), .. }) = &pruning {
            writer.add(record, true)?;
            (writer.head.pruned_file, writer.head.pruned_seq) = (pruned.file, pruned.seq);
            writer.lock.write(&writer.head)?;
            writer.lock.sync()?;
        }
        for number in numbers.iter().filter(|number| **number <= writer.head.pruned_file) {
            std::fs::remove_file(segments::path(&self.folder, *number)).ok();
        }
        Ok(())
    }
}

impl Writer<'_> {
    fn path(&self) -> PathBuf {
        segments::path(self.folder, self.head.file)
    }

    fn next_file(&mut self, now: Time, synced: bool) -> Result<(), StoreError> {
        if synced {
            self.file.sync_data().map_err(StoreError::at(&self.path()))?;
        }
        (self.head.file, self.head.length, self.head.begun) = (self.head.file + 1, 0, now);
        self.lock.write(&self.head)?;
        let path = self.path();
        self.file = open_at_end(&path, &mut self.head).map_err(StoreError::at(&path))?;
        Ok(())
    }

    fn add(&mut self, record: &Record, synced: bool) -> Result<(), StoreError> {
        let json = serde_json::to_string(record).map_err(|error| StoreError::at(self.folder)(error.into()))?;
        let (line, last) = chain::seal(json, &self.head.last, self.head_lost);
        let moved = Head { length: self.head.length + line.len() as u64, last, ..self.head.clone() };
        if let Err(error) = self.write_line(&line, synced).and_then(|()| self.lock.write(&moved)) {
            self.file.set_len(self.head.length).ok();
            return Err(error);
        }
        (self.head, self.head_lost) = (moved, false);
        Ok(())
    }

    /// The head may lag behind the lines after a power cut, as after a kill. It only has to name the right file.
    fn write_line(&mut self, line: &str, synced: bool) -> Result<(), StoreError> {
        let path = self.path();
        self.file.write_all(line.as_bytes()).map_err(StoreError::at(&path))?;
        if !synced {
            return Ok(());
        }
        if self.head.length == 0 {
            self.lock.sync()?;
            for folder in [self.folder, files::folder_of(self.folder)] {
                files::sync_folder(folder).map_err(StoreError::at(folder))?;
            }
        }
        self.file.sync_data().map_err(StoreError::at(&path))
    }
}

/// Opens a file ready for the next line, with `head` brought up to date with it.
fn open_at_end(path: &Path, head: &mut Head) -> io::Result<File> {
    // Not in append mode, in which Windows refuses to shorten a file. The lock keeps the end still.
    let mut file = files::private_options().read(true).write(true).create(true).truncate(false).open(path)?;
    let length = file.seek(SeekFrom::End(0))?;
    if length != head.length {
        if length > head.length && ends_a_line(&mut file, head.length)? {
            finish_killed_write(&mut file, head)?;
        }
        // Any other difference is damage. It stays, and the chain goes on from the head, so that `verify` finds it.
        let length = file.seek(SeekFrom::End(0))?;
        if !ends_a_line(&mut file, length)? {
            file.write_all(b"\n")?;
        }
        head.length = file.seek(SeekFrom::End(0))?;
    }
    Ok(file)
}

/// Adopts the records that the head doesn't know yet, and drops half a line.
fn finish_killed_write(file: &mut File, head: &mut Head) -> io::Result<()> {
    file.seek(SeekFrom::Start(head.length))?;
    let mut reader = BufReader::new(&*file);
    let mut line = Vec::new();
    while reader.read_until(b'\n', &mut line)? > 0 {
        if !line.ends_with(b"\n") {
            return file.set_len(head.length);
        }
        let Some(seal) = Seal::parse(&line).filter(|seal| seal.follows(&head.last) && seal.matches(&line)) else {
            break;
        };
        head.last = seal.link();
        head.length += line.len() as u64;
        line.clear();
    }
    Ok(())
}

/// Leaves the file at `offset`.
fn ends_a_line(file: &mut File, offset: u64) -> io::Result<bool> {
    let Some(before) = offset.checked_sub(1) else { return Ok(true) };
    let mut byte = [0];
    file.seek(SeekFrom::Start(before))?;
    file.read_exact(&mut byte)?;
    Ok(byte == *b"\n")
}
