//! Requests for a person's say on one call, kept in SQLite, in PostgreSQL or on a `hookcli serve`.
//!
//! A request covers one session, one tool and one exact input. However many hooks and servers race, one of them opens
//! it, one person decides it, and one call spends it.
//!
//! ```
//! use hookcore::store::approvals::{self, Call, Kind, Query, Ruling, State};
//!
//! # let data_dir = tempfile::tempdir()?;
//! let store = approvals::in_data_dir(data_dir.path());
//! let event = hookcore::Event::from_slice(br#"{"hook_event_name": "PreToolUse", "session_id": "s1",
//!     "tool_name": "Bash", "tool_input": {"command": "make deploy"}}"#)?;
//! let query = Query::new(Call::of(&event, Kind::Held), std::time::Duration::from_secs(3600));
//!
//! let request = store.consult(&query)?.request.ok_or("not opened")?;
//! store.decide(&request.id, &Ruling::new(true, "release-lead", None))?;
//! assert_eq!(store.consult(&query)?.request.map(|request| request.state), Some(State::Used));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod call;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "postgres")]
mod postgres_tls;
#[cfg(feature = "services")]
mod remote;
mod request;
mod sql;
mod sqlite;

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use call::{Call, Kind};
pub use request::{Request, Ruling, State};

use super::StoreError;
use crate::protocol::Event;

/// How long any one operation may wait for a lock or a server.
const PATIENCE: Duration = Duration::from_secs(8);

/// Where requests are kept. Every method blocks, for a bounded time, and may be called inside a tokio runtime.
pub trait ApprovalStore: Send + Sync {
    /// Finds the call's live request, opening or spending it if the query says so.
    fn consult(&self, query: &Query) -> Result<Answer, StoreError>;

    /// Approves or denies a pending request, or withdraws an approval that is not spent yet.
    /// Anything else is [`StoreError::NoSuchRequest`] or [`StoreError::Settled`].
    fn decide(&self, id: &str, ruling: &Ruling) -> Result<Request, StoreError>;

    /// The request with this id, or [`StoreError::NoSuchRequest`].
    fn get(&self, id: &str) -> Result<Request, StoreError>;

    /// Up to 500 pending requests, or requests in any state: held calls before blocked ones, and newest first.
    fn list(&self, all: bool) -> Result<Vec<Request>, StoreError>;

    /// Finds what would keep a hook from using the store, such as damage or a wrong token. It changes no request.
    fn check(&self) -> Result<(), StoreError> {
        let nothing = Event::from_value(serde_json::json!({ "hook_event_name": "Check" }));
        let call = Call::of(&nothing.map_err(|error| StoreError::Backend(error.to_string()))?, Kind::Held);
        self.consult(&Query { open: false, spend: false, ..Query::new(call, Duration::ZERO) }).map(drop)
    }
}

/// What a hook asks the store.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Query {
    /// The call in question.
    pub call: Call,
    /// Whether to open a request if none is live. Default: true.
    pub open: bool,
    /// Whether to spend an approval. Default: true.
    pub spend: bool,
    /// How long a new request waits for a person, and then how long their decision stands.
    pub lifetime_ms: u64,
}

impl Query {
    /// Opens a request for the call, or spends its approval.
    pub fn new(call: Call, lifetime: Duration) -> Self {
        Self { call, open: true, spend: true, lifetime_ms: u64::try_from(lifetime.as_millis()).unwrap_or(u64::MAX) }
    }
}

/// What the store says to a [`Query`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answer {
    /// The live request. It is [`State::Used`] only for the one query that spent it.
    pub request: Option<Request>,
    /// Whether this query opened it, and so should announce it.
    pub opened: bool,
}

/// The store in a data folder. The file is created by the first request.
pub fn in_data_dir(data_dir: &Path) -> Box<dyn ApprovalStore> {
    Box::new(sql::SqlStore(sqlite::Sqlite::new(data_dir.join("approvals.db"))))
}

/// The store in a `postgres://` database, or on the `hookcli serve` at an `http(s)://` URL, which needs a token.
/// It connects on first use.
pub fn at_url(url: &str, token: Option<&str>) -> Result<Box<dyn ApprovalStore>, StoreError> {
    through_proxy(url, token, None)
}

/// The same, reaching a `hookcli serve` on another machine through this HTTP proxy, if there is one.
#[cfg_attr(not(feature = "services"), expect(unused_variables))]
pub fn through_proxy(
    url: &str,
    token: Option<&str>,
    proxy: Option<&str>,
) -> Result<Box<dyn ApprovalStore>, StoreError> {
    // The URL may hold a password, so no message repeats it.
    match url.split_once("://").map(|(scheme, _)| scheme) {
        #[cfg(feature = "postgres")]
        Some("postgres" | "postgresql") => Ok(Box::new(sql::SqlStore(postgres::Postgres::new(url)?))),
        #[cfg(feature = "services")]
        Some("http" | "https") => Ok(Box::new(remote::Remote::new(url, token, proxy)?)),
        Some(scheme) => Err(StoreError::Backend(format!("this build cannot keep approvals at a {scheme}:// URL"))),
        None => Err(StoreError::Backend("the approvals URL must start with https://, http:// or postgres://".into())),
    }
}
