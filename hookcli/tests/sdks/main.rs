//! Writing, testing and sharing policies.
#![cfg(test)]
#![cfg(unix)]

mod adding;
mod cases;
mod conformance;
mod drafts;
mod guide;
mod languages;
mod registry;
#[path = "../support/server.rs"]
mod server;
mod signing;
#[path = "../support/mod.rs"]
mod support;
mod toolchains;

use crate::support::Ran;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
/// It asks for the grants that its settings name, and makes the calls that an event names.
const PROBE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/probe.wasm");

#[track_caller]
fn assert_says(ran: &Ran, code: i32, parts: &[&str]) {
    let said = format!("{}{}", ran.stdout, ran.stderr);
    assert_eq!(ran.code, code, "{said}");
    for part in parts {
        assert!(said.contains(part), "no {part:?} in:\n{said}");
    }
}
