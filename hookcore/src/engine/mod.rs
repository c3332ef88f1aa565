//! Runs the hooks of `settings.json` as Claude Code runs them, for an agent of your own.
//!
//! [`Settings`] holds the files, an [`Engine`] runs their hooks, and each event yields a [`Dispatch`]: one merged
//! decision, and what every hook did. Like the client, and unlike `Host`, this fails open unless a hook says
//! `"onFailure": "block"`, and it runs whatever the files name: load a project's only once its folder is trusted.
//!
//! ```
//! # #[cfg(unix)] {
//! use hookcore::engine::{Engine, Settings, SettingsFile, Source};
//! use hookcore::protocol::{Decision, Event};
//!
//! let json = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo 'Run the tests.' >&2; exit 2"}]}]}}"#;
//! let mut settings = Settings::default();
//! settings.add(SettingsFile::parse(Source::User, "settings.json", json));
//! let engine = Engine::builder(".").settings(settings).build()?;
//!
//! let event = Event::from_slice(br#"{"hook_event_name": "Stop"}"#)?;
//! assert_eq!(engine.dispatch(&event).decision, Decision::deny("Run the tests."));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod background;
mod builder;
mod condition;
mod dispatch;
pub(crate) mod handlers;
mod hook;
mod matcher;
#[cfg(feature = "mcp")]
mod mcp;
mod merge;
mod outcome;
mod pending;
mod select;
mod settings;
pub(crate) mod text;

pub use builder::{EngineBuilder, NativeHook};
pub use condition::Condition;
pub use dispatch::Engine;
pub use handlers::{HookError, McpClient};
pub use hook::{Action, Hook, OnFailure, Shell};
pub use matcher::Matcher;
#[cfg(feature = "mcp")]
pub use mcp::{McpServer, McpServers, SseType};
pub use outcome::{Dispatch, Run};
pub use pending::Pending;
pub use settings::{Entry, Plugin, Problem, Settings, SettingsError, SettingsFile, Source};
#[cfg(feature = "host")]
pub(crate) use {
    condition::Surroundings,
    select::{as_seen_by, limit_if_relabelled},
};
