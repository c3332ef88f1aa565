//! Finds the tool calls in Claude Code's transcripts, and what became of each. The format is not a contract, so
//! whatever isn't understood is passed over.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use hookcore::store::Time;
use serde::Serialize;
use serde_json::{Value, json};

/// What became of a call at the time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Past {
    Ran,
    /// By a hook, ours or another.
    Blocked,
    /// By the user or the agent's own permissions.
    Refused,
    /// The transcript holds no result.
    Unknown,
}

#[derive(Debug)]
pub struct PastCall {
    /// The PreToolUse event that it would have raised.
    pub event: Value,
    pub id: String,
    pub time: Option<Time>,
    pub line: usize,
}

#[derive(Debug, Default)]
pub struct Transcript {
    pub calls: Vec<PastCall>,
    results: HashMap<String, Past>,
    pub unreadable_lines: usize,
}

/// `path` itself, or the `.jsonl` files under it.
pub fn find(path: &Path, found: &mut Vec<PathBuf>) -> anyhow::Result<()> {
    let failed = || format!("cannot read transcripts at {}", path.display());
    if !path.metadata().with_context(failed)?.is_dir() {
        found.push(path.to_owned());
        return Ok(());
    }
    for entry in path.read_dir().with_context(failed)? {
        let entry = entry.with_context(failed)?;
        if entry.file_type()?.is_dir() || entry.path().extension().is_some_and(|extension| extension == "jsonl") {
            find(&entry.path(), found)?;
        }
    }
    Ok(())
}

impl Transcript {
    pub fn read(path: &Path) -> std::io::Result<Self> {
        let mut transcript = Self::default();
        for (index, line) in BufReader::new(File::open(path)?).split(b'\n').enumerate() {
            let line = line?;
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            match hookcore::protocol::json::from_slice(line) {
                Ok(row) => transcript.add(&row, path, index + 1),
                Err(_) => transcript.unreadable_lines += usize::from(!line.is_empty()),
            }
        }
        Ok(transcript)
    }

    pub fn past(&self, call: &PastCall) -> Past {
        self.results.get(&call.id).copied().unwrap_or(Past::Unknown)
    }

    fn add(&mut self, row: &Value, path: &Path, line: usize) {
        for block in row.pointer("/message/content").and_then(Value::as_array).into_iter().flatten() {
            match text(block, "/type") {
                "tool_use" => self.calls.push(PastCall {
                    event: json!({
                        "hook_event_name": "PreToolUse",
                        "session_id": text(row, "/sessionId"),
                        "transcript_path": path.to_string_lossy(),
                        "cwd": text(row, "/cwd"),
                        "tool_name": block.get("name"),
                        "tool_input": block.get("input"),
                        "tool_use_id": text(block, "/id"),
                    }),
                    id: text(block, "/id").to_owned(),
                    time: serde_json::from_value(text(row, "/timestamp").into()).ok(),
                    line,
                }),
                "tool_result" => drop(self.results.insert(text(block, "/tool_use_id").to_owned(), past(row, block))),
                _ => {}
            }
        }
    }
}

fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

/// Recent clients record who refused a call. For older ones there is only what the model was told.
fn past(row: &Value, result: &Value) -> Past {
    let told = [text(result, "/content"), text(result, "/content/0/text")].concat();
    let decision = text(row, "/permissionDecision/decision");
    if result.get("is_error") != Some(&Value::Bool(true)) || decision == "accept" {
        Past::Ran
    } else if text(row, "/permissionDecision/reasonCode").starts_with("hook:") || told.starts_with("PreToolUse:") {
        Past::Blocked
    } else if decision == "reject"
        || told.starts_with("The user doesn't want")
        || told.starts_with("Claude requested permission")
    {
        Past::Refused
    } else {
        Past::Ran
    }
}
