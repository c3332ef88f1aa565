//! Words what of a project's config is not in force.

use super::builtins;
use crate::config::{ConfigError, Layer, PolicyTable, ProjectLayers, sha256_hex};

#[derive(Clone, PartialEq)]
pub(in crate::host) struct Notice {
    pub(in crate::host) text: String,
    /// Changes with the config, so that each version is mentioned.
    pub(in crate::host) key: String,
    /// Only rules were added, which mostly work untrusted. It is due only when one of them is overruled.
    pub(in crate::host) on_demand: bool,
}

impl Notice {
    pub(super) fn of_mistake(error: &ConfigError, was_trusted: bool) -> Self {
        let effect =
            if was_trusted { "The trusted version is still in force." } else { "Nothing in that file is in force." };
        let error = error.to_string();
        let text = format!("{error}{} {effect}", if error.ends_with(['.', '?']) { "" } else { "." });
        Self { key: sha256_hex(&text), text, on_demand: false }
    }
}

pub(super) fn about(project: &ProjectLayers) -> Vec<Notice> {
    let was_trusted = |error: &ConfigError| project.changed.iter().any(|path| Some(path.as_path()) == error.path());
    let mistakes = project.mistakes.iter().map(|error| Notice::of_mistake(error, was_trusted(error)));
    awaiting_trust(project).into_iter().chain(mistakes).collect()
}

fn awaiting_trust(project: &ProjectLayers) -> Option<Notice> {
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
    let mut skipped: Vec<_> = project.untrusted.iter().flat_map(|layer| skipped_in(layer)).collect();
    skipped.sort();
    skipped.dedup();
    let on_demand = skipped.is_empty();
    let skipped = if on_demand { "rules that do more than ask or deny".into() } else { skipped.join(", ") };
    let text = format!("{first} is not trusted, so this was skipped: {skipped}. Run `hookcli trust` to review it.");
    Some(Notice { text, key, on_demand })
}

fn skipped_in(layer: &Layer) -> Vec<String> {
    let only_rules = |name: &str, table: &PolicyTable| {
        let PolicyTable { on_failure, on, matcher, fuel, timeout, memory, .. } = table;
        name == builtins::RULES
            && matches!((on_failure, on, matcher, fuel, timeout, memory), (None, None, None, None, None, None))
    };
    let policies = layer.file.policy.iter().filter(|(name, table)| !only_rules(name, table));
    let others = layer.tables.as_object().into_iter().flatten().map(|(name, _)| format!("[{name}]"));
    policies.map(|(name, _)| format!("[policy.{}]", name.escape_debug())).chain(others).collect()
}
