//! From a file as it is now to the saved one.

use std::io;
use std::time::Duration;

use bytesize::ByteSize;
use hookcore::store::files::read_limited;
use hookcore::store::snapshots::{Change, Difference, Snapshots};
use similar::TextDiff;

use super::view::View;

const MAX_BYTES: u64 = 8 << 20;
/// Past this, a diff is still right but no longer the shortest.
const SEARCH_TIME: Duration = Duration::from_secs(1);

pub fn of(store: &Snapshots, change: &Change, view: &View) -> String {
    let path = view.path(&change.path);
    let body = match &change.difference {
        Difference::Mode => format!("The mode was {:o}.\n", change.mode()),
        _ => body(store, change).unwrap_or_else(|error| format!("It can't be compared: {error}.\n")),
    };
    let now = match &change.difference {
        Difference::Missing => "missing",
        Difference::Blocked(why) => why,
        Difference::Content | Difference::Mode => "now",
    };
    format!("--- {path} ({now})\n+++ {path} (saved)\n{body}")
}

fn body(store: &Snapshots, change: &Change) -> io::Result<String> {
    let link = |target: &std::path::Path| format!("a symlink to {}\n", target.display()).into_bytes();
    let saved = match change.link() {
        Some(target) => link(target),
        None if change.size() > MAX_BYTES => return Ok(format!("The saved file has {}.\n", ByteSize(change.size()))),
        None => store.content(change)?,
    };
    let now = match std::fs::read_link(&change.path) {
        _ if change.difference != Difference::Content => Vec::new(),
        Ok(target) => link(&target),
        Err(_) if change.path.is_dir() => Vec::new(),
        Err(_) => read_limited(&change.path, MAX_BYTES)?,
    };
    let text = |bytes| str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    Ok(match text(&now).zip(text(&saved)) {
        Some((now, saved)) => {
            TextDiff::configure().timeout(SEARCH_TIME).diff_lines(now, saved).unified_diff().to_string()
        }
        None => format!("Not text; the saved file has {}.\n", ByteSize(change.size())),
    })
}
