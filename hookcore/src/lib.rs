//! Typed hook events and decisions for coding agents, and a host that runs policies as sandboxed
//! WebAssembly components and fails closed.
//!
//! An [`Event`] is what an agent sends a hook, a [`Decision`] is the answer, and a [`Reply`] is that answer as
//! standard output, standard error and an exit code. Build a `Host` once and hand it events; each gives an
//! `Outcome`, which holds the decision and a report on every policy that was asked.
//!
//! ```
//! # #[cfg(feature = "host")] {
//! use hookcore::{Event, Host, Policy, Verdict};
//!
//! let host = Host::builder().policy(Policy::builtin("shell-guard")).build()?;
//! let event = Event::from_value(serde_json::json!({
//!     "hook_event_name": "PreToolUse",
//!     "cwd": "/srv/app",
//!     "tool_name": "Bash",
//!     "tool_input": {"command": "sudo bash -c 'rm -fr ~'"},
//! }))?;
//! assert_eq!(host.evaluate(&event).verdict(), Verdict::Deny);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! With `default-features = false` this crate is the [`protocol`] alone.
//!
//! | Feature | Adds |
//! |---|---|
//! | `agents` | The payloads and replies of Codex, Gemini CLI and the other agents |
//! | `effects` | What a tool call would run and touch |
//! | `services` | Running a process, calling HTTP, asking a model |
//! | `store` | The audit log and approvals |
//! | `engine` | The hooks of `settings.json`, run as Claude Code runs them |
//! | `host` (default) | All of the above, with the sandbox, the built-in policies and `Host` |
//! | `mcp` | `mcp_tool` handlers |
//! | `postgres` | Approvals in PostgreSQL |
#![warn(missing_docs)]

#[cfg(feature = "agents")]
pub mod agents;
#[cfg(feature = "host")]
pub mod config;
#[cfg(feature = "effects")]
pub mod effects;
#[cfg(feature = "engine")]
pub mod engine;
#[cfg(feature = "host")]
mod host;
#[cfg(feature = "host")]
mod mask;
pub mod protocol;
#[cfg(feature = "host")]
mod sandbox;
#[cfg(any(feature = "services", feature = "store"))]
mod secrets;
#[cfg(feature = "services")]
pub mod services;
#[cfg(feature = "store")]
pub mod store;
#[cfg(feature = "host")]
mod work;

#[cfg(feature = "host")]
pub use effects::ToolFields;
#[cfg(feature = "host")]
pub use host::{
    Act, BuildError, Call, Failure, FailureKind, Handler, Host, HostBuilder, Options, Outcome, Oversight, Policy,
    PolicyInfo, Report, ToolCall, Trouble,
};
#[cfg(feature = "host")]
#[doc(hidden)] // Shared with hookcli; not part of the API.
pub use mask::{MaskedStream, withheld};
pub use protocol::{Decision, Event, EventKind, Reply, Verdict};
#[cfg(feature = "host")]
pub use sandbox::StandIns;
