//! What a tool call would run and touch.
//!
//! [`Effects::of`] reads a call the way a shell and the programs in it would, without running
//! anything. What depends on run time is marked [`Certainty::Unknown`]. What can't be parsed, or is
//! past a limit, sets [`Effects::incomplete`]. Scripts that the call would run are read too.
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

mod afterwards;
mod analysis;
mod files;
mod flow;
mod follow;
mod join;
mod limits;
mod model;
#[cfg(feature = "host")]
mod opaque;
mod other_tools;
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
mod windows;
mod workspace;

use analysis::Analysis;
pub use model::{
    Access, Certainty, Command, CommandOption, Effects, File, Operand, Parsed, SqlEffect, Statement, Word,
};
pub(crate) use other_tools::Descriptions;
pub use other_tools::ToolFields;
#[cfg(feature = "host")]
pub(crate) use other_tools::unknown as unknown_tools;
#[cfg(feature = "host")]
pub(crate) use paths::{in_real_folder, real as real_path};
use serde_json::Value;
#[cfg(feature = "host")]
pub(crate) use text::listed;
pub use workspace::Workspace;

use crate::protocol::{Event, EventKind};

/// Teaches a host the effects of an embedder's own tools.
pub trait ToolEffects: Send + Sync {
    /// The effects of this call, or none to leave it to the built-in analysis.
    fn effects(&self, event: &Event, workspace: &Workspace) -> Option<Effects>;
}

impl Effects {
    /// Analyses an event's tool call, or the `@path` mentions of its prompt. Other events have no effects.
    /// A tool that we don't know is told by its name and the names of its fields.
    pub fn of(event: &Event, workspace: &Workspace) -> Self {
        Self::as_described(event, workspace, &Descriptions::default())
    }

    pub(crate) fn as_described(event: &Event, workspace: &Workspace, descriptions: &Descriptions) -> Self {
        if let Some(effects) = afterwards::of(event, workspace) {
            return effects;
        }
        let mut analysis = Analysis::new(workspace);
        if let Some(tool) = event.tool_name() {
            let input = event.tool_input().unwrap_or(&Value::Null);
            descriptions.all.iter().for_each(|fields| analysis.described_tool(tool, input, fields));
            analysis.tool(tool, input, descriptions.end_guessing);
        } else if matches!(event.kind(), EventKind::UserPromptSubmit | EventKind::UserPromptExpansion) {
            analysis.mentions(event.json().get("prompt").and_then(Value::as_str).unwrap_or_default());
        }
        analysis.finish()
    }

    /// Analyses one shell command, such as the input of an embedder's own shell tool.
    pub fn of_command(command: &str, workspace: &Workspace) -> Self {
        let mut analysis = Analysis::new(workspace);
        analysis.call_shell(command);
        analysis.finish()
    }
}
