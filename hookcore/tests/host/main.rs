//! The host and its sandbox, through the public API and with real guests.
#![cfg(test)]
#![cfg(feature = "host")]

mod builtins;
mod cache;
mod config;
mod failing_closed;
mod guest;
mod limits;
mod merging;
mod selection;
mod tool_calls;

use std::path::Path;

use hookcore::{Decision, Event, EventKind, Host, HostBuilder, Policy};
use serde_json::{Value, json};

/// Shares compiled built-ins between tests.
fn cached() -> HostBuilder {
    Host::builder().home_dir("/home/dev").cache_dir(Path::new(env!("CARGO_TARGET_TMPDIR")).join("hookcli-cache"))
}

fn event(name: &str, fields: Value) -> Event {
    let mut event = json!({"hook_event_name": name, "session_id": "s1", "cwd": "/home/dev/project"});
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    Event::from_value(event).unwrap()
}

fn on_bash(name: &str, command: &str) -> Event {
    event(name, json!({"tool_name": "Bash", "tool_input": {"command": command}}))
}

fn bash(command: &str) -> Event {
    on_bash("PreToolUse", command)
}

/// Gives the same answer to every event.
fn answering(name: &str, decision: Decision) -> Policy {
    Policy::native(name, EventKind::ALL, move |_: &hookcore::Call<'_>| Ok(decision.clone()))
}

fn failing(name: &str) -> Policy {
    Policy::native(name, EventKind::ALL, |_: &hookcore::Call<'_>| Err("it is broken".into()))
}

fn host_of(policies: impl IntoIterator<Item = Policy>) -> Host {
    policies.into_iter().fold(Host::builder(), HostBuilder::policy).build().unwrap()
}

#[track_caller]
fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text:?}");
    }
}
