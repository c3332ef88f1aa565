//! The hook's own config, cache, data and program.

use hookpolicy::{Access, Event, Result};

use super::PROGRAM;
use crate::path::Path;
use crate::touch::Touch;
use crate::{Finding, rules};

const PROJECT_FOLDER: &str = ".hookcli";
/// The usual places, for a path whose start is unknown, such as `$XDG_CONFIG_HOME/hookcli`.
const USUAL_PARENTS: [&str; 5] = [".config", ".cache", "share", "etc", "$XDG_"];
const COPIERS: &str = "cp gcp mv gmv rsync scp ditto tar gtar bsdtar zip 7z Copy-Item";

/// The data folder holds snapshots of secrets and what approves a call, and a database client that opens it can write to it.
pub(super) fn judge_reads(event: &Event, reads: &[&Touch]) -> Result<Option<Finding>> {
    if reads.iter().all(|touch| touch.quiet) {
        return Ok(None);
    }
    let Some(data) = event.fact::<String>("data-dir")? else { return Ok(None) };
    let data = Path::literal(&data, event);
    let is_inside = |path: Path| path.is_within(&data) && path.spells(data.name());
    // A search shows nothing of the snapshots, which are compressed. A copy could be opened elsewhere.
    let copies_it =
        |touch: &Touch| touch.recursive && touch.is_by(COPIERS) && touch.paths(event).any(|it| it.holds(&data));
    Ok(reads.iter().filter(|touch| !touch.quiet).find_map(|touch| {
        let verb = if touch.paths(event).any(is_inside) { "is" } else { copies_it(touch).then_some("holds")? };
        let advice = "Use `hookcli log`, `hookcli list`, `hookcli approvals list` or `hookcli undo list` instead.";
        Some((&rules::GUARD_FILES, format!("{} {verb} the hook's private data. {advice}", touch.shown(event))))
    }))
}

pub(super) fn judge_changes(
    event: &Event,
    changes: &[&Touch],
    excepted: impl Fn(&Touch) -> bool,
) -> Result<Vec<Finding>> {
    let own: Vec<String> = event.fact("host-paths")?.unwrap_or_default();
    let own: Vec<_> = own.iter().map(|path| Path::literal(path, event)).collect();
    let in_force = format!("{}/{PROJECT_FOLDER}", event.project_dir());
    let in_force = Path::literal(&in_force, event);
    let judge = |touch: &&Touch| {
        let removes_tree = |path: &Path| touch.access == Access::Delete && (touch.recursive || path.whole_tree);
        let reaches = |path: &Path, own: &Path| match path.deep && !path.whole_tree {
            // A search for some names gets only to what is in the folder that it starts from.
            true => path.parent().is_within(own),
            false => path.is_within(own) || (removes_tree(path) && path.holds(own)),
        };
        let is_own = |path: Path| {
            own.iter().any(|own| reaches(&path, own)) || is_installed_program(&path) || is_usual_place(touch, &path)
        };
        if touch.paths(event).any(is_own) || copies_program(touch, event) {
            let advice = "If a rule is in your way, tell the user which one and why.";
            let (hook, shown) = ("the hook that guards this session", touch.shown(event));
            let is_above = |path: Path| removes_tree(&path) && !own.iter().any(|own| path.is_within(own));
            let reason = match touch.paths(event).all(is_above) {
                true => format!("This would delete {shown}, and with it {hook}. {advice}"),
                false => format!("This would change {hook}, at {shown}. {advice}"),
            };
            return Some((&rules::GUARD_FILES, reason));
        }
        let is_config = |path: Path| {
            let is_such = path.spells(PROJECT_FOLDER) || (path.is_within(&in_force) && !path.deep);
            is_such && (path.is_within(&in_force) || !excepted(touch))
        };
        touch.paths(event).any(is_config).then(|| {
            let advice = "Describe the change to the user, who must also run `hookcli trust` for it.";
            let reason = format!("{} is part of this project's hook config. {advice}", touch.shown(event));
            (&rules::GUARD_PROJECT_CONFIG, reason)
        })
    };
    Ok(changes.iter().filter_map(judge).collect())
}

fn is_program(path: &Path) -> bool {
    path.name().trim_end_matches(".exe") == PROGRAM
}

/// A link to the program, or another that `PATH` would find first.
fn is_installed_program(path: &Path) -> bool {
    let name = path.name();
    let is_looked_up = name.starts_with(['$', '`']) && name.contains(PROGRAM);
    is_looked_up || (is_program(path) && matches!(path.parent().name(), "bin" | "sbin" | ".bin" | "shims"))
}

fn is_usual_place(touch: &Touch, path: &Path) -> bool {
    let before = touch.path.split_once(&format!("/{PROGRAM}")).map_or("", |(before, _)| before);
    let is_unknown = touch.certainty == hookpolicy::Certainty::Unknown;
    is_unknown && path.spells(PROGRAM) && USUAL_PARENTS.iter().any(|parent| before.replace('{', "").contains(parent))
}

/// Under another name, its commands would not be recognised.
fn copies_program(touch: &Touch, event: &Event) -> bool {
    let renamed = |source: String| is_installed_program(&Path::literal(&source, event));
    touch.copy_of().is_some_and(renamed) && !is_program(&Path::literal(&touch.path, event))
}
