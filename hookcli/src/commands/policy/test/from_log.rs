//! Turns a logged call into a case.

use std::path::Path;

use anyhow::Context as _;
use serde_json::{Value, json};

use super::cases::Expected;
use crate::commands::log;
use crate::context::Context;
use crate::terminal::{say, text};
use crate::wiring::file;

pub fn add_case(id: &str, expect: Option<Expected>, cases: &Path, context: &Context) -> anyhow::Result<()> {
    let call = log::find_call(id, context)?;
    let expect = expect.map_or(json!(call.record.verdict), |expect| json!(expect));
    let mut case = toml_edit::Table::new();
    let mut set =
        |key: &str, value: &Value| anyhow::Ok(case.insert(key, toml::Value::try_from(value)?.to_string().parse()?));
    match call.input.get("command").filter(|_| call.tool == "Bash") {
        Some(command) => set("command", command)?,
        None => {
            set("tool", &json!(call.tool)).and(set("input", &in_project(call.input, call.record.cwd.as_deref())))?
        }
    };
    set("expect", &expect)?;
    case.fmt();

    let before = file::read(cases).with_context(|| format!("cannot read {}", cases.display()))?.unwrap_or_default();
    let added = format!("[[case]]\n{case}");
    let appended = format!("{}{added}", if before.is_empty() { "" } else { "\n\n" });
    let appended = if before.contains("\r\n") { appended.replace('\n', "\r\n") } else { appended };
    file::write(cases, before.trim_end().to_owned() + &appended)?;
    if !context.json {
        say!("{}", text(&format!("Added to {}:\n\n{added}", cases.display())))?;
    }
    Ok(())
}

/// A case happens in a project of its own.
fn in_project(mut input: Value, cwd: Option<&str>) -> Value {
    if let Some((Value::String(path), cwd)) = input.get_mut("file_path").zip(cwd) {
        *path = path.strip_prefix(&format!("{cwd}/")).unwrap_or(path).to_owned();
    }
    input
}
