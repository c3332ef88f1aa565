//! Holds the calls that the user names. It only ever answers `defer`: the host keeps the request and the answer.

mod database;
mod pattern;
mod presets;
mod sql;

use hookpolicy::{Access, Command, Decision, Event, Glob, Kind, Manifest, Policy, Result, abstain, defer, json};
use serde::Deserialize;
use workflow::tools::Tools;

use crate::pattern::{Doubt, Pattern};
use crate::presets::Preset;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Approval {
    presets: Vec<Preset>,
    commands: Vec<Pattern>,
    except: Vec<Pattern>,
    tools: Vec<Tools>,
    files: Vec<Glob>,
}

hookpolicy::export!(Approval);

impl Policy for Approval {
    fn manifest(&self) -> Result<Manifest> {
        if !self.judges_commands() && self.tools.is_empty() && self.files.is_empty() {
            return Err("nothing would be held; set presets, commands, tools or files".into());
        }
        let list =
            |description: &str| json!({"type": "array", "items": {"type": "string"}, "description": description});
        Ok(Manifest::new("approval")
            .version(env!("CARGO_PKG_VERSION"))
            .description(env!("CARGO_PKG_DESCRIPTION"))
            .on(Kind::PreToolUse)
            .on(Kind::PreSkillShellCommand)
            .settings_schema(json!({
                "type": "object",
                "additionalProperties": false,
                "properties": {
                    "presets": {"type": "array", "items": {"enum": ["database-writes", "deploys"]}},
                    "commands": list("Commands to hold, by their first words: \"terraform apply\""),
                    "except": list("Commands never to hold, in the same form"),
                    "tools": list("Tools to hold, by name; * matches anything"),
                    "files": list("Paths whose writing or deleting is held"),
                },
            })))
    }

    fn evaluate(&self, event: &Event) -> Result<Decision> {
        let hold = |rule: &str, what: &str| Ok(defer(format!("{what} needs a person's approval.")).rule(rule));
        let tool = event.tool().unwrap_or_default();
        if self.tools.iter().any(|tools| tools.covers(event)) {
            return hold("tools", &format!("Using {tool}"));
        }
        if self.presets.contains(&Preset::DatabaseWrites) && database::tool_writes(event) {
            return hold(Preset::DatabaseWrites.name(), "Changing a database");
        }
        if self.judges_commands()
            && let Some((rule, what)) = event.commands().iter().find_map(|command| self.objection(command, event))
        {
            return hold(rule, &what);
        }
        if let Some(path) = self.held_path(event) {
            return hold("files", &format!("Changing {path}"));
        }
        match (self.judges_commands() || !self.files.is_empty()).then(|| event.incomplete()).flatten() {
            Some(why) => hold("unanalysed", &format!("A call that can't be analysed ({why})")),
            None => Ok(abstain()),
        }
    }
}

impl Approval {
    fn judges_commands(&self) -> bool {
        !self.presets.is_empty() || !self.commands.is_empty()
    }

    /// The rule that holds a command, and what to call it.
    fn objection(&self, command: &Command, event: &Event) -> Option<(&'static str, String)> {
        if self.except.iter().any(|pattern| pattern.matches(command, Doubt::Fails)) {
            return None;
        }
        if let Some(pattern) = self.commands.iter().find(|pattern| pattern.matches(command, Doubt::Matches)) {
            return Some(("commands", format!("Running `{pattern}`")));
        }
        let preset = self.presets.iter().find(|preset| preset.holds(command, event))?;
        Some((preset.name(), format!("{} with `{}`", preset.doing(), command.program())))
    }

    fn held_path<'a>(&self, event: &'a Event) -> Option<&'a str> {
        let glob_holds = |glob: &Glob, file: &hookpolicy::File| {
            glob.matches(file.path(), event) || (file.recursive() && glob.reaches_into(file.path(), event))
        };
        self.files.iter().find_map(|glob| {
            let held = event.files().iter().find(|file| file.access() != Access::Read && glob_holds(glob, file))?;
            Some(held.path().as_str())
        })
    }
}
