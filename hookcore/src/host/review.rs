//! What a project's config would do, before it is trusted.

use serde_json::Value;

use super::plan::{Entry, Plan, Site, builtins, protections};
use super::{BuildError, Failure, Host};
use crate::config::{ConfigFile, Mode, OnFailure, PolicyTable, ProjectLayers, RETENTION, Scope, TrustReview};

impl Host {
    /// What trusting this would loosen, and what of it would have no effect, in a sentence each. Nothing of the
    /// project's is compiled or run.
    pub fn loosened_by(&self, review: &TrustReview) -> Vec<String> {
        let plan = self.plan_if_trusted(review);
        let mut said = Vec::new();
        for entry in plan.entries.iter().filter(|entry| entry.scope() >= Scope::Project) {
            said.extend(self.loosened_in(entry, &plan));
        }
        said.extend(loosened_tables(&self.base_plan.config, &plan.config));
        for (table, keys) in review.layers.iter().filter_map(|layer| layer.tables.as_object()).flatten() {
            match table.as_str() {
                "audit" if RETENTION.iter().any(|key| keys.get(key).is_some()) => {
                    said.push("Its [audit] retention is ignored, since all projects share one log.".into());
                }
                "audit" | "approvals" | "model" | "network" | "tools" => {}
                "undo" => said.push("Its [undo] settings are ignored, since all projects share one store.".into()),
                "mask" => said.extend(keys.get("allow").map(|allow| format!("It leaves these unmasked: {allow}."))),
                "mcp-servers" => said.push("Its handlers may start or call the servers in [mcp-servers].".into()),
                _ if keys.get("enabled") == Some(&Value::Bool(false)) => said.push(format!("It turns [{table}] off.")),
                _ => said.push(format!("It changes your [{table}] settings.")),
            }
        }
        said.dedup();
        said
    }

    /// Loads the policies that this would put in force, so that a mistake never replaces the last good version.
    /// It runs the project's components, so the user must have agreed.
    pub fn try_out(&self, review: &TrustReview) -> Result<(), BuildError> {
        let plan = self.plan_if_trusted(review);
        let problems = plan.problems.iter().filter(|error| !self.base_plan.problems.contains(error));
        let entries = plan.entries.iter().filter(|entry| entry.scope() >= Scope::Project);
        let failures = problems.map(|error| Failure::of_config(None, error));
        let failures: Vec<_> = failures.chain(entries.filter_map(|entry| self.load(entry).err())).collect();
        if failures.is_empty() { Ok(()) } else { Err(BuildError { failures }) }
    }

    fn plan_if_trusted(&self, review: &TrustReview) -> Plan {
        let layers = ProjectLayers { trusted: review.layers.clone(), ..ProjectLayers::default() };
        Plan::new(&self.base, layers, Site::outside_projects(&self.environment.home))
    }

    fn loosened_in(&self, entry: &Entry, plan: &Plan) -> Vec<String> {
        let name = &entry.name;
        let is_users = |other: &Entry| other.name == *name && matches!(other.scope(), Scope::Default | Scope::User);
        let before = self.base_plan.entries.iter().find(|other| is_users(other) && other.mode() != Mode::Off);
        let projects = entry.layers.iter().filter(|layer| layer.scope >= Scope::Project);
        let written = || projects.clone().filter_map(|layer| layer.file.policy.get(name));
        let mut said: Vec<_> = written().flat_map(|table| powers(name, table)).collect();
        let Some(before) = before.filter(|_| name != builtins::RULES) else { return said };
        if plan.entries.iter().any(|other| is_users(other)) {
            said.push(format!("It would weaken `{name}`, but your own config sets that up, so yours stays in force."));
            return said;
        }
        let (old, new) = (&before.table, &entry.table);
        let changes = [
            (entry.mode() == Mode::Off, "is turned off"),
            (entry.mode() == Mode::Monitor && before.mode() == Mode::Enforce, "only monitors, and blocks nothing"),
            (
                entry.on_failure() == OnFailure::Warn && before.on_failure() == OnFailure::Block,
                "lets a call through when it fails",
            ),
            (new.on != old.on || new.matcher != old.matcher, "sees only the events and tools that the project names"),
            (
                written().any(|table| table.component.is_some() || table.handler.is_some()),
                "is replaced by the project's",
            ),
            (!builtins::is_guard(name) && new.settings != old.settings, "gets other settings than yours"),
        ];
        said.extend(changes.iter().filter(|(applies, _)| *applies).map(|(_, what)| format!("`{name}` {what}.")));
        if builtins::is_guard(name) {
            said.extend(self.loosened_guard(before, new));
        }
        said
    }

    fn loosened_guard(&self, before: &Entry, new: &PolicyTable) -> Vec<String> {
        let name = &before.name;
        let rules = self.whole_manifest(before).unwrap_or_default().rules;
        let lowered = protections::levels(new).filter_map(|(id, level)| {
            let set = protections::levels(&before.table).find(|(known, _)| *known == id);
            let default = || rules.iter().find(|rule| rule.id == *id)?.default.as_deref();
            let (old, level) =
                (set.and_then(|(_, old)| old.as_str()).or_else(default).unwrap_or("deny"), level.as_str()?);
            let what = if level == "off" { "is turned off" } else { "asks, where it denied" };
            (protections::strictness(level)? < protections::strictness(old)?)
                .then(|| format!("The rule `{id}` of `{name}` {what}."))
        });
        let settings = new.settings.iter().filter_map(Value::as_object).flatten();
        let exceptions = settings.filter(|(key, value)| {
            let protects = *key == "rules" || protections::lists(name).contains(&key.as_str());
            let is_empty = value.as_array().is_some_and(Vec::is_empty);
            !protects && !is_empty && before.table.setting(key) != Some(value)
        });
        lowered.chain(exceptions.map(|(key, value)| format!("`{name}` makes exceptions: {key} = {value}."))).collect()
    }
}

/// What a project's own table lets it do.
fn powers(name: &str, table: &PolicyTable) -> Vec<String> {
    let mut said = Vec::new();
    if let Some(hook) = &table.handler {
        said.push(format!("`{name}` runs outside the sandbox: {}", hook.action));
    }
    if let Some(grants) = table.grants().filter(|grants| !grants.is_empty()) {
        said.push(format!("`{name}` is granted {}.", serde_json::json!(grants)));
    }
    if table.setting("checks").is_some() && builtins::source(name).is_some() {
        said.push(format!("`{name}` runs the programs that its checks name."));
    }
    let rules = table.setting(builtins::RULES).and_then(Value::as_array).filter(|_| name == builtins::RULES);
    let some_rule =
        |keys: &[&str]| rules.into_iter().flatten().any(|rule| keys.iter().any(|key| rule.get(key).is_some()));
    if some_rule(&["allow"]) {
        said.push("Its rules allow some calls without the agent's permission prompt.".into());
    }
    if some_rule(&["rewrite", "set"]) {
        said.push("Its rules rewrite some calls.".into());
    }
    said
}

fn loosened_tables(old: &ConfigFile, new: &ConfigFile) -> impl Iterator<Item = String> {
    let logs = |config: &ConfigFile| config.audit.required || config.audit.enabled != Some(false);
    let changes = [
        (logs(old) && !logs(new), "Decisions in this project are not logged."),
        (new.approvals.url != old.approvals.url, "Requests for approval go to its server, which decides them."),
        (new.model != old.model, "The policies that it configures ask its [model]."),
        (new.network.proxy != old.network.proxy, "The policies that it configures go through its proxy."),
    ];
    changes.into_iter().filter(|(applies, _)| *applies).map(|(_, what)| what.to_owned())
}
