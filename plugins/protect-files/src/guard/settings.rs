//! The files in which agents register hooks.

use hookpolicy::{Access, Event, Result};

use crate::path::Path;
use crate::touch::{Touch, shown};
use crate::{Finding, rules};

/// The fact `agent-settings`.
#[derive(Default, serde::Deserialize)]
struct Places {
    /// The files, or folders of files, that exist or that the calling agent would read.
    active: Vec<String>,
    /// Those of other agents that don't exist.
    dormant: Vec<String>,
    /// Their paths in any project.
    relative: Vec<String>,
}

/// An item of the fact `hook-harm`.
#[derive(serde::Deserialize)]
struct Harm {
    path: String,
    /// Such as "removes the hook".
    how: String,
}

fn harms(event: &Event) -> Result<Vec<Harm>> {
    Ok(event.fact("hook-harm")?.unwrap_or_default())
}

pub(crate) fn config_change(event: &Event) -> Result<Vec<Finding>> {
    let finding = |Harm { path, how }| {
        let reason = format!(
            "The change to {} {how}, so this session keeps its old settings. The file is still changed: undo that, or \
             run `hookcli init` to mend it. To turn the hook off, run `hookcli uninstall`.",
            shown(&path, event)
        );
        (&rules::GUARD_CONFIG_CHANGE, reason)
    };
    Ok(harms(event)?.into_iter().map(finding).collect())
}

pub(super) fn judge(event: &Event, changes: &[&Touch], excepted: impl Fn(&Touch) -> bool) -> Result<Vec<Finding>> {
    let places: Places = event.fact("agent-settings")?.unwrap_or_default();
    let active: Vec<_> = places.active.iter().map(|path| Path::literal(path, event)).collect();
    let dormant: Vec<_> = places.dormant.iter().map(|path| Path::literal(path, event)).collect();
    let mut findings = Vec::new();
    for touch in changes {
        let is_in_force = |path: Path| {
            active.iter().any(|place| is_at(&path, place) || takes_along(touch, &path, place))
                || dormant.iter().any(|place| is_at(&path, place) && !path.has_wildcard(path.name()))
        };
        let is_elsewhere = |path: Path| places.relative.iter().any(|tail| ends_in(&path, tail));
        if touch.paths(event).any(is_in_force)
            || (touch.paths(event).any(is_elsewhere) && !excepted(touch) && !touch.is_scratch(event))
        {
            let advice = "Show the user the change and let them make it.";
            let reason = format!("This changes an agent's hook settings, at {}. {advice}", touch.shown(event));
            findings.push((&rules::GUARD_SETTINGS, reason));
        }
    }
    if !findings.is_empty() {
        findings.extend(harms(event)?.into_iter().map(|Harm { path, how }| {
            let advice = "Leave the hook as it is. If a rule is in your way, tell the user which one and why.";
            (&rules::GUARD_HOOK, format!("This change to {} {how}. {advice}", shown(&path, event)))
        }));
    }
    Ok(findings)
}

fn is_at(path: &Path, place: &Path) -> bool {
    if path.deep && !path.whole_tree {
        // A search by name counts if it starts in the file's own folder, or spells the name out.
        let picks = |name| path.may_be(path.name(), name);
        let near = path.parent().is_within(&place.parent()) && place.parent().name().starts_with('.');
        return picks(place.name())
            && (near || (path.name().starts_with(stem(place.name())) && path.parent().holds(place)));
    }
    let is_sibling = path.len() == place.len() && path.parent().is_within(&place.parent());
    path.is_within(place) || (is_sibling && is_variant(path, place.name()))
}

fn stem(name: &str) -> &str {
    name.split('.').find(|part| !part.is_empty()).unwrap_or(name)
}

/// `settings.dev.json` beside `settings.json`, or a name that is only known at run time.
fn is_variant(path: &Path, name: &str) -> bool {
    let Some((stem, extension)) = name.rsplit_once('.').filter(|(stem, _)| !stem.starts_with('.')) else {
        return false;
    };
    let rest = path.name().strip_prefix(stem).and_then(|rest| rest.strip_suffix(extension));
    rest.is_some_and(|rest| rest.ends_with('.'))
}

/// Whether what happens to a folder happens to the settings in it.
fn takes_along(touch: &Touch, path: &Path, place: &Path) -> bool {
    if !path.holds(place) || (path.deep && !path.whole_tree) {
        return false;
    }
    let is_own_folder = path.len() + 1 == place.len() && path.name().starts_with('.');
    match touch.access {
        Access::Delete => touch.recursive || path.whole_tree || is_own_folder,
        _ => is_own_folder && !(touch.quiet && touch.is_by("touch")),
    }
}

/// Whether it is such a file in some other project, or in a package of this one.
fn ends_in(path: &Path, tail: &str) -> bool {
    let first = tail.split('/').next().unwrap_or(tail);
    path.spells(first) && !path.name_is_open() && (path.ends_with(tail) || path.is_below(tail))
}
