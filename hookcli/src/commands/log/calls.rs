//! Finds a logged tool call by its id, and reads its input back.

use anyhow::{Context as _, ensure};
use hookcore::store::audit::{AuditLog, Record};
use serde_json::{Value, json};

use crate::context::Context;

const SHORT_ID: usize = 8;

pub struct LoggedCall {
    pub record: Record,
    pub tool: String,
    /// Without a file's content, which the log never holds.
    pub input: Value,
}

/// The end of the id, which is the part that is random.
pub fn short_id(record: &Record) -> &str {
    record.id.get(record.id.len().saturating_sub(SHORT_ID)..).unwrap_or(&record.id)
}

pub fn is_call(record: &Record) -> bool {
    record.tool.is_some() && matches!(record.event.as_str(), "PreToolUse" | "PermissionRequest")
}

/// The latest record that is wanted.
pub fn latest(context: &Context, wanted: impl Fn(&Record) -> bool) -> anyhow::Result<Option<Record>> {
    let (log, mut found) = (AuditLog::in_data_dir(&context.dirs.data), None);
    log.read(&mut log.rewind(1, &wanted)?, |record, _| {
        found = Some(record).filter(&wanted).or(found.take());
        anyhow::Ok(())
    })?;
    Ok(found)
}

/// Whether `id` is the record's, in full or as the log shows it, or that of its request for approval.
pub fn has_id(record: &Record, id: &str) -> bool {
    short_id(record) == id || record.id == id || record.approval.as_ref().is_some_and(|request| request.id == id)
}

/// `id` may be `last`.
pub fn find_call(id: &str, context: &Context) -> anyhow::Result<LoggedCall> {
    let record = latest(context, |record| is_call(record) && (id == "last" || has_id(record, id)))?;
    LoggedCall::of(
        record.with_context(|| format!("the log has no tool call `{id}`; `hookcli log` shows each one's id"))?,
    )
}

impl LoggedCall {
    pub fn of(record: Record) -> anyhow::Result<Self> {
        let (tool, summary) = (record.tool.clone().unwrap_or_default(), &record.summary);
        ensure!(!summary.ends_with('…'), "the log holds only the start of that call");
        let input = match tool.as_str() {
            "Read" | "Write" | "Delete" => json!({"file_path": summary}),
            "Edit" => json!({"file_path": summary, "new_string": ""}),
            "NotebookEdit" => json!({"notebook_path": summary}),
            "WebFetch" => json!({"url": summary}),
            "Bash" | "PowerShell" => json!({"command": summary}),
            _ => serde_json::from_str(summary)
                .ok()
                .filter(Value::is_object)
                .with_context(|| format!("the log doesn't hold the input of that `{tool}` call"))?,
        };
        Ok(Self { record, tool, input })
    }
}
