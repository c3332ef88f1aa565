//! Write a hook policy for coding agents, to be run as a sandboxed WebAssembly component.
//!
//! A policy looks at an [`Event`] and returns a [`Decision`]. An error or a panic is a failure, which blocks on a gate.
//!
//! ```
//! use hookpolicy::{Decision, Event, Result, abstain, deny};
//!
//! hookpolicy::policy!(no_prod, on = "PreToolUse");
//!
//! fn no_prod(event: &Event) -> Result<Decision> {
//!     for command in event.commands() {
//!         if command.program() == "kubectl" && command.option(&["--namespace", "-n"]) == "prod" {
//!             return Ok(deny("Deploy to prod through the release pipeline."));
//!         }
//!     }
//!     Ok(abstain())
//! }
//! # fn main() {}
//! ```
//!
//! A policy with settings or grants implements [`Policy`] instead. [`process`], [`http`], [`files`], [`state`] and
//! [`model`] reach outside the sandbox, as far as the [`Manifest`] asks and the user grants. Built for anything but
//! WebAssembly, they talk to the stand-ins in `testing`, so plain `cargo test` works.
#![warn(missing_docs)]

mod capabilities;
mod decision;
mod effects;
mod event;
mod glob;
#[cfg_attr(
    not(target_arch = "wasm32"),
    allow(dead_code, unused_imports, reason = "compiled everywhere so that it is checked")
)]
mod guest;
mod kind;
mod manifest;
mod options;
mod parsed;
mod policy;
mod rules;
mod sql;
mod stakes;
#[cfg(not(target_arch = "wasm32"))]
pub mod testing;

pub use serde_json::{self, Value, json};

pub use self::capabilities::{CapabilityError, ErrorKind, files, http, model, process, runtime, state};
pub use self::decision::{Decision, Verdict, abstain, allow, ask, context, defer, deny};
pub use self::effects::{Access, Certainty, Command, File, Word};
pub use self::event::{Event, ToolCall};
pub use self::glob::{Glob, wildcard};
#[cfg(target_arch = "wasm32")]
use self::guest as host;
pub use self::kind::Kind;
pub use self::manifest::Manifest;
pub use self::options::OptionValue;
pub use self::parsed::{CommandOption, Operand, Parsed};
pub use self::policy::Policy;
pub use self::rules::{Level, Levels, Rule};
pub use self::sql::{SqlEffect, Statement};
pub use self::stakes::{FileStatus, Loss};
#[cfg(not(target_arch = "wasm32"))]
use self::testing::host;

/// Any error, or a message: `Err("no such branch".into())`.
pub type Error = Box<dyn std::error::Error>;

/// What a policy's functions return.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What the macros expand to.
#[doc(hidden)]
pub mod __private {
    pub use serde;

    pub use crate::guest::bindings;
    #[cfg(target_arch = "wasm32")]
    pub use crate::policy::Exported;
    pub use crate::policy::NoSettings;
}
