//! Works out the policies in force from the defaults and the config scopes.

pub(super) mod builtins;
mod classic;
mod entry;
mod projects;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(super) use self::classic::Services;
pub(super) use self::entry::{Described, Entry, config_error};
pub(super) use self::projects::ProjectPlans;
use super::Oversight;
use super::policy::{Code, Policy};
use crate::config::{
    ConfigError, ConfigFile, Layer, PolicyTable, ProjectLayers, Scope, merged_tables, nearest, sha256_hex,
};
use crate::sandbox::Source;
use crate::services::model::Model;

/// What every project starts from.
pub(super) struct Base {
    pub(super) policies: Vec<Policy>,
    pub(super) layers: Vec<Arc<Layer>>,
    pub(super) problems: Vec<ConfigError>,
    pub(super) services: Services,
}

/// The policies in force for one project.
#[derive(Default)]
pub(super) struct Plan {
    /// Managed ones first, then by name, so that no outcome depends on the order of a file.
    pub(super) entries: Vec<Entry>,
    /// The tables other than `policy`, merged.
    pub(super) config: ConfigFile,
    /// The embedder's, or else the config's.
    model: Option<Arc<dyn Model>>,
    pub(super) problems: Vec<ConfigError>,
    /// What of the project's config is not in force.
    pub(super) notice: Option<Notice>,
    pub(super) oversight: OnceLock<Oversight>,
}

pub(super) struct Notice {
    pub(super) text: String,
    /// Changes with the config, so that each version is mentioned once.
    pub(super) key: String,
    /// Only rules were added, which mostly work untrusted. It is due only when one of them is overruled.
    pub(super) on_demand: bool,
}

#[derive(Default)]
struct Draft {
    code: Option<Code>,
    /// The `component` that the config names, resolved.
    component: Option<PathBuf>,
    identity: Option<String>,
    table: PolicyTable,
    layers: Vec<Arc<Layer>>,
}

impl Plan {
    pub(super) fn new(base: &Base, project: ProjectLayers, repository: &Path, home: &Path) -> Self {
        let mut plan = Self { notice: notice(&project), problems: base.problems.clone(), ..Self::default() };
        plan.problems.extend(project.problems);
        let layers: Vec<_> = base.layers.iter().cloned().chain(project.trusted.into_iter().map(Arc::new)).collect();
        match merged_tables(&layers) {
            Ok(config) => plan.config = config,
            Err(error) => plan.problems.push(ConfigError::new(layers.last().map(|layer| &*layer.path), None, error)),
        }
        if let Some(model) = &mut plan.config.model {
            model.proxy = model.proxy.take().or_else(|| plan.config.network.proxy.clone());
        }
        plan.model = base.services.model.clone().or_else(|| Some(Arc::new(plan.config.model.clone()?)));

        let mut managed = BTreeMap::<String, Draft>::new();
        let mut shared = BTreeMap::<String, Draft>::new();
        for policy in &base.policies {
            let draft = Draft { code: policy.code.clone(), table: policy.table.clone(), ..Draft::default() };
            if shared.insert(policy.name.clone(), draft).is_some() {
                plan.problems.push(config_error(&[], &policy.name, "two policies have this name"));
            }
        }
        for layer in &layers {
            let drafts = if layer.scope == Scope::Managed { &mut managed } else { &mut shared };
            for (name, table) in &layer.file.policy {
                match check_name(name, table) {
                    Ok(()) => drafts.entry(name.clone()).or_default().apply(layer, table, repository, home),
                    Err(message) => plan.problems.push(config_error(&[Arc::clone(layer)], name, message)),
                }
            }
        }
        for (name, mut draft) in managed.into_iter().chain(shared) {
            let around = classic::Around { given: &base.services, config: &plan.config, layers: &layers, home };
            match classic::code(&mut draft.table, draft.layers.last().map(Arc::as_ref), &around) {
                Ok(code) => plan.add(name, Draft { code: code.or(draft.code), ..draft }, false),
                Err(message) => plan.problems.push(config_error(&draft.layers, &name, message)),
            }
        }
        // Of an untrusted config only the settings of `rules` count, in an instance of their own.
        for layer in project.untrusted.into_iter().map(Arc::new) {
            if let Some(settings) = layer.file.policy.get(builtins::RULES).and_then(|rules| rules.settings.clone()) {
                let mode = layer.file.policy.get(builtins::RULES).and_then(|rules| rules.mode);
                let table = PolicyTable { settings: Some(settings), mode, ..PolicyTable::default() };
                plan.add(builtins::RULES.into(), Draft { table, layers: vec![layer], ..Draft::default() }, true);
            }
        }
        plan
    }

