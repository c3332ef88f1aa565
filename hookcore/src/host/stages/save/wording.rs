//! What the user is asked and told.

use std::path::Path;

use bytesize::ByteSize;

use super::aftermath::Loss;
use super::gather::Gap;
use crate::effects::Workspace;
use crate::store::snapshots::Unsaved;

const NAMED: usize = 3;

pub(super) fn question(gaps: &[Gap], workspace: &Workspace) -> String {
    let limits = [(Unsaved::TooLarge, "call-size"), (Unsaved::OutOfTime, "timeout")];
    let limit = limits.iter().find(|(why, _)| gaps.iter().any(|gap| gap.why == *why));
    let advice = limit.map(|(_, key)| format!(" The limit is `{key}` under [undo].")).unwrap_or_default();
    format!("This would destroy what can't be saved for `hookcli undo`: {}.{advice}", described(gaps, workspace))
}

pub(super) fn warning(gaps: &[Gap], workspace: &Workspace) -> String {
    format!("hookcli: not saved for `hookcli undo`, should a command destroy it: {}.", described(gaps, workspace))
}

/// `option` is what the person's shell needs in order to find the hook's data folder.
pub(super) fn way_back(loss: &Loss, workspace: &Workspace, option: &str) -> String {
    let names = listed(loss.paths.iter().map(|path| shown(path, workspace)));
    let them = if loss.paths.len() == 1 { "it" } else { "them" };
    let id = &loss.snapshot.id;
    format!("hookcli: this call deleted or overwrote {names}. To get {them} back: hookcli undo {id}{option}")
}

/// The largest come first.
fn described(gaps: &[Gap], workspace: &Workspace) -> String {
    let mut gaps: Vec<_> = gaps.iter().collect();
    gaps.sort_by_key(|gap| std::cmp::Reverse(gap.size.unwrap_or(u64::MAX)));
    listed(gaps.into_iter().map(|gap| {
        let size = gap.size.filter(|_| gap.why == Unsaved::TooLarge).map(|size| format!("{}, ", ByteSize(size)));
        format!("{} ({}{})", shown(&gap.path, workspace), size.unwrap_or_default(), gap.why)
    }))
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(NAMED);
    let named = items.take(NAMED).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{named} and {more} more") } else { named }
}

/// On one line, whatever the name holds.
fn shown(path: &Path, workspace: &Workspace) -> String {
    let within = |folder| path.strip_prefix(folder).ok().filter(|rest| !rest.as_os_str().is_empty());
    let short = within(workspace.project()).map(Path::to_owned);
    let short = short.or_else(|| Some(Path::new("~").join(within(workspace.home())?)));
    short.as_deref().unwrap_or(path).to_string_lossy().replace(char::is_control, "?")
}
