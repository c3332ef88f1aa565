//! What tools are called. The built-in policies compile this file too, so it uses nothing but `std`.

/// The tools that every agent's are translated to.
#[rustfmt::skip]
pub const COMMON: &[&str] = &[
    "Bash", "Monitor", "PowerShell", "Read", "Write", "Edit", "NotebookEdit", "Glob", "Grep", "WebFetch", "WebSearch",
    "Agent", "Skill", "ApplyPatch", "Delete", "MultiEdit", "ReadMany",
];

/// Whether the tool runs the command line in its `command`.
pub fn is_shell(tool: &str) -> bool {
    is_posix_shell(tool) || tool == "PowerShell"
}

/// Whether that line is for bash or its kin.
pub fn is_posix_shell(tool: &str) -> bool {
    matches!(tool, "Bash" | "Monitor")
}

/// The tools whose work this one does too, so that a guard on them isn't got round by another agent.
pub fn also_known_as(tool: &str) -> &'static [&'static str] {
    match tool {
        "Monitor" => &["Bash"],
        "ApplyPatch" => &["Edit", "Write"],
        "MultiEdit" => &["Edit"],
        "ReadMany" => &["Read"],
        _ => &[],
    }
}

/// The common tool that `name` spells in the wrong case, unless that is `listed` too.
pub fn miscased(name: &str, listed: &[impl AsRef<str>]) -> Option<&'static str> {
    let is_listed = |known: &str| listed.iter().any(|name| name.as_ref() == known);
    COMMON.iter().copied().find(|known| known.eq_ignore_ascii_case(name) && !is_listed(known))
}

/// `mcp__server`, if `name` stops there and so is no tool's.
pub fn bare_server(name: &str) -> Option<&str> {
    let server = name.trim_end_matches('_');
    server.strip_prefix("mcp__").filter(|rest| !rest.contains("__") && !rest.contains('*')).map(|_| server)
}

/// How an agent names an MCP tool when the name doesn't give `mcp__server__tool` back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum McpSpelling {
    /// `mcp_server_tool`. The server is in lower case, cut short, and numbered if another has its name.
    Prefixed,
    /// `server-tool`.
    Hyphenated,
    /// `server_tool`.
    Underscored,
    /// The agent names no server, and we call it `unknown`.
    ToolOnly,
}

/// Where the agents cut a joined name, and a prefixed server's.
const LONGEST_NAME: usize = 64;
const LONGEST_SERVER: usize = 13;

impl McpSpelling {
    /// The field of an event that holds the [`name`](Self::name) of its tool's spelling.
    pub const FIELD: &str = "mcp_spelling";

    /// Its name in an event.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Prefixed => "mcp_server_tool",
            Self::Hyphenated => "server-tool",
            Self::Underscored => "server_tool",
            Self::ToolOnly => "tool",
        }
    }

    /// The spelling of this name.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Prefixed, Self::Hyphenated, Self::Underscored, Self::ToolOnly]
            .into_iter()
            .find(|spelling| spelling.name() == name)
    }

    /// Every way to read a name as a server and its tool.
    fn splits(self, tool: &str) -> Vec<(&str, &str)> {
        let (joined, separator) = match self {
            Self::Prefixed => (tool.strip_prefix("mcp_"), "_"),
            Self::Hyphenated => (Some(tool), "-"),
            Self::Underscored => (Some(tool), "_"),
            Self::ToolOnly => (tool.strip_prefix("mcp__"), "__"),
        };
        let joined = joined.unwrap_or_default();
        let split = |(at, _)| Some((joined.get(..at)?, joined.get(at + separator.len()..)?));
        joined.match_indices(separator).take(LONGEST_NAME).filter_map(split).collect()
    }

    /// The names that Claude Code might give this tool. There are none if it isn't in this spelling.
    pub fn readings(self, tool: &str) -> Vec<String> {
        self.splits(tool).into_iter().map(|(server, name)| format!("mcp__{server}__{name}")).collect()
    }

    /// Whether a pattern such as `mcp__stripe__*` could be spelt as `tool`. Never let an allow rest on this.
    ///
    /// `fits` tests a pattern, in which `*` is any text, against a text.
    pub fn may_name(self, pattern: &str, tool: &str, fits: fn(&str, &str) -> bool) -> bool {
        let Some(rest) = pattern.strip_prefix("mcp__") else {
            return self.readings(tool).iter().any(|reading| fits(pattern, reading));
        };
        let (server, name) = match rest.split_once("__").or_else(|| Some((rest, rest.get(rest.rfind('*')?..)?))) {
            Some((server, name)) => (folded(server), folded(name)),
            None => return false,
        };
        // What follows the last `*` of `mcp__*refund` belongs to the tool.
        let server = if rest.contains("__") { &server } else { server.trim_end_matches(|last| last != '*') };
        let is_server = |spelt: &str| match self {
            Self::Prefixed => {
                // The name that a server announces, such as "Stripe MCP Server", may stand in for the configured one.
                fits(server, spelt)
                    || fits(server, unnumbered(spelt))
                    || fits(&format!("{server}_mcp*"), spelt)
                    || spelt.len() >= LONGEST_SERVER && is_start_of(server, spelt)
            }
            Self::Hyphenated | Self::Underscored => fits(server, spelt),
            Self::ToolOnly => true,
        };
        let is_cut = self != Self::ToolOnly && tool.len() >= LONGEST_NAME;
        let is_name = |spelt: &str| fits(&name, spelt) || is_cut && is_start_of(&name, spelt);
        self.splits(tool).into_iter().any(|(server, name)| is_server(&folded(server)) && is_name(&folded(name)))
    }
}

/// Each agent replaces punctuation in its own way, and some change the case.
fn folded(name: &str) -> String {
    let fold = |letter: char| if letter.is_ascii_alphanumeric() || letter == '*' { letter } else { '_' };
    name.chars().map(fold).collect::<String>().to_ascii_lowercase()
}

fn unnumbered(name: &str) -> &str {
    name.trim_end_matches(|last: char| last.is_ascii_digit())
}

/// Whether `cut` may be what is left of a name that fits the pattern.
fn is_start_of(pattern: &str, cut: &str) -> bool {
    let literal = pattern.split('*').next().unwrap_or_default();
    literal.starts_with(unnumbered(cut))
}
