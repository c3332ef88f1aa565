//! Walks the chain from the last pruned record to the head.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::chain::{Link, Seal};
use super::head::{Head, HeadFile, newer_format};
use super::record::FORMAT_VERSION;
use super::{AuditLog, segments};
use crate::store::StoreError;

const MAX_PROBLEMS: usize = 100;

/// What [`AuditLog::verify`] found.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// How many records were read.
    pub records: u64,
    /// How many files they are in.
    pub files: u64,
    /// How many older records were pruned.
    pub pruned: u64,
    /// The last record's hash. A copy kept elsewhere pins everything up to it.
    pub last_hash: String,
    /// The first hundred problems; empty if the log is intact.
    pub problems: Vec<Problem>,
}

/// A place where the log is not as it was written.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The file.
    pub file: PathBuf,
    /// The line, from 1; none if the problem is with the log's end.
    pub line: Option<u64>,
    /// What is wrong.
    pub message: String,
}

impl AuditLog {
    /// Finds edited, dropped and reordered records and a cut-off end. Writers may carry on meanwhile.
    pub fn verify(&self) -> Result<Verification, StoreError> {
        let start = |head: &Option<Head>| head.as_ref().map(|head| head.pruned_file);
        let mut head = HeadFile::snapshot(&self.folder)?;
        loop {
            let found = self.walk(head.as_ref())?;
            let now = HeadFile::snapshot(&self.folder)?;
            // A writer that began the log or pruned it under us has done no damage.
            if found.problems.is_empty() || start(&now) == start(&head) {
                return Ok(found);
            }
            head = now;
        }
    }

    fn walk(&self, head: Option<&Head>) -> Result<Verification, StoreError> {
        let (pruned_file, pruned) = head.map_or((0, 0), |head| (head.pruned_file, head.pruned_seq));
        let last = Link { seq: pruned, hash: String::new() };
        let mut walk = Walk { found: Verification { pruned, ..Verification::default() }, last, head, recorded: None };
        for number in segments::list(&self.folder)?.into_iter().filter(|number| *number > pruned_file) {
            walk.file(&segments::path(&self.folder, number), number)?;
        }
        match head {
            None if walk.found.files > 0 => {
                let message = "the head file is missing or damaged, so the end may have been cut off";
                walk.problem(&self.folder.join("head"), None, message.into());
            }
            Some(head) if walk.last.seq < head.last.seq => {
                let message = format!("the end was cut off: {}", missing(walk.last.seq + 1, head.last.seq));
                walk.problem(&segments::path(&self.folder, head.file), None, message);
            }
            _ => {}
        }
        // Version 1.0 pruned without a record, so a log that holds none proves nothing either way.
        if let Some(recorded) = walk.recorded.filter(|recorded| *recorded < pruned) {
            let message = format!("{}, with no record of their pruning", missing(recorded + 1, pruned));
            walk.problem(&self.folder.join("head"), None, message);
        }
        Ok(Verification { last_hash: walk.last.hash, ..walk.found })
    }
}

struct Walk<'a> {
    found: Verification,
    /// The furthest record so far.
    last: Link,
    head: Option<&'a Head>,
    /// The last record that the log itself says was pruned.
    recorded: Option<u64>,
}

impl Walk<'_> {
    fn file(&mut self, path: &Path, number: u64) -> Result<(), StoreError> {
        let Some(file) = segments::if_present(File::open(path)).map_err(StoreError::at(path))? else { return Ok(()) };
        self.found.files += 1;
        let mut reader = BufReader::new(file);
        let mut line = Vec::new();
        let mut line_number = 0;
        while reader.read_until(b'\n', &mut line).map_err(StoreError::at(path))? > 0 {
            line_number += 1;
            let past_head = self.head.is_some_and(|head| number >= head.file && self.last.seq >= head.last.seq);
            if past_head && !line.ends_with(b"\n") {
                break; // Being written, or its writer was killed: it never became a record.
            }
            let message = match Seal::parse(&line) {
                Some(seal) if seal.v > FORMAT_VERSION && seal.matches(&line) => return Err(newer_format(path, seal.v)),
                Some(seal) => self.record(&seal, &line),
                None => Some("this line is not a record".into()),
            };
            if let Some(message) = message {
                self.problem(path, Some(line_number), message);
            }
            line.clear();
        }
        Ok(())
    }

    fn record(&mut self, seal: &Seal, line: &[u8]) -> Option<String> {
        self.found.records += 1;
        let (seq, expected) = (seal.seq, self.last.seq.saturating_add(1));
        if !seal.matches(line) {
            // Its own number can't be trusted.
            self.last = Link { seq: expected, ..seal.link() };
            return Some(format!("record {expected} was edited"));
        }
        self.recorded = self.recorded.max(seal.pruned.as_ref().map(|pruned| pruned.seq));
        if seq < expected {
            return Some(format!("record {seq} is out of order: it comes after record {}", self.last.seq));
        }
        let previous = std::mem::replace(&mut self.last, seal.link());
        let differs_from_head = self.head.is_some_and(|head| head.last.seq == seq && head.last != self.last);
        if seq > expected {
            Some(format!("{} before this line", missing(expected, seq - 1)))
        } else if !previous.hash.is_empty() && !seal.follows(&previous) {
            Some(format!("record {seq} does not chain to record {}, so one of them was replaced", previous.seq))
        } else if differs_from_head {
            Some(format!("record {seq} is not the one that the head file names, so it was replaced"))
        } else {
            seal.head_lost
                .then(|| format!("the head file was lost before record {seq}, so records may have been cut off"))
        }
    }

    fn problem(&mut self, file: &Path, line: Option<u64>, message: String) {
        if self.found.problems.len() < MAX_PROBLEMS {
            self.found.problems.push(Problem { file: file.to_owned(), line, message });
        }
    }
}

fn missing(first: u64, last: u64) -> String {
    if first == last { format!("record {first} is missing") } else { format!("records {first} to {last} are missing") }
}
