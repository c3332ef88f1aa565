//! Asks before a session goes past so many tool calls or minutes, which ends a loop that nobody is watching.

use hookpolicy::state::{self, Scope};
use hookpolicy::{Decision, Event, Kind, Manifest, Policy, Result, abstain, ask, context, runtime};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SessionBudget {
    calls: u64,
    /// Counted from the first call.
    minutes: u64,
}

impl Default for SessionBudget {
    fn default() -> Self {
        Self { calls: 500, minutes: 240 }
    }
}

hookpolicy::export!(SessionBudget);

impl Policy for SessionBudget {
    fn manifest(&self) -> Result<Manifest> {
        let manifest = Manifest::new("session-budget").description("Asks before a session goes on for too long.");
        Ok(manifest.on(Kind::PreToolUse).on(Kind::PostToolUse).grant_state())
    }

    fn evaluate(&self, event: &Event) -> Result<Decision> {
        let call = event.text("/tool_use_id").unwrap_or_default();
        let asked = format!("asked:{call}");
        if event.kind() == Kind::PostToolUse {
            // The call that was asked about has run, so a person has granted another budget.
            if state::get(Scope::Session, &asked)?.is_some() {
                [&asked, "calls", "began"].iter().try_for_each(|key| state::remove(Scope::Session, key))?;
            }
            return Ok(abstain());
        }

        let number = |text: Option<&str>| text.and_then(|text| text.parse::<u64>().ok());
        let update = |key, change: &dyn Fn(Option<u64>) -> u64| -> Result<u64> {
            let new = state::update(Scope::Session, key, |old| Some(change(number(old)).to_string()))?;
            Ok(number(new.as_deref()).unwrap_or_default())
        };
        let now = runtime::now_ms();
        let calls = update("calls", &|old| old.unwrap_or(0) + 1)?;
        let minutes = now.saturating_sub(update("began", &|old| old.unwrap_or(now))?) / 60_000;

        if calls > self.calls || minutes >= self.minutes {
            state::set(Scope::Session, &asked, "")?;
            return Ok(ask(format!("This session has made {calls} calls in {minutes} minutes. A yes grants as many again.")).rule("spent"));
        }
        if calls == self.calls * 9 / 10 {
            return Ok(context(format!("{} tool calls are left in this session's budget. Start to wrap up.", self.calls - calls)));
        }
        Ok(abstain())
    }
}
