//! Snapshots as a person reads them.

use std::path::Path;

use bytesize::ByteSize;
use hookcore::effects::Workspace;
use hookcore::store::Time;
use hookcore::store::snapshots::{Difference, Reason, Restoration, Snapshot};
use serde_json::{Value, json};

use crate::terminal::line;
use crate::when;

pub const MAX_LISTED: usize = 50;
const CALL_WIDTH: usize = 80;

/// Paths are shown as seen from here.
pub struct View(pub Workspace);

impl View {
    pub fn path(&self, path: &Path) -> String {
        let within = |folder| path.strip_prefix(folder).ok().filter(|rest| !rest.as_os_str().is_empty());
        let short =
            within(self.0.cwd()).map(Path::to_owned).or_else(|| Some(Path::new("~").join(within(self.0.home())?)));
        line(&short.as_deref().unwrap_or(path).to_string_lossy())
    }

    pub fn heading(&self, snapshot: &Snapshot) -> String {
        let (time, age) = (when::local(snapshot.time), when::rough(Time::now().since(snapshot.time)));
        format!("Snapshot {}, taken {time} ({age} ago), before\n  {}", line(&snapshot.id), line(&snapshot.call))
    }

    pub fn summary(&self, restoration: &Restoration) -> String {
        let mut text = self.heading(&restoration.snapshot) + "\n";
        for change in restoration.changes.iter().take(MAX_LISTED) {
            text += &format!("\n  {:8} {}", state(&change.difference), self.path(&change.path));
        }
        if restoration.changes.len() > MAX_LISTED {
            let (more, id) = (restoration.changes.len() - MAX_LISTED, line(&restoration.snapshot.id));
            text += &format!("\n  and {more} more, which `hookcli undo show {id}` lists");
        }
        text + "\n"
    }

    pub fn row(&self, snapshot: &Snapshot) -> String {
        let reason = match snapshot.reason {
            Reason::Precaution => "precaution",
            Reason::Destroyed => "destroyed",
            Reason::Undo => "undo",
            _ => "named",
        };
        let mut call: String = snapshot.call.chars().take(CALL_WIDTH).collect();
        call.extend((call.len() < snapshot.call.len()).then_some('…'));
        let elsewhere = Some(snapshot.project()).filter(|project| *project != self.0.project());
        format!(
            "{}  {}  {reason:10} {:>11} {:>10}  {}{}",
            line(&snapshot.id),
            when::local(snapshot.time),
            count(snapshot.files, "file"),
            ByteSize(snapshot.bytes).to_string(),
            line(&call),
            elsewhere.map(|project| format!("  (in {})", self.path(project))).unwrap_or_default(),
        )
    }
}

pub fn json(snapshot: &Snapshot) -> Value {
    let Snapshot { id, time, reason, call, files, bytes, .. } = snapshot;
    let project = snapshot.project().to_string_lossy();
    json!({"id": id, "time": time, "reason": reason, "project": project, "call": call, "files": files, "bytes": bytes})
}

pub fn state(difference: &Difference) -> &'static str {
    match difference {
        Difference::Missing => "missing",
        Difference::Content => "changed",
        Difference::Mode => "mode",
        Difference::Blocked(_) => "blocked",
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
