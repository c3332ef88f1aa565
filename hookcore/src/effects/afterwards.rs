//! After a shell command, Claude Code's `cwd` is where the shell ended up. Its paths start where it began.

use std::path::{Path, PathBuf};

use super::analysis::Analysis;
use super::files::portable;
use super::{Effects, Workspace, paths};
use crate::protocol::{Event, EventKind};

const MAX_STARTS: usize = 24;
/// A longer command isn't analysed over and over.
const MAX_BYTES: usize = 16 << 10;

/// The effects from the nearest folder from which the command leads to `cwd`. None if it can't have moved.
pub(super) fn of(event: &Event, workspace: &Workspace) -> Option<Effects> {
    let is_after_bash = event.kind() == EventKind::PostToolUse && event.tool_name() == Some("Bash");
    let command =
        event.tool_input()?.get("command")?.as_str().filter(|_| is_after_bash && event.origin().raw.is_none())?;
    if command.len() > MAX_BYTES || !command.contains("cd") && !command.contains("pushd") {
        return None;
    }
    let (end, project) = (workspace.cwd(), workspace.project());
    let (effects, ends) = from(command, workspace);
    if ends == [end] {
        return Some(effects);
    }
    let above = end.ancestors().skip(1).filter(|folder| folder.starts_with(project)).map(Path::to_owned);
    // From a folder beside or below, the way leads through `..`.
    let near =
        [Some(end), end.parent()].into_iter().flatten().filter(|it| command.contains("..") && it.starts_with(project));
    let near = near.flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path()).filter(|it| it.is_dir());
    let leads_here = |start: &PathBuf| {
        let (effects, ends) = from(command, &workspace.clone().with_cwd(start));
        (start != end && ends.iter().any(|found| found == end)).then_some(effects)
    };
    let session = event.origin().session_dir.as_deref().map(paths::real);
    let sure = above.chain(session).take(MAX_STARTS).find_map(|start| leads_here(&start));
    sure.or_else(|| near.take(MAX_STARTS).find_map(|start| leads_here(&start))).or(Some(effects))
}

/// Also the folders in which it may end.
fn from(command: &str, workspace: &Workspace) -> (Effects, Vec<PathBuf>) {
    let mut analysis = Analysis::new(workspace);
    analysis.call_shell(command);
    let ends = analysis.holes.alternatives(&analysis.scope.cwd);
    let start = portable(workspace.cwd());
    let ends = ends
        .iter()
        .map(|end| if *end == start { workspace.cwd().to_owned() } else { paths::real(Path::new(end)) })
        .collect();
    (analysis.finish(), ends)
}
