//! Holds the calls that the user names. It only ever answers `defer`: the host keeps the request and the answer.

mod pattern;
mod presets;

use hookpolicy::{
    Access, Command, Decision, Event, Glob, Kind, Manifest, Policy, Result, Statement, abstain, defer, json,
};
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
        let is_tools_write = |statement: &Statement| statement.command().is_none() && presets::may_write(statement);
        if self.presets.contains(&Preset::DatabaseWrites) && event.sql().iter().any(is_tools_write) {
            return hold(Preset::DatabaseWrites.name(), "Changing a database");
        }
        if self.judges_commands()
            && let Some((rule, what)) = event.commands().iter().find_map(|command| self.objection(command))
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
    fn objection(&self, command: &Command) -> Option<(&'static str, String)> {
        let is_excepted = |command: &Command| self.except.iter().any(|pattern| pattern.matches(command, Doubt::Fails));
        if is_excepted(command) || command.caller().as_ref().is_some_and(is_excepted) {
            return None;
        }
        let way = command.reached_by();
        // In a script, a variable is no reason to hold a call.
        let doubt = if way.is_empty() && !command.presumed() { Doubt::Matches } else { Doubt::Fails };
        let way = if way.is_empty() { String::new() } else { format!(" (by way of {})", way.join(" → ")) };
        if let Some(pattern) = self.commands.iter().find(|pattern| pattern.matches(command, doubt)) {
            return Some(("commands", format!("Running `{pattern}`{way}")));
        }
        let preset = self.presets.iter().find(|preset| preset.holds(command, doubt))?;
        Some((preset.name(), format!("{} with `{}`{way}", preset.doing(), command.program())))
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
