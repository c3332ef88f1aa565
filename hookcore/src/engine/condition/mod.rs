//! A handler's `if`.

mod shell;

use std::path::Path;

use ignore::gitignore::GitignoreBuilder;

use super::{Matcher, text};
use crate::effects::Effects;
use crate::protocol::Event;

/// One permission rule, such as `Bash(git *)` or `Edit(src/**)`.
///
/// It saves starting a handler and is no gate: `Bash(git *)` misses `sh -c 'git push'`, as it does in Claude Code.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Condition {
    rule: String,
}

/// What a rule is read against, besides the event.
pub(crate) struct Surroundings<'a> {
    pub project: &'a Path,
    pub home: &'a Path,
    /// For a tool that Claude Code doesn't have.
    pub effects: &'a dyn Fn() -> Option<Effects>,
}

impl Condition {
    pub(super) fn new(rule: &str) -> Self {
        Self { rule: rule.trim().to_owned() }
    }

    /// The rule as it was written.
    pub fn as_str(&self) -> &str {
        &self.rule
    }

    /// The tool that it names, or `None` if it isn't one rule and so never holds.
    pub fn tool(&self) -> Option<&str> {
        let (tool, _) = self.parts();
        let name = tool.strip_suffix("__*").unwrap_or(tool);
        (!name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))).then_some(name)
    }

    fn parts(&self) -> (&str, &str) {
        self.rule.strip_suffix(')').and_then(|rule| rule.split_once('(')).unwrap_or((&self.rule, ""))
    }

    pub(crate) fn holds(&self, event: &Event, around: &Surroundings) -> bool {
        let Some((named, tool)) = self.tool().zip(event.tool_name()) else { return false };
        let whole_server = named.starts_with("mcp__") && tool.strip_prefix(named).is_some_and(|r| r.starts_with("__"));
        if !event.kind().is_tool_event() || !(whole_server || Matcher::new(named).matches(event.kind(), Some(tool))) {
            return false;
        }
        let (_, pattern) = self.parts();
        let input = |key| event.tool_input().and_then(|input| input.get(key)?.as_str()).unwrap_or_default();
        let path_fits = |path: &str| path_fits(pattern, Path::new(event.cwd()), Path::new(path), around);
        match tool {
            _ if matches!(pattern, "" | "*") => true,
            _ if crate::protocol::tool_names::is_shell(tool) => shell::fits(pattern, input("command")),
            "Read" | "Write" | "Edit" => path_fits(input("file_path")),
            "NotebookEdit" => path_fits(input("notebook_path")),
            "Grep" | "Glob" => text::fits(pattern, input("pattern")),
            _ => (around.effects)().is_some_and(|effects| {
                let mut lines = effects.commands.iter().map(|command| {
                    let words = std::iter::once(&command.program).chain(&command.args);
                    words.map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
                });
                effects.incomplete.is_some()
                    || lines.any(|line| shell::line_fits(pattern, &line))
                    || effects.files.iter().any(|file| path_fits(&file.path.text))
            }),
        }
    }
}

/// Patterns are those of `.gitignore`, from the working directory; `/` is the project, `~/` home and `//` the root.
fn path_fits(pattern: &str, cwd: &Path, path: &Path, around: &Surroundings) -> bool {
    let path = cwd.join(path);
    let root = path.ancestors().last().unwrap_or(&path);
    let (base, pattern) = match (pattern.strip_prefix('/'), pattern.strip_prefix('~')) {
        (Some(absolute), _) if absolute.starts_with('/') => (root, absolute),
        (Some(_), _) => (around.project, pattern),
        (_, Some(in_home)) if in_home.starts_with('/') => (around.home, in_home),
        _ => (if path.starts_with(cwd) { cwd } else { root }, pattern.trim_start_matches("./")),
    };
    let Ok(relative) = path.strip_prefix(base) else { return false };
    let mut rules = GitignoreBuilder::new(".");
    let rules = rules.add_line(None, &pattern.replace('{', "[{]").replace('}', "[}]")).and_then(|rules| rules.build());
    !relative.has_root() && rules.is_ok_and(|rules| rules.matched_path_or_any_parents(relative, false).is_ignore())
}
