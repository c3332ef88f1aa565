//! Claude Code's hook protocol: what a hook is sent, and what it may answer.
//!
//! An [`Event`] is parsed from a hook's standard input. A [`Decision`] is the answer to it, and a [`Reply`] is
//! that answer as standard output, standard error and an exit code. [`EventKind`] knows what each event can do.
//!
//! ```
//! use hookcore::protocol::{Decision, Event, Reply};
//!
//! let input = br#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "reboot"}}"#;
//! let event = Event::from_slice(input)?;
//! let reply = Reply::encode(event.kind(), &Decision::deny("Not during office hours."));
//! assert_eq!(reply.exit_code, 2);
//! assert_eq!(reply.decode(event.kind())?, Decision::deny("Not during office hours."));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod decision;
mod decode;
mod event;
#[doc(hidden)] // Shared with hookcli; not part of the API.
pub mod json;
mod kind;
mod output;
pub mod payload;
mod reply;
pub mod schema;
pub mod tool;
#[doc(hidden)] // Shared with hookcli and the built-in policies; not part of the API.
pub mod tool_names;
mod typed;
#[doc(hidden)] // Shared with hookcli; not part of the API.
pub mod visible;

pub use decision::{Decision, ElicitationAction, Extra, Verdict};
pub use decode::ReplyError;
pub use event::{Event, Origin, ProtocolError};
pub use kind::{EventKind, Role};
pub use reply::Reply;

#[cfg(any(feature = "agents", feature = "engine"))]
pub(crate) use decision::joined;
#[cfg(feature = "agents")]
pub(crate) use json::parse_json;