    fn add(&mut self, name: String, draft: Draft, untrusted: bool) {
        let Draft { code, identity, table, layers, .. } = draft;
        let mut code = match code.or_else(|| builtins::source(&name).map(Code::Component)) {
            Some(code) => code,
            None => {
                let hint = nearest(&name, builtins::names()).map(|name| format!(" Did you mean `{name}`?"));
                let message = format!(
                    "no built-in has this name, and no component or handler is given.{}",
                    hint.unwrap_or_default()
                );
                return self.problems.push(config_error(&layers, &name, &message));
            }
        };
        if let (Code::Component(Source::File { pinned, .. }), Some(digest)) = (&mut code, &table.sha256) {
            *pinned = Some(digest.clone());
        }
        let identity = identity.unwrap_or_else(|| match &code {
            Code::Component(Source::Embedded { .. }) => "built-in".into(),
            Code::Component(Source::File { path, .. }) => path.display().to_string(),
            Code::Component(Source::Bytes(_)) | Code::Native(_) => "embedded".into(),
        });
        let managed = if layers.iter().any(|layer| layer.scope == Scope::Managed) { "managed " } else { "" };
        let identity = format!("{managed}{name} {identity}");
        let (described, guest) = (OnceLock::new(), OnceLock::new());
        let (model, proxy) = (self.model.clone(), self.config.network.proxy.clone());
        self.entries.push(Entry { name, code, table, layers, identity, untrusted, model, proxy, described, guest });
    }
}

impl Draft {
    fn apply(&mut self, layer: &Arc<Layer>, table: &PolicyTable, repository: &Path, home: &Path) {
        if let Some(written) = &table.component {
            let path = layer.resolve(written, home);
            if self.component.as_ref() != Some(&path) && self.code.is_some() {
                // They were given to other code.
                (self.table.grants, self.table.sha256) = (None, None);
            }
            let copy = layer.trusted_components.get(written);
            // The same in all worktrees.
            self.identity = copy.map(|_| format!("{} {}", repository.display(), written.display()));
            let (file, pinned) =
                copy.map_or((path.clone(), None), |(copy, digest)| (copy.clone(), Some(digest.clone())));
            self.code = Some(Code::Component(Source::File { path: file, pinned }));
            self.component = Some(path);
        }
        self.table.merge(table.clone());
        self.layers.push(Arc::clone(layer));
    }
}

fn check_name(name: &str, table: &PolicyTable) -> Result<(), &'static str> {
    if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter)) {
        return Err("a name may hold only letters, digits, dots, hyphens and underscores");
    }
    if (table.component.is_some() || table.sha256.is_some()) && builtins::source(name).is_some() {
        return Err("this name belongs to a built-in; give the `component` a name of its own");
    }
    if table.handler.is_some() && table.component.is_some() {
        return Err("a policy has a `handler` or a component, not both");
    }
    if table.handler.is_some() && builtins::source(name).is_some() {
        return Err("this name belongs to a built-in; give the `handler` a name of its own");
    }
    Ok(())
}

fn notice(project: &ProjectLayers) -> Option<Notice> {
    let texts = project.untrusted.iter().chain(&project.trusted).map(|layer| layer.text.as_str());
    let paths = project.changed.iter().chain(project.untrusted.iter().map(|layer| &layer.path));
    let paths: Vec<_> = paths.map(|path| path.display().to_string()).collect();
    let first = paths.first()?;
    let key = sha256_hex(texts.chain(paths.iter().map(String::as_str)).collect::<Vec<_>>().join("\0"));
    if !project.changed.is_empty() {
        let text = format!(
            "{first} has changed since it was trusted, so the trusted version is still in force. \
             Run `hookcli trust` to review the change."
        );
        return Some(Notice { text, key, on_demand: false });
    }
    let mut skipped: Vec<_> = project.untrusted.iter().flat_map(skipped_in).collect();
    skipped.sort();
    skipped.dedup();
    let on_demand = skipped.is_empty();
    let skipped = if on_demand { "rules that do more than ask or deny".into() } else { skipped.join(", ") };
    let text = format!("{first} is not trusted, so this was skipped: {skipped}. Run `hookcli trust` to review it.");
    Some(Notice { text, key, on_demand })
}

fn skipped_in(layer: &Layer) -> Vec<String> {
    let tables: toml::Table = toml::from_str(&layer.text).unwrap_or_default();
    let policies = tables.get("policy").and_then(toml::Value::as_table).into_iter().flatten();
    let only_rules = |name: &str, table: &toml::Value| {
        name == builtins::RULES && table.as_table().is_some_and(|keys| keys.keys().all(|key| key == "settings"))
    };
    let policies = policies.filter(|(name, table)| !only_rules(name, table));
    let others = tables.keys().filter(|name| *name != "policy").map(|name| format!("[{name}]"));
    policies.map(|(name, _)| format!("[policy.{}]", name.escape_debug())).chain(others).collect()
}
