//! A typed view of the input of the common tools.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value, json};

use super::tool_names::COMMON;
use super::typed::records;
use super::{Event, ProtocolError};

macro_rules! tools {
    ($($(#[$doc:meta])* $name:ident($input:ident),)*) => {
        /// A tool and its arguments.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(tag = "tool_name", content = "tool_input")]
        #[non_exhaustive]
        pub enum Tool {
            $($(#[$doc])* $name($input),)*
            /// Any other, such as an MCP server's.
            #[serde(untagged, skip_deserializing)]
            #[schemars(skip)]
            Other {
                /// Its name.
                tool_name: String,
                /// Its arguments.
                tool_input: Value,
            },
        }

        const _: () = assert!([$(stringify!($name)),*].len() == COMMON.len(), "each common tool has a typed view");
    };
}

tools! {
    /// Runs a shell command.
    Bash(Shell),
    /// Runs a PowerShell command.
    PowerShell(Shell),
    /// Follows a shell command's output, or a WebSocket.
    Monitor(Monitor),
    /// Reads a file.
    Read(Read),
    /// Replaces or creates a file.
    Write(Write),
    /// Replaces text in a file.
    Edit(Edit),
    /// Changes a notebook's cell.
    NotebookEdit(NotebookEdit),
    /// Finds files by name.
    Glob(Glob),
    /// Searches in files.
    Grep(Grep),
    /// Fetches a page.
    WebFetch(WebFetch),
    /// Searches the web.
    WebSearch(WebSearch),
    /// Starts a subagent.
    Agent(Agent),
    /// Loads a skill.
    Skill(Skill),
    /// Applies a patch to any number of files. Other agents have it, as they do the next three.
    ApplyPatch(ApplyPatch),
    /// Deletes a file.
    Delete(Delete),
    /// Replaces text in several places.
    MultiEdit(MultiEdit),
    /// Reads every file that matches.
    ReadMany(ReadMany),
}

impl Event {
    /// The tool call, typed. `None` unless this is a tool event.
    pub fn tool(&self) -> Result<Option<Tool>, ProtocolError> {
        let Some((name, input)) = self.tool_name().zip(self.tool_input()) else { return Ok(None) };
        if !COMMON.contains(&name) {
            return Ok(Some(Tool::Other { tool_name: name.into(), tool_input: input.clone() }));
        }
        serde_json::from_value(json!({"tool_name": name, "tool_input": input}))
            .map_err(|cause| ProtocolError::Shape { name: name.into(), cause })
    }
}

records! {
    /// A command line. `timeout` is in milliseconds.
    Shell { command: String } optional { description: String, timeout: Number, run_in_background: bool }
    /// What to follow.
    Monitor {} optional { command: String, description: String, timeout_ms: Number, ws: Value }
    /// A file, or some of its lines or pages.
    Read { file_path: String } optional { offset: Number, limit: Number, pages: String, allow_large: bool }
    /// A file and its new content, which some agents don't reveal.
    Write { file_path: String } optional { content: String }
    /// A replacement in a file. Some agents give only the new text.
    Edit { file_path: String, new_string: String } optional { old_string: String, replace_all: bool }
    /// A change to a cell.
    NotebookEdit { notebook_path: String } optional {
        new_source: String, cell_id: String, cell_type: String, edit_mode: String,
    }
    /// A search by name.
    Glob { pattern: String } optional { path: String }
    /// A search by content. Flags such as `-i` are in `other`.
    Grep { pattern: String } optional {
        path: String, glob: String, r#type: String, output_mode: String, multiline: bool, head_limit: Number,
    }
    /// A page, and what to find out from it.
    WebFetch { url: String } optional { prompt: String, offset: Number }
    /// A query.
    WebSearch { query: String } optional { allowed_domains: Vec<String>, blocked_domains: Vec<String> }
    /// A subagent's task.
    Agent { prompt: String } optional {
        description: String, subagent_type: String, model: String, run_in_background: bool, isolation: String,
    }
    /// A skill and its arguments.
    Skill { skill: String } optional { args: String }
    /// A patch, from `*** Begin Patch` to `*** End Patch`.
    ApplyPatch { patch: String } optional {}
    /// A file to delete.
    Delete { file_path: String } optional {}
    /// Replacements, each in its own file.
    MultiEdit { edits: Vec<Edit> } optional {}
    /// Paths or globs.
    ReadMany { patterns: Vec<String> } optional {}
}
