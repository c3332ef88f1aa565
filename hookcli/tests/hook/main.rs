//! `run`, `check`, `list`, `trust` and `schema`, through the real binary.
#![cfg(test)]

mod faults;
mod reports;
mod run;
mod scopes;
#[path = "../support/mod.rs"]
mod support;
mod trust;
#[cfg(unix)]
mod vanishing;

/// A built-in, as a file. Under another name it is a stranger's policy like any other.
const GUARD: &[u8] = include_bytes!("../../../hookcore/assets/policies/shell-guard.wasm");
const FORCE_PUSH: &str = "git push --force origin main";

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text:?}");
    }
}

/// The same component with another digest, grown by a custom section of about `bytes`.
fn padded(component: &[u8], bytes: u32) -> Vec<u8> {
    let size = (0..5).map(|index| ((bytes + 1) >> (7 * index)) as u8 & 0x7f | if index < 4 { 0x80 } else { 0 });
    component.iter().copied().chain([0]).chain(size).chain(std::iter::repeat_n(0, bytes as usize + 1)).collect()
}
