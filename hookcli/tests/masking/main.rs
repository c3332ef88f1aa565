//! Secrets stay out of what the model reads.
#![cfg(test)]
#![cfg(unix)]

mod agents;
mod live;
mod output;
mod policies;
mod sandbox;
#[path = "../support/mod.rs"]
mod support;
mod wrapper;
mod writing;

use serde_json::{Value, json};

use crate::support::{Home, Ran};

const PASSWORD: &str = "Zq7-w0mbat/Lk&29";
const MARKER: &str = "[hidden: DB_PASSWORD]";

/// A project whose `.env` holds [`PASSWORD`].
fn project() -> Home {
    let home = Home::new();
    home.write(".env", format!("NODE_ENV=development\nDB_PASSWORD='{PASSWORD}'\n"));
    home
}

fn after(home: &Home, tool: &str, input: Value, response: Value) -> Value {
    home.event("PostToolUse", json!({"tool_name": tool, "tool_input": input, "tool_response": response}))
}

fn after_bash(home: &Home, command: &str, stdout: &str) -> Value {
    after(home, "Bash", json!({"command": command}), json!({"stdout": stdout, "stderr": "", "interrupted": false}))
}

fn replaced(ran: &Ran) -> Value {
    assert!(!format!("{ran:?}").contains("w0mbat"), "{ran:?}");
    ran.json()["hookSpecificOutput"]["updatedToolOutput"].clone()
}
