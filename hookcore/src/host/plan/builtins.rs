//! The policies that ship with the library. They are ordinary components, built from `plugins/`.

use crate::protocol::EventKind::{self, *};
use crate::sandbox::Source;

struct Builtin {
    name: &'static str,
    digest: &'static str,
    bytes: &'static [u8],
}

macro_rules! builtin {
    ($name:literal, $digest:literal) => {
        Builtin {
            name: $name,
            digest: $digest,
            bytes: include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/policies/", $name, ".wasm")),
        }
    };
}

static BUILTINS: &[Builtin] = include!(concat!(env!("OUT_DIR"), "/builtins.rs"));

/// The policies that are on without any config, and the events that they take then. Knowing these here
/// spares every other event the sandbox, even with a cold cache. A test holds them to the manifests.
pub(in crate::host) const DEFAULTS: &[(&str, &[EventKind])] = &[
    (
        "protect-files",
        &[PreToolUse, PermissionRequest, PreSkillShellCommand, UserPromptSubmit, UserPromptExpansion, ConfigChange],
    ),
    ("secret-scan", &[PreToolUse, PermissionRequest, PreSkillShellCommand, UserPromptSubmit, UserPromptExpansion]),
    ("shell-guard", &[PreToolUse, PermissionRequest, PreSkillShellCommand]),
];

/// These protect nothing: losing a message or a note is no reason to hold up an agent.
pub(in crate::host) const INFORMING: &[&str] = &["memory", "notify"];

/// These run a project's checks, which a pause leaves out altogether.
pub(in crate::host) const CHECKING: &[&str] = &["after-edit", "stop-gate"];

/// The only policy that a project can configure without being trusted.
pub(in crate::host) const RULES: &str = "rules";

/// Whether it is a built-in that only objects to calls, with no side effects.
pub(in crate::host) fn is_guard(name: &str) -> bool {
    name == "approval" || DEFAULTS.iter().any(|(default, _)| *default == name)
}

pub(in crate::host) fn names() -> impl Iterator<Item = &'static str> {
    BUILTINS.iter().map(|builtin| builtin.name)
}

pub(in crate::host) fn source(name: &str) -> Option<Source> {
    let builtin = BUILTINS.iter().find(|builtin| builtin.name == name)?;
    Some(Source::Embedded { bytes: builtin.bytes, digest: builtin.digest })
}
