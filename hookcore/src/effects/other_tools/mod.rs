//! Tools other than the agents' common ones, such as MCP's: fields of their input that hold a command, SQL or a path.

mod described;
mod guessed;
#[cfg(feature = "host")]
pub(crate) mod unknown;

pub use described::ToolFields;
use serde_json::Value;

use super::Access;
use super::analysis::{Analysis, Stream};
use super::files::Touch;

/// What the config files say of one tool. They add up, so that none can hide what another shows.
#[derive(Default, Clone, PartialEq)]
pub(crate) struct Descriptions {
    pub all: Vec<ToolFields>,
    /// One of them is the user's or the administrator's own.
    pub end_guessing: bool,
}

/// The strings in a field that holds one, or a list of them.
fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

impl Analysis<'_> {
    fn field_folder(&mut self, folder: &str) {
        let folder = self.tool_path(folder);
        self.change_dir(&folder);
    }

    /// A line for a shell, or a program and its arguments.
    fn field_command(&mut self, tool: &str, command: &Value, arguments: Option<&Value>) {
        let words = texts(command).chain(arguments.into_iter().flat_map(texts));
        let words: Vec<_> = words.map(|word| self.admit(word).into_owned()).collect();
        match words.as_slice() {
            [line] => drop(self.new_shell(tool, line, None, &Stream::default())),
            [first, ..] if first.contains(' ') => {
                drop(self.new_shell(tool, &words.join(" "), None, &Stream::default()))
            }
            _ => drop(self.run_via(tool, &words, &Stream::default())),
        }
    }

    fn field_sql(&mut self, sql: &str) {
        self.sql(&self.admit(sql), None);
    }

    fn field_file(&mut self, path: &str, touch: Touch, new_text: Option<&str>) {
        let from_url =
            path.strip_prefix("file://").map(|path| percent_encoding::percent_decode_str(path).decode_utf8_lossy());
        self.named_file(from_url.as_deref().unwrap_or(path), touch, new_text.filter(|_| touch.access == Access::Write));
    }
}
