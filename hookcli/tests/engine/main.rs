//! The hook engine, the classic handlers in our own config, `dispatch` and `doctor`.
#![cfg(test)]
#![cfg(unix)]

mod differential;
mod dispatch;
mod doctor;
mod mcp;
mod own_config;
#[path = "../support/server.rs"]
mod server;
mod servers;
#[path = "../support/mod.rs"]
mod support;

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::Home;

/// Settings with one handler.
fn hooked(event: &str, matcher: &str, handler: Value) -> Value {
    json!({"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}})
}

fn shell(line: &str) -> Value {
    json!({"type": "command", "command": line})
}

fn script(home: &Home, path: &str, body: &str) {
    let path = home.write(path, format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}
