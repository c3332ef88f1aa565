//! The last keys of each line, which tie it to the one before: `…,"seq":7,"prev":"…","hash":"…"}`.
//!
//! `hash` is the SHA-256 of the line's bytes before `,"hash":`, so a line is checked without re-encoding its JSON.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Pruned;

const HASH_KEY: &str = r#","hash":""#;

/// A record's place in the chain. The default comes before the first record.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Link {
    pub seq: u64,
    pub hash: String,
}

/// What a line says about its place.
#[derive(Debug, Deserialize)]
pub(super) struct Seal {
    pub v: u32,
    pub seq: u64,
    pub prev: String,
    hash: String,
    /// The head file was gone when this was written, so a cut before it would leave no other trace.
    #[serde(default)]
    pub head_lost: bool,
    pub pruned: Option<Pruned>,
}

/// Turns a record's JSON object into the line that follows `previous`.
pub(super) fn seal(mut line: String, previous: &Link, head_lost: bool) -> (String, Link) {
    let seq = previous.seq.saturating_add(1);
    line.pop();
    if head_lost {
        line.push_str(r#","head_lost":true"#);
    }
    line.push_str(&format!(r#","seq":{seq},"prev":"{}""#, previous.hash));
    let hash = hex::encode(Sha256::digest(&line));
    line.extend([HASH_KEY, &hash, "\"}\n"]);
    (line, Link { seq, hash })
}

impl Seal {
    pub fn parse(line: &[u8]) -> Option<Self> {
        serde_json::from_slice(line).ok()
    }

    /// Whether `line` is as it was written.
    pub fn matches(&self, line: &[u8]) -> bool {
        let hashed = line.trim_ascii_end().strip_suffix(format!("{HASH_KEY}{}\"}}", self.hash).as_bytes());
        hashed.is_some_and(|hashed| hex::encode(Sha256::digest(hashed)) == self.hash)
    }

    pub fn follows(&self, previous: &Link) -> bool {
        self.seq.checked_sub(1) == Some(previous.seq) && self.prev == previous.hash
    }

    pub fn link(&self) -> Link {
        Link { seq: self.seq, hash: self.hash.clone() }
    }
}
