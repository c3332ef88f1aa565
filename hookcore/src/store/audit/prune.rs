//! Which files have had their time.
//!
//! A clock can be wrong, and deleting can't be undone. So a file's age is judged by the earliest of the clock's
//! recent readings, which the log itself holds: a leap counts only once the clock has run on from it.

use std::time::Duration;

use super::head::Head;
use super::record::Pruned;
use super::{AuditLog, DAY, Record, segments};
use crate::store::{StoreError, Time};

/// The readings of this share of `keep` must agree, so a record outlives `keep` by about as much.
const AGREEING_SHARE: u32 = 10;

impl AuditLog {
    /// The record of the pruning that is due, if any is. `files` are the finished ones, oldest first.
    pub(super) fn due_for_pruning(&self, files: &[u64], head: &Head, now: Time) -> Result<Option<Record>, StoreError> {
        let (too_old, too_large) = (self.last_too_old(files, now)?, self.last_over_size(files));
        let Some(file) = too_old.max(too_large) else { return Ok(None) };
        let Some((last, _)) = segments::last_link(&segments::path(&self.folder, file))? else { return Ok(None) };
        let why = if too_old >= too_large {
            format!("older than {}", in_words(self.retention.keep))
        } else {
            format!("past the total size of {} bytes", self.retention.total_bytes)
        };
        let summary = format!("records {} to {}, {why}", head.pruned_seq.saturating_add(1), last.seq);
        let pruned = Some(Pruned { file, seq: last.seq, hash: last.hash });
        Ok(Some(Record { time: now, pruned, ..Record::new("prune", &summary) }))
    }

    /// The newest file always stays, however large.
    fn last_over_size(&self, files: &[u64]) -> Option<u64> {
        let mut total = 0u64;
        files.iter().copied().rev().find(|number| {
            total += segments::path(&self.folder, *number).metadata().map_or(0, |file| file.len());
            total > self.retention.total_bytes && Some(number) != files.last()
        })
    }

    fn last_too_old(&self, files: &[u64], now: Time) -> Result<Option<u64>, StoreError> {
        let agreed = self.agreed_time(files, now)?;
        let mut last = None;
        for number in files {
            match self.ended(*number)? {
                Some(time) if agreed.since(time) > self.retention.keep => last = Some(*number),
                // Whatever follows it is younger, even if a clock that was behind says otherwise.
                Some(time) if time <= now => break,
                // Written under a clock that was ahead, so it goes with the next one.
                _ => {}
            }
        }
        Ok(last)
    }

    /// The earliest recent reading. A gap between two counts for a day at most, since it may be a leap.
    fn agreed_time(&self, files: &[u64], now: Time) -> Result<Time, StoreError> {
        let (mut earliest, mut left) = (now, self.retention.keep / AGREEING_SHARE);
        for number in files.iter().rev() {
            let Some(time) = self.ended(*number)? else { continue };
            left = left.saturating_sub(earliest.since(time).min(DAY));
            earliest = earliest.min(time);
            if left == Duration::ZERO {
                break;
            }
        }
        Ok(earliest)
    }

    /// The time of a file's last record. The file's own time would be changed by a backup or a copy.
    fn ended(&self, number: u64) -> Result<Option<Time>, StoreError> {
        segments::last_time(&segments::path(&self.folder, number))
    }
}

/// `humantime` would spell 90 days in months, days, hours, minutes and seconds.
fn in_words(span: Duration) -> String {
    match span.as_secs() / DAY.as_secs() {
        days @ 2.. => format!("{days} days"),
        _ => humantime::format_duration(span).to_string(),
    }
}
