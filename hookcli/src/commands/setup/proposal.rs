//! What `setup` has found, and the tables that follow from it.

use std::fmt::Write as _;

use serde_json::{Value, json};

use super::tree::{is_within, join};
use crate::config_file::ConfigFile;

#[derive(Default)]
pub struct Proposal {
    /// A line for the person about each package.
    pub found: Vec<String>,
    /// Each with its package's folder, and its files' endings.
    edits: Vec<(String, &'static [&'static str], Vec<String>)>,
    stops: Vec<Value>,
    rules: Vec<Value>,
    pub has_lockfile: bool,
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}

impl Proposal {
    pub fn note(&mut self, language: &str, folder: &str, tools: &[&str]) {
        let place = if folder.is_empty() { String::new() } else { format!(" in {folder}") };
        let tools = if tools.is_empty() { "no formatter, linter or tests".into() } else { tools.join(", ") };
        self.found.push(format!("{language}{place}: {tools}"));
    }

    /// A package inside one that has the check already needs none of its own.
    pub fn after_edit(&mut self, folder: &str, endings: &'static [&'static str], line: &str) {
        let run = words(line);
        if !self.edits.iter().any(|(outer, _, known)| *known == run && is_within(folder, outer)) {
            self.edits.push((folder.into(), endings, run));
        }
    }

    pub fn at_stop(&mut self, folder: &str, line: &str) {
        self.stops.push(if folder.is_empty() {
            json!({"run": words(line)})
        } else {
            json!({"cwd": folder, "run": words(line)})
        });
    }

    pub fn rule(&mut self, rule: Value) {
        self.rules.push(rule);
    }

    /// Adds what the config has no word on. Returns that text, and what was left as it is.
    pub fn add_to(&self, config: &mut ConfigFile) -> anyhow::Result<(String, Vec<String>)> {
        let (mut added, mut kept) = (Vec::new(), Vec::new());
        for (name, is_there, table) in self.tables(config)? {
            if is_there || config.append(&table).is_err() {
                kept.push(format!("your {name}"));
            } else {
                added.push(table);
            }
        }
        Ok((added.join("\n"), kept))
    }

    /// Each with its name, and whether the config has it.
    fn tables(&self, config: &ConfigFile) -> anyhow::Result<Vec<(String, bool, String)>> {
        let mut tables = Vec::new();
        let edit = |(folder, endings, run): &(String, &[&str], Vec<String>)| {
            let name = if let [only] = endings { format!("*.{only}") } else { format!("*.{{{}}}", endings.join(",")) };
            let literal: String =
                folder.chars().map(|c| if "*?[{".contains(c) { format!("[{c}]") } else { c.into() }).collect();
            json!({"files": if folder.is_empty() { name } else { join(&literal, &format!("**/{name}")) }, "run": run})
        };
        for (policy, checks) in
            [("after-edit", Vec::from_iter(self.edits.iter().map(edit))), ("stop-gate", self.stops.clone())]
        {
            let rows = checks
                .iter()
                .map(|check| Ok(format!("  {},\n", inline(check)?)))
                .collect::<anyhow::Result<String>>()?;
            let table = format!("[policy.{policy}.settings]\nchecks = [\n{rows}]\n");
            tables.extend(
                (!checks.is_empty()).then(|| (format!("[policy.{policy}]"), config.policy(policy).is_some(), table)),
            );
        }
        if !self.found.is_empty() {
            let presets =
                ["no-skipping-git-hooks"].into_iter().chain(self.has_lockfile.then_some("no-hand-edited-lockfiles"));
            let table = format!(
                "[policy.rules.settings]\n# There are also no-commits-on-default-branch and no-weakening-tests.\npresets = {}\n",
                inline(&presets.collect())?
            );
            tables.push(("presets".into(), config.get("/policy/rules/settings/presets").is_some(), table));
        }
        let written =
            config.get("/policy/rules/settings/rules").and_then(|rules| rules.as_array().cloned()).unwrap_or_default();
        for rule in &self.rules {
            let mut table = "[[policy.rules.settings.rules]]\n".to_owned();
            for (key, value) in rule.as_object().into_iter().flatten() {
                writeln!(table, "{key} = {}", inline(value)?)?;
            }
            let id = rule.get("id");
            tables.push((
                format!("rule {}", id.unwrap_or(&Value::Null)),
                written.iter().any(|own| own.get("id") == id),
                table,
            ));
        }
        Ok(tables)
    }
}

fn inline(value: &Value) -> anyhow::Result<String> {
    Ok(toml::Value::try_from(value)?.to_string())
}
