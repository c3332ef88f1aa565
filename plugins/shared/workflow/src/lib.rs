//! What the built-in workflow policies have in common. It uses only the public SDK.

pub mod check;
mod output;
pub mod own_tools;
pub mod paths;
pub mod settings;
pub mod tools;

use std::time::{Duration, UNIX_EPOCH};

use hookpolicy::state::{self, Scope};
use hookpolicy::{Manifest, Result, runtime};

/// The manifest of a built-in whose settings are `S`.
#[macro_export]
macro_rules! manifest {
    ($settings:ty) => {
        $crate::described::<$settings>(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_DESCRIPTION"))
    };
}

#[doc(hidden)]
pub fn described<S: schemars::JsonSchema>(name: &str, description: &str) -> Manifest {
    let schema = schemars::schema_for!(S).to_value();
    Manifest::new(name).version(env!("CARGO_PKG_VERSION")).description(description).settings_schema(schema)
}

/// True only the first time that `topic` comes up in this session, however many hooks race.
pub fn first_mention(topic: &str) -> Result<bool> {
    Ok(state::swap(Scope::Session, &format!("told:{topic}"), None, Some(""))?)
}

/// A timeout for a capability call that leaves the policy time to answer.
pub fn within_deadline(wanted: Duration) -> Duration {
    let remaining = runtime::remaining();
    wanted.min(remaining - (remaining / 5).min(Duration::from_secs(1)))
}

/// Today in UTC, as `2026-01-31`.
pub fn today() -> String {
    let now = humantime::format_rfc3339(UNIX_EPOCH + Duration::from_millis(runtime::now_ms()));
    now.to_string().chars().take(10).collect()
}

/// The text, or as much of its start as fits in `bytes` with an ellipsis.
pub fn shorten(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.into();
    }
    format!("{}…", text.split_at(text.floor_char_boundary(bytes.saturating_sub('…'.len_utf8()))).0)
}

/// FNV-1a. It notices change, and is no defence against a collision made on purpose.
pub fn digest(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}
