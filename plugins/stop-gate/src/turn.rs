//! Tells a turn that changed something from one that only answered a question.

use std::time::Duration;

use hookpolicy::state::{self, Scope};
use hookpolicy::{Event, Kind, Result};

use crate::snapshot::Snapshot;

/// Claude Code's own subagents that can't edit. Compaction ends with a SubagentStop of no type.
const READ_ONLY_AGENTS: [&str; 4] = ["Explore", "Plan", "claude-code-guide", ""];
/// A prompt waits for this look. Without it, the turn counts as having changed something.
const FIRST_LOOK: Duration = Duration::from_secs(3);

/// The work of the main agent or of a subagent, from its prompt to the stop that is let through.
pub(crate) struct Turn<'a> {
    event: &'a Event,
    key: String,
}

impl<'a> Turn<'a> {
    pub(crate) fn of(event: &'a Event) -> Self {
        Self { event, key: format!("began:{}:{}", event.text("/agent_id").unwrap_or_default(), event.project_dir()) }
    }

    /// A prompt that is typed while the agent works, or after an interrupt, leaves the earlier start standing.
    pub(crate) fn begin(&self) {
        let start = Snapshot::take_within(self.event.project_dir(), FIRST_LOOK).as_ref().map(mark).unwrap_or_default();
        // No prompt is to be blocked over this.
        state::swap(Scope::Session, &self.key, None, Some(&start)).ok();
    }

    pub(crate) fn only_reads(&self) -> bool {
        let kind = self.event.text("/agent_type").filter(|_| self.event.kind() == Kind::SubagentStop);
        kind.is_some_and(|kind| READ_ONLY_AGENTS.contains(&kind.as_str()))
            || self.event.text("/permission_mode").as_deref() == Some("plan")
    }

    pub(crate) fn changed_nothing(&self, now: Option<&Snapshot>) -> Result<bool> {
        Ok(now.is_some() && state::get(Scope::Session, &self.key)? == now.map(mark))
    }

    pub(crate) fn end(&self) -> Result<()> {
        if self.event.kind() != Kind::TaskCompleted {
            state::remove(Scope::Session, &self.key)?;
        }
        Ok(())
    }
}

fn mark(snapshot: &Snapshot) -> String {
    format!("{} {}", snapshot.tracked, snapshot.untracked)
}
