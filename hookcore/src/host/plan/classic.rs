//! The five classic kinds of handler, as policies of our own config.
//!
//! They run as they would from `settings.json`, outside the sandbox. The host selects, orders, merges and audits them
//! like any policy with side effects, and every failure of theirs fails closed.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::config::{ConfigFile, Layer, PolicyTable, Scope, merged_tables};
use crate::engine::handlers::Invocation;
use crate::engine::{Action, Hook, Matcher, McpClient, Surroundings, as_seen_by, limit_if_relabelled};
use crate::host::policy::{Call, Code, Handler};
use crate::protocol::Decision;
use crate::services::model::Model;

/// Claude Code's own ten minutes would outlast the hook that we run in.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// What handlers call out to.
#[derive(Clone, Default)]
pub(in crate::host) struct Services {
    pub(in crate::host) model: Option<Arc<dyn Model>>,
    pub(in crate::host) mcp: Option<Arc<dyn McpClient>>,
}

pub(in crate::host) struct Around<'a> {
    /// The embedder's, which come before the config's.
    pub(in crate::host) given: &'a Services,
    pub(in crate::host) config: &'a ConfigFile,
    pub(in crate::host) layers: &'a [Arc<Layer>],
    pub(in crate::host) home: &'a Path,
}

/// The code for a table's `handler`, if it has one. `layer` is the last file that configures it.
pub(in crate::host) fn code(
    table: &mut PolicyTable,
    layer: Option<&Layer>,
    around: &Around,
) -> Result<Option<Code>, &'static str> {
    let Some(hook) = table.handler.clone() else { return Ok(None) };
    if table.on.as_ref().is_none_or(Vec::is_empty) {
        return Err("a `handler` needs its events, such as on = \"PreToolUse\"");
    }
    table.timeout = table.timeout.or(hook.timeout).or(Some(DEFAULT_TIMEOUT));

    let scope = layer.map(|layer| layer.scope);
    let administrators;
    let config = if scope == Some(Scope::Managed) {
        // Nobody else may choose the model or the server that judges for the administrator.
        let layers: Vec<_> = around.layers.iter().filter(|layer| layer.scope == Scope::Managed).cloned().collect();
        administrators = merged_tables(&layers).unwrap_or_default();
        &administrators
    } else {
        around.config
    };
    let project = layer.filter(|_| scope >= Some(Scope::Project)).and_then(|layer| layer.path.parent()?.parent());
    let mut services = around.given.clone();
    match &hook.action {
        Action::Prompt { .. } | Action::Agent { .. } if services.model.is_none() => {
            services.model = Some(Arc::new(config.model.clone().ok_or("this `handler` needs a [model] table")?));
        }
        Action::McpTool { server, .. } if services.mcp.is_none() => {
            let client = connection(config, server, project.unwrap_or(around.home));
            services.mcp = Some(client.ok_or("this handler's `server` is not in [mcp-servers]")?);
        }
        _ => {}
    }
    let matcher = Matcher::new(table.matcher.as_deref().unwrap_or_default());
    Ok(Some(Code::Native(Arc::new(Classic { hook, matcher, services }))))
}

#[cfg(feature = "mcp")]
fn connection(config: &ConfigFile, server: &str, folder: &Path) -> Option<Arc<dyn McpClient>> {
    let mut servers = crate::engine::McpServers::new(folder);
    servers.add(server, config.mcp_servers.get(server)?.clone());
    Some(Arc::new(servers))
}

#[cfg(not(feature = "mcp"))]
fn connection(_: &ConfigFile, _: &str, _: &Path) -> Option<Arc<dyn McpClient>> {
    None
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
