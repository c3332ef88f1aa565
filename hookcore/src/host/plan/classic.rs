//! The five classic kinds of handler, as policies of our own config.
//!
//! They run as they would from `settings.json`, outside the sandbox. The host selects, orders, merges and audits them
//! like any policy with side effects, and every failure of theirs fails closed.

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use super::means::{Means, Services};
use crate::config::PolicyTable;
use crate::engine::handlers::Invocation;
use crate::engine::{Action, Hook, Matcher, Surroundings, as_seen_by, limit_if_relabelled};
use crate::host::policy::{Call, Code, Handler};
use crate::protocol::Decision;

/// Claude Code's own ten minutes would outlast the hook that we run in.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// The code for a table's `handler`, if it has one.
pub(super) fn code(table: &mut PolicyTable, means: &Means) -> Result<Option<Code>, &'static str> {
    let Some(hook) = table.handler.clone() else { return Ok(None) };
    if table.on.as_ref().is_none_or(Vec::is_empty) {
        return Err("a `handler` needs its events, such as on = \"PreToolUse\"");
    }
    table.timeout = table.timeout.or(hook.timeout).or(Some(DEFAULT_TIMEOUT));

    let mut services = Services::default();
    match &hook.action {
        Action::Prompt { .. } | Action::Agent { .. } => {
            services.model = Some(means.model.clone().ok_or("this `handler` needs a [model] table in its own scope")?);
        }
        Action::McpTool { server, .. } => {
            services.mcp = Some(means.mcp(server).ok_or("this handler's `server` is not in [mcp-servers]")?);
        }
        _ => {}
    }
    let matcher = Matcher::new(table.matcher.as_deref().unwrap_or_default());
    Ok(Some(Code::Native(Arc::new(Classic { hook, matcher, services }))))
}

struct Classic {
    hook: Hook,
    matcher: Matcher,
    services: Services,
}

impl Handler for Classic {
    fn handle(&self, call: &Call<'_>) -> Result<Decision, Box<dyn Error + Send + Sync>> {
        let event = as_seen_by(&self.matcher, call.event()).unwrap_or_else(|| call.event().clone());
        let (project, home) = (call.workspace().project(), call.workspace().home());
        let around = Surroundings { project, home, effects: &|| Some(call.effects().clone()) };
        if self.hook.condition.as_ref().is_some_and(|condition| !condition.holds(&event, &around)) {
            return Ok(Decision::abstain());
        }
        let invocation = Invocation {
            event: &event,
            project,
            env: &BTreeMap::new(),
            deadline: call.deadline(),
            model: self.services.model.as_deref(),
            mcp: self.services.mcp.as_deref(),
            settings: None,
            failure_blocks: true,
            prepare: &|job| job,
        };
        let mut decision = invocation.run(&self.hook.action)?.strict_decision(event.kind())?;
        limit_if_relabelled(&mut decision, &event, call.event());
        Ok(decision)
    }

    fn has_side_effects(&self) -> bool {
        true
    }
}
