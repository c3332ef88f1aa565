//! Tools as a setting names them: `Edit|Write`, `mcp__github__*`.

#[path = "../../../../hookcore/src/protocol/tool_names.rs"]
mod names;

use hookpolicy::{Event, wildcard};

use self::names::{McpSpelling, also_known_as, bare_server, miscased};
pub use self::names::{is_posix_shell, is_shell};

/// Whether it is one of the tools that the agents have in common.
pub fn is_common(tool: &str) -> bool {
    names::COMMON.contains(&tool)
}

#[derive(Debug, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Tools(Vec<String>);

impl TryFrom<String> for Tools {
    type Error = String;

    /// Refuses the slips that would match nothing.
    fn try_from(text: String) -> Result<Self, String> {
        // Matchers in the agents' own settings are written `mcp__github__.*`.
        let names: Vec<_> = text.split('|').map(|name| name.trim().replace(".*", "*")).collect();
        for name in &names {
            if name.is_empty() || name.contains(['(', '^', '$', ',', ' ']) {
                return Err(format!("`{text}` is not a tool's name; it may hold only `*` and `a|b`"));
            }
            if let Some(meant) = miscased(name, &names) {
                return Err(format!("tools' names are case-sensitive; write \"{meant}\", or \"{meant}|{name}\""));
            }
            if let Some(server) = bare_server(name) {
                return Err(format!("`{name}` is no tool; for a whole server, write \"{server}__*\""));
            }
        }
        Ok(Self(names))
    }
}

impl Tools {
    /// Whether the tool is spelt out.
    pub fn lists(&self, tool: &str) -> bool {
        self.0.iter().any(|name| name == tool)
    }

    /// The name of some tool that it names.
    pub fn example(&self) -> Option<String> {
        Some(self.0.first()?.replace('*', "x"))
    }

    pub fn names(&self, tool: &str) -> bool {
        self.0.iter().any(|name| wildcard(name, tool))
    }

    /// Whether it names the event's tool, one whose work that does too, or an MCP tool that the agent would spell so.
    /// The host's matchers do the same.
    pub fn covers(&self, event: &Event) -> bool {
        let Some(tool) = event.tool() else { return false };
        let may_be_spelt = |name: &String| spelling(event).is_some_and(|agents| agents.may_name(name, tool, wildcard));
        self.names(tool)
            || also_known_as(tool).iter().any(|other| self.names(other))
            || !names::COMMON.contains(&tool) && self.0.iter().any(may_be_spelt)
    }
}

fn spelling(event: &Event) -> Option<McpSpelling> {
    McpSpelling::named(&event.text(&format!("/{}", McpSpelling::FIELD))?)
}
