//! Approvals, pauses, the audit log, `replay` and `serve`.
#![cfg(test)]
#![cfg(unix)]

mod doctor;
mod exceptions;
mod export;
mod frozen;
mod held;
mod live;
mod log;
mod overrides;
mod page;
mod postgres;
mod replay;
mod required;
mod serve;
#[path = "../support/server.rs"]
mod server;
mod serving;
mod stopping;
mod stores;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;

use crate::support::{Home, Ran, finish};

const HOLD_DEPLOYS: &str = "[policy.approval.settings]\npresets = ['deploys', 'database-writes']\n";
const DEPLOY: &str = "kubectl apply -f app.yaml";

/// Runs the hook as `claude -p` would.
fn headless(home: &Home, event: &Value) -> Ran {
    let mut command = home.command(&["run"]);
    command.env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli");
    finish(command, event.to_string().as_bytes())
}

fn pending(home: &Home) -> Vec<Value> {
    home.hookcli(&["approvals", "list", "--json"]).json().as_array().unwrap().clone()
}

fn only_pending_id(home: &Home) -> String {
    let pending = pending(home);
    assert_eq!(pending.len(), 1, "{pending:?}");
    pending[0]["id"].as_str().unwrap().into()
}

#[track_caller]
fn approve(home: &Home, id: &str) {
    let ran = home.hookcli(&["approvals", "approve", id]);
    assert_eq!(ran.code, 0, "{ran:?}");
}

fn records(home: &Home, filters: &[&str]) -> Vec<Value> {
    let ran = home.hookcli(&[&["log", "--json"], filters].concat());
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn in_parallel<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (work, start) = (&work, &std::sync::Barrier::new(count));
    std::thread::scope(|scope| {
        let spawn = |index| {
            scope.spawn(move || {
                start.wait();
                work(index)
            })
        };
        (0..count).map(spawn).collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
