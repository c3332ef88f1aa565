//! The settings of the built-in guards that protect something, and so add up across scopes.

use serde_json::{Map, Value};

use super::builtins;
use crate::config::PolicyTable;

/// Lists of what is protected. Other lists, such as a command line or exceptions, are replaced by a later scope's.
const LISTS: [(&str, &[&str]); 3] = [
    ("approval", &["commands", "files", "presets", "tools"]),
    ("protect-files", &["deny-read", "deny-write"]),
    ("shell-guard", &["never-delete", "protected-branches"]),
];
/// The setting that holds a level for each rule's id.
const LEVELS: &str = "rules";

pub(in crate::host) fn lists(policy: &str) -> &'static [&'static str] {
    LISTS.iter().find(|(name, _)| *name == policy).map_or(&[], |(_, keys)| keys)
}

pub(in crate::host) fn levels(table: &PolicyTable) -> impl Iterator<Item = (&String, &Value)> {
    table.setting(LEVELS).and_then(Value::as_object).into_iter().flatten()
}

/// None for what is no level, which is left for the policy to refuse.
pub(in crate::host) fn strictness(level: &str) -> Option<usize> {
    ["off", "ask", "deny"].iter().position(|known| *known == level)
}

/// Puts back in front of each merged list what `earlier` had in it.
pub(super) fn add_lists(policy: &str, earlier: &PolicyTable, merged: &mut PolicyTable) {
    for key in lists(policy) {
        let later = merged.settings.as_mut().and_then(|settings| settings.get_mut(key)?.as_array_mut());
        if let (Some(earlier), Some(later)) = (earlier.setting(key).and_then(Value::as_array), later) {
            later.retain(|item| !earlier.contains(item));
            later.splice(..0, earlier.iter().cloned());
        }
    }
}

/// Raises each merged level to the one that the user has set.
pub(super) fn keep_levels(policy: &str, users: &PolicyTable, merged: &mut PolicyTable) {
    let merged: Option<&mut Map<_, _>> =
        merged.settings.as_mut().and_then(|settings| settings.get_mut(LEVELS)?.as_object_mut());
    let Some(merged) = merged.filter(|_| builtins::is_guard(policy)) else { return };
    let rank = |level: &Value| strictness(level.as_str()?);
    for (id, level) in levels(users) {
        if merged.get(id).and_then(rank).zip(rank(level)).is_some_and(|(merged, users)| merged < users) {
            merged.insert(id.clone(), level.clone());
        }
    }
}

pub(super) fn adds_any(policy: &str, table: &PolicyTable) -> bool {
    lists(policy).iter().any(|key| table.setting(key).is_some()) || levels(table).any(|(_, level)| level != "off")
}
