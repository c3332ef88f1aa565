//! The answer when an event could not be judged, and its record.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use hookcore::agents::Agent;
use hookcore::protocol::Role;
use hookcore::store::audit::Record;
use hookcore::{Event, EventKind, Reply, Verdict};

/// As much as is known of an event, for refusing it in a form that its sender obeys.
#[derive(Clone)]
pub struct Unjudged {
    agent: Agent,
    event: Option<String>,
    sent: Sent,
}

#[derive(Clone)]
enum Sent {
    /// Its record is made only when it is needed, since that takes redacting.
    Event(Arc<Event>),
    Unreadable(Box<Record>),
}

impl Unjudged {
    pub fn event(event: &Arc<Event>) -> Self {
        Self { agent: Agent::of(event), event: Some(event.name().into()), sent: Sent::Event(Arc::clone(event)) }
    }

    /// For input that is no event, sent to a hook that is registered with this agent and perhaps for this event.
    pub fn input(input: &[u8], agent: Agent, registered: Option<&str>) -> Self {
        let (agent, named) = agent.identify(input);
        let event = named.or_else(|| registered.map(str::to_owned));
        let mut record = Record::of_unreadable(event.as_deref().unwrap_or("unknown"), input);
        record.agent = Some(agent.name().into());
        Self { agent, event, sent: Sent::Unreadable(Box::new(record)) }
    }

    pub fn reply(&self, message: &str) -> Reply {
        let output = match &self.sent {
            Sent::Event(event) => event.json().get("tool_response"),
            Sent::Unreadable(_) => None,
        };
        self.agent.refuse_replacing(self.event.as_deref(), message, hookcore::withheld(output))
    }

    /// The record of [`Self::reply`], which blocks only a gate or an unknown event.
    pub fn into_record(self) -> Record {
        let name = self.event.unwrap_or_default();
        let own = self.agent.events().into_iter().find(|(own, _)| *own == name);
        let kind = own.map_or_else(|| EventKind::from_name(&name), |(_, kind)| kind);
        let mut record = match self.sent {
            Sent::Event(event) => Record::of(&event),
            Sent::Unreadable(record) => *record,
        };
        let blocks = kind == EventKind::Unknown || kind.role() == Role::Gate;
        record.verdict = Some(if blocks { Verdict::Deny } else { Verdict::Abstain });
        if kind != EventKind::Unknown {
            record.event = kind.name().into();
        }
        record
    }
}

/// Waits only so long for `work`: what kept us from judging may be a disk that hangs, and the answer is due.
pub fn within(time: Duration, work: impl FnOnce() + Send + 'static) {
    let (working, ended) = mpsc::channel::<()>();
    let work = move || {
        work();
        drop(working);
    };
    if std::thread::Builder::new().spawn(work).is_ok() {
        ended.recv_timeout(time).ok();
    }
}
