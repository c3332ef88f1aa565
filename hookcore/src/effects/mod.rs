//! What a tool call would run and touch.
//!
//! [`Effects::of`] reads a call the way a shell and the programs in it would, without running
//! anything. What depends on run time is marked [`Certainty::Unknown`]. What can't be parsed, or is
//! past a limit, sets [`Effects::incomplete`]. Scripts on the disk are not opened.
//!
//! ```
//! use hookcore::effects::{Access, Effects, Workspace};
//!
//! let workspace = Workspace::discover("/srv/app".as_ref(), None, "/srv/home".as_ref());
//! let effects = Effects::of_command("sudo bash -c 'cd ~ && rm -fr notes'", &workspace);
//! assert_eq!(effects.commands[1].program.text, "rm");
//! assert_eq!(effects.commands[1].via, ["sudo", "bash"]);
//! assert_eq!(effects.files[0].path.text, "/srv/home/notes");
//! assert_eq!(effects.files[0].access, Access::Delete);
//! ```

mod analysis;
mod files;
mod flow;
mod join;
mod limits;
mod model;
mod paths;
mod powershell;
mod programs;
mod route;
mod scope;
mod scripts;
mod shell;
mod sql;
mod text;
mod tools;
mod variables;
mod workspace;

use analysis::{Analysis, Stream};
#[cfg(feature = "host")]
pub(crate) use paths::real as real_path;
pub use model::{
    Access, Certainty, Command, CommandOption, Effects, File, Operand, Parsed, SqlEffect, Statement, Word,
};
use serde_json::Value;
pub use workspace::Workspace;

use crate::protocol::{Event, EventKind};

/// Teaches a host the effects of an embedder's own tools.
pub trait ToolEffects: Send + Sync {
    /// The effects of this call, or none to leave it to the built-in analysis.
    fn effects(&self, event: &Event, workspace: &Workspace) -> Option<Effects>;
}

impl Effects {
    /// Analyses an event's tool call, or the `@path` mentions of its prompt. Other events, and tools
    /// that we don't know, have no effects.
    pub fn of(event: &Event, workspace: &Workspace) -> Self {
        let mut analysis = Analysis::new(workspace);
        if let Some(tool) = event.tool_name() {
            analysis.tool(tool, event.tool_input().unwrap_or(&Value::Null));
        } else if matches!(event.kind(), EventKind::UserPromptSubmit | EventKind::UserPromptExpansion) {
            analysis.mentions(event.json().get("prompt").and_then(Value::as_str).unwrap_or_default());
        }
        analysis.finish()
    }

    /// Analyses one shell command, such as the input of an embedder's own shell tool.
    pub fn of_command(command: &str, workspace: &Workspace) -> Self {
        let mut analysis = Analysis::new(workspace);
        analysis.shell(&analysis.admit(command), &Stream::default());
        analysis.finish()
    }
}
