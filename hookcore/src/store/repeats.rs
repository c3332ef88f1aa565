//! The decisions of the last few seconds, for the other hooks that the same call sets off.
//!
//! None stands aside for a hook that may never run, and any trouble here only means judging again.

use std::fs::{File, TryLockError};
use std::io::{self, Seek, Write};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::files::{create_private_dir, private_options};
use crate::protocol::{Decision, Extra};
use crate::secrets::redact;

const FORMAT: u32 = 1;
const FOLDER: &str = "repeats";
/// Version 1.0 kept decisions here, with any secrets that they quoted.
const UNREDACTED_FOLDER: &str = "recent-calls";
/// Long enough for the other hooks that an agent runs between two of ours.
const REMEMBERED_FOR: Duration = Duration::from_secs(20);
const MAX_TEXT: usize = 64 << 10;
const LOCK_ATTEMPTS: u32 = 25;
const POLL: Duration = Duration::from_millis(2);

#[derive(Serialize, Deserialize)]
struct Memo {
    format: u32,
    call: String,
    /// The hooks that have seen the call. One that comes again brings a new call that only looks the same.
    hooks: Vec<String>,
    judged: Option<(SystemTime, Decision)>,
}

pub(crate) enum Turn {
    /// Another hook has decided, and has delivered the context and the messages.
    Repeat(Box<Decision>),
    First(Box<Claim>),
}

/// Other hooks with the same call wait while this is held.
pub(crate) struct Claim {
    file: File,
    memo: Memo,
}

/// `call` and `hook` are digests. None if this hook can't take part.
pub(crate) fn take_turn(data_dir: &Path, call: String, hook: String, deadline: Option<Instant>) -> Option<Turn> {
    let file = lock(open(data_dir, &call).ok()?, &call, &hook, deadline)?;
    if let Some(mut memo) = read(&file).filter(|memo| memo.is_awaiting(&call, &hook))
        && let Some((at, decision)) = memo.judged.clone()
        && at.elapsed().is_ok_and(|age| age < REMEMBERED_FOR)
    {
        memo.hooks.push(hook.clone());
        if write(&file, &memo).is_ok() {
            return Some(Turn::Repeat(Box::new(decision)));
        }
    }
    let memo = Memo { format: FORMAT, call, hooks: vec![hook], judged: None };
    write(&file, &memo).ok()?;
    Some(Turn::First(Box::new(Claim { file, memo })))
}

impl Claim {
    pub(crate) fn share(mut self, decision: &Decision) {
        self.memo.judged = storable(decision).map(|decision| (SystemTime::now(), decision));
        write(&self.file, &self.memo).ok();
    }
}

/// A reason can do without its secrets, but a rewritten input or a tool's output can't, and so isn't stored.
fn storable(decision: &Decision) -> Option<Decision> {
    if decision.extra.updated_output.is_some() || decision.extra.updated_mcp_output.is_some() {
        return None;
    }
    let extra = Extra { user_message: None, ..decision.extra.clone() };
    let is_clean = holds_no_secret(&serde_json::to_value(&extra).ok()?);
    let reason = decision.reason.as_deref().map(|reason| redact(reason, MAX_TEXT));
    is_clean.then(|| Decision { reason, context: None, extra, ..decision.clone() })
}

fn holds_no_secret(value: &serde_json::Value) -> bool {
    let is_clean = |text: &str| redact(text, MAX_TEXT) == text;
    match value {
        serde_json::Value::String(text) => is_clean(text),
        serde_json::Value::Array(items) => items.iter().all(holds_no_secret),
        // A key can be what marks a value as secret.
        serde_json::Value::Object(fields) => fields.values().all(holds_no_secret) && is_clean(&value.to_string()),
        _ => true,
    }
}

impl Memo {
    fn is_awaiting(&self, call: &str, hook: &str) -> bool {
        self.call == call && self.hooks.iter().all(|seen| seen != hook)
    }
}

/// Calls share 256 files, so none needs deleting.
fn open(data_dir: &Path, call: &str) -> io::Result<File> {
    let folder = data_dir.join(FOLDER);
    if !folder.exists() {
        std::fs::remove_dir_all(data_dir.join(UNREDACTED_FOLDER)).ok();
        create_private_dir(&folder)?;
    }
    private_options().read(true).write(true).create(true).open(folder.join(call.get(..2).unwrap_or_default()))
}

/// None if another call is using the file, or this one is still being judged at the deadline.
fn lock(file: File, call: &str, hook: &str, deadline: Option<Instant>) -> Option<File> {
    let mut attempts = 0;
    loop {
        match file.try_lock() {
            Ok(()) => return Some(file),
            Err(TryLockError::Error(_)) => return None,
            Err(TryLockError::WouldBlock) => {}
        }
        // Whoever holds it may not have written yet.
        attempts += u32::from(!read(&file).is_some_and(|memo| memo.is_awaiting(call, hook)));
        if attempts == LOCK_ATTEMPTS || deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return None;
        }
        std::thread::sleep(POLL);
    }
}

fn read(mut file: &File) -> Option<Memo> {
    file.rewind().ok()?;
    serde_json::from_str(&io::read_to_string(file).ok()?).ok().filter(|memo: &Memo| memo.format == FORMAT)
}

/// Overwrites before it shortens: some file systems go to the disk for a file that was emptied.
fn write(mut file: &File, memo: &Memo) -> io::Result<()> {
    let bytes = serde_json::to_vec(memo)?;
    file.rewind()?;
    file.write_all(&bytes)?;
    file.set_len(bytes.len() as u64)
}
