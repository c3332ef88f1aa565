//! Turns the tables that the scopes have for one name into the instances of that policy which run.
//!
//! Usually that is one, with the tables merged by key. But a mode belongs to the scope that sets it: where a project
//! weakens a policy that the user has set up, the user's instance runs beside the project's.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Site, builtins, protections, rule_modes};
use crate::config::{ConfigError, Layer, Mode, OnFailure, PolicyTable, Scope};
use crate::host::policy::{Code, Policy};
use crate::sandbox::Source;

/// A scope's table for one policy.
pub(super) type Table<'a> = (&'a Arc<Layer>, &'a PolicyTable);

#[derive(Clone, Default)]
pub(super) struct Instance {
    pub(super) code: Option<Code>,
    /// The `component` that the config names, resolved.
    pub(super) component: Option<PathBuf>,
    pub(super) identity: Option<String>,
    pub(super) table: PolicyTable,
    pub(super) layers: Vec<Arc<Layer>>,
    pub(super) untrusted: bool,
}

/// `tables` come weakest first.
pub(super) fn of(
    name: &str,
    given: Option<&Policy>,
    tables: &[Table<'_>],
    site: Site<'_>,
) -> Result<Vec<Instance>, ConfigError> {
    let (users, projects): (Vec<Table<'_>>, Vec<_>) =
        tables.iter().partition(|(layer, _)| layer.scope < Scope::Project);
    let mut own = Instance::default();
    if let Some(policy) = given {
        (own.code, own.table) = (policy.code.clone(), policy.table.clone());
    }
    users.iter().for_each(|table| own.apply(*table, site));
    let keeps_own = (given.is_some() || !users.is_empty()) && !site.is_neighbour;
    if name == builtins::RULES && own.code.is_none() {
        return rule_modes::trusted(own, keeps_own, &projects);
    }
    if projects.is_empty() {
        return Ok(Vec::from_iter(keeps_own.then_some(own)));
    }

    let mut merged = own.clone();
    for table in &projects {
        let earlier = merged.table.clone();
        merged.apply(*table, site);
        protections::add_lists(name, &earlier, &mut merged.table);
    }
    protections::keep_levels(name, &own.table, &mut merged.table);
    if site.is_neighbour {
        // The call's own project has the guards already, and one message about an event is enough.
        let adds = match builtins::is_guard(name) {
            true => projects.iter().any(|(_, table)| protections::adds_any(name, table)),
            false => !builtins::INFORMING.contains(&name),
        };
        return Ok(Vec::from_iter(adds.then_some(merged)));
    }
    let stays = own.is_chosen() && merged.weakens(&own, name);
    Ok([merged].into_iter().chain(stays.then_some(own)).collect())
}

impl Instance {
    pub(super) fn scope(&self) -> Scope {
        self.layers.last().map_or(Scope::Default, |layer| layer.scope)
    }

    fn apply(&mut self, (layer, table): Table<'_>, site: Site<'_>) {
        if let Some(written) = &table.component {
            let path = layer.resolve(written, site.home);
            if self.component.as_ref() != Some(&path) && self.code.is_some() {
                // They were given to other code.
                (self.table.grants, self.table.sha256) = (None, None);
            }
            let copy = layer.trusted_components.get(written);
            // The same in all worktrees.
            self.identity = copy.map(|_| format!("{} {}", site.repository.display(), written.display()));
            let (file, pinned) =
                copy.map_or((path.clone(), None), |(copy, digest)| (copy.clone(), Some(digest.clone())));
            self.code = Some(Code::Component(Source::File { path: file, pinned }));
            self.component = Some(path);
        }
        self.table.merge(table.clone());
        self.layers.push(Arc::clone(layer));
    }

    /// Whether somebody set it up. Otherwise it is only on by default, which a trusted project may change.
    fn is_chosen(&self) -> bool {
        !self.layers.is_empty() || self.code.is_some() || self.table.settings.is_some()
    }

    fn weakens(&self, own: &Self, name: &str) -> bool {
        let (ours, theirs) = (&self.table, &own.table);
        let lower = strength(ours.mode.unwrap_or_default()) < strength(theirs.mode.unwrap_or_default());
        let lenient = |table: &PolicyTable| table.on_failure == Some(OnFailure::Warn);
        let narrower = ours.on != theirs.on || ours.matcher != theirs.matcher || (lenient(ours) && !lenient(theirs));
        // Only a guard can run twice with no harm done.
        (lower && !builtins::INFORMING.contains(&name)) || (narrower && builtins::is_guard(name))
    }
}

fn strength(mode: Mode) -> u8 {
    match mode {
        Mode::Off => 0,
        Mode::Monitor => 1,
        Mode::Enforce => 2,
    }
}
