//! A request and its life: pending, then approved and used, or denied, or expired.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Call;
use crate::store::audit::{ApprovalNote, Record};
use crate::store::{StoreError, Time};

/// Where a request stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum State {
    /// Nobody has decided.
    Pending,
    /// The next matching call will go through.
    Approved,
    /// Matching calls are refused until it expires.
    Denied,
    /// The approval was spent.
    Used,
    /// Nobody decided, or no call came, in time.
    Expired,
}

impl fmt::Display for State {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Pending => "pending",
            Self::Approved => "approved",
            Self::Denied => "denied",
            Self::Used => "used",
            Self::Expired => "expired",
        })
    }
}

/// A request for a person's say on one call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// Short enough to type. It is no secret: knowing it grants nothing.
    pub id: String,
    /// Where it stands.
    pub state: State,
    /// What it is about.
    #[serde(flatten)]
    pub call: Call,
    /// When it was opened.
    pub created: Time,
    /// When it, or the decision on it, lapses.
    pub expires: Time,
    /// Who decided.
    pub by: Option<String>,
    /// What they said, which the model hears after a denial.
    pub note: Option<String>,
}

impl Request {
    /// A pending request, for an [`ApprovalStore`](super::ApprovalStore) of your own.
    pub fn new(id: impl Into<String>, call: Call, created: Time, expires: Time) -> Self {
        Self { id: id.into(), state: State::Pending, call, created, expires, by: None, note: None }
    }

    /// The audit record of the decision that was just made on it.
    pub fn decision_record(&self) -> Record {
        let mut record = Record::new(if self.state == State::Denied { "deny" } else { "approve" }, &self.call.text);
        record.agent = Some(Record::text(&self.call.agent));
        record.session = Some(self.call.session.clone());
        record.cwd = Some(self.call.cwd.clone());
        record.tool = Some(self.call.tool.clone());
        record.reason = self.note.as_deref().map(Record::text);
        record.approval = Some(self.audit_note());
        record.by.clone_from(&self.by);
        record
    }

    /// The error for a ruling that comes too late.
    pub(crate) fn settled(&self) -> StoreError {
        let Self { id, state, expires, .. } = self;
        let by = self.by.as_deref().unwrap_or("someone");
        StoreError::Settled(match state {
            State::Expired => format!("request {id} expired at {expires}; the next attempt opens a new one"),
            State::Used => format!("request {id} was already approved by {by}, and used"),
            _ => format!("request {id} was already {state} by {by}"),
        })
    }

    pub(crate) fn audit_note(&self) -> ApprovalNote {
        ApprovalNote { id: self.id.clone(), state: self.state.to_string() }
    }
}

/// A person's decision.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ruling {
    /// Yes or no.
    pub approve: bool,
    /// Who decided. A server puts the token's name here instead.
    pub by: String,
    /// Why.
    pub note: Option<String>,
    /// Whether it holds only for a request that nobody has decided. Default: false, so a denial withdraws an approval.
    pub if_pending: bool,
}

impl Ruling {
    /// A decision by this person. A blank note is none.
    pub fn new(approve: bool, by: &str, note: Option<&str>) -> Self {
        let note = note.map(str::trim).filter(|note| !note.is_empty());
        Self { approve, by: by.to_owned(), note: note.map(str::to_owned), if_pending: false }
    }

    /// The state that it gives a request.
    pub(crate) fn state(&self) -> State {
        if self.approve { State::Approved } else { State::Denied }
    }

    /// Whether it can overrule an approval that is not spent yet.
    pub(crate) fn withdraws(&self) -> bool {
        !self.approve && !self.if_pending
    }
}
