//! Sorts the entries of the `rules` policy into instances, so that each has the mode of its own file, or its own.
//!
//! Rules on the same terms share an instance whatever their scope: there, allows add up and rewrites follow each other.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::builtins::RULES;
use super::config_error;
use super::instances::{Instance, Table};
use crate::config::{ConfigError, Layer, Mode, PolicyTable};

pub(super) fn trusted(own: Instance, keeps_own: bool, projects: &[Table<'_>]) -> Result<Vec<Instance>, ConfigError> {
    let limits = own.table.limits();
    let projects = projects.iter().map(|(layer, written)| {
        let mut table =
            PolicyTable { fuel: limits.fuel, timeout: limits.timeout, memory: limits.memory, ..PolicyTable::default() };
        table.merge((*written).clone());
        Instance { table, layers: vec![Arc::clone(layer)], ..Instance::default() }
    });
    sorted(keeps_own.then_some(own).into_iter().chain(projects))
}

/// Of an untrusted file only its rules and their mode count.
pub(super) fn untrusted(layer: &Arc<Layer>) -> Result<Vec<Instance>, ConfigError> {
    sorted(layer.file.policy.get(RULES).filter(|written| written.settings.is_some()).map(|written| Instance {
        table: PolicyTable { settings: written.settings.clone(), mode: written.mode, ..PolicyTable::default() },
        layers: vec![Arc::clone(layer)],
        untrusted: true,
        ..Instance::default()
    }))
}

fn sorted(parts: impl IntoIterator<Item = Instance>) -> Result<Vec<Instance>, ConfigError> {
    let mut groups: Vec<(Instance, Vec<Value>)> = Vec::new();
    let mut unsorted = Vec::new();
    for mut part in parts {
        let presets = take_presets(&mut part);
        let has_nothing_else = presets.is_some() && part.table.settings == Some(json!({}));
        unsorted.extend(presets);
        if has_nothing_else {
            continue;
        }
        let Some(rules) = take_rules(&mut part.table) else {
            unsorted.push(part);
            continue;
        };
        let files_mode = part.table.mode.unwrap_or_default();
        for mut rule in rules {
            let own_mode = rule.as_object_mut().and_then(|keys| keys.shift_remove("mode")).map(Mode::deserialize);
            let own_mode = own_mode
                .transpose()
                .map_err(|error| config_error(&part.layers, RULES, &format!("at `mode`: {error}")))?;
            // `off` on the table is the way out of a lock-out, so no rule overrides it.
            part.table.mode = Some(own_mode.filter(|_| files_mode != Mode::Off).unwrap_or(files_mode));
            if !groups.iter().any(|(group, _)| has_same_terms(&group.table, &part.table)) {
                groups.push((part.clone(), Vec::new()));
            }
            let group = groups.iter_mut().find(|(group, _)| has_same_terms(&group.table, &part.table));
            let Some((group, rules)) = group else { continue };
            let is_new_part = group.scope() != part.scope();
            if is_new_part {
                group.table.merge(part.table.clone());
                group.layers.extend(part.layers.iter().cloned());
            }
            if group.layers.len() > 1 && rules.contains(&rule) {
                continue;
            }
            rules.push(rule);
        }
    }
    let filled = groups.into_iter().map(|(mut group, rules)| {
        group.table.settings = Some(json!({ RULES: rules }));
        group
    });
    Ok(filled.chain(unsorted).collect())
}

/// An instance for the presets alone, which leaves the rules to be sorted.
fn take_presets(part: &mut Instance) -> Option<Instance> {
    let presets = part.table.settings.as_mut()?.as_object_mut()?.shift_remove("presets")?;
    let mut own = part.clone();
    own.table.settings = Some(json!({ "presets": presets }));
    Some(own)
}

/// None if there are none, or if the settings hold anything else, which the policy must see in order to refuse it.
fn take_rules(table: &mut PolicyTable) -> Option<Vec<Value>> {
    let settings = table.settings.as_mut()?.as_object_mut().filter(|keys| keys.len() == 1)?;
    let rules = std::mem::take(settings.get_mut(RULES)?.as_array_mut().filter(|rules| !rules.is_empty())?);
    table.settings = None;
    Some(rules)
}

fn has_same_terms(one: &PolicyTable, other: &PolicyTable) -> bool {
    (one.mode, one.on_failure.unwrap_or_default(), &one.on, &one.matcher)
        == (other.mode, other.on_failure.unwrap_or_default(), &other.on, &other.matcher)
}
