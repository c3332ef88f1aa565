//! A rule as it is written, and the mistakes that can be seen without an event.

use std::collections::BTreeMap;
use std::ops::Deref;

use hookpolicy::{Access, Glob, Kind, Result, Value, Verdict};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use workflow::tools::Tools;

use crate::command::Pattern;
use crate::lazy_regex::LazyRegex;

const TOOL_GATES: [Kind; 3] = [Kind::PreToolUse, Kind::PermissionRequest, Kind::PreSkillShellCommand];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    pub id: String,

    pub on: Several<Kind>,
    pub tool: Several<Tools>,
    pub command: Several<Pattern>,
    pub args: Several<String>,
    pub path: Several<Glob>,
    pub read: Several<Glob>,
    pub write: Several<Glob>,
    pub delete: Several<Glob>,
    pub fields: BTreeMap<String, LazyRegex>,
    pub project: Several<Glob>,
    pub branch: Several<String>,
    pub unless: Unless,

    pub deny: Option<String>,
    pub ask: Option<String>,
    pub allow: bool,
    pub context: Option<String>,
    pub rewrite: BTreeMap<String, Replacement>,
    pub set: BTreeMap<String, Value>,

    pub examples: Examples,
}

/// Any one of these excepts a command, a file or the event.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Unless {
    pub command: Several<Pattern>,
    pub args: Several<String>,
    pub path: Several<Glob>,
    pub fields: BTreeMap<String, LazyRegex>,
    pub project: Several<Glob>,
    pub branch: Several<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replacement {
    pub find: LazyRegex,
    pub replace: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Examples {
    pub r#match: Several<Value>,
    pub no_match: Several<Value>,
}

/// One value or a list of them.
pub struct Several<T>(Vec<T>);

impl<T> Default for Several<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Several<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Several<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let items = match Value::deserialize(deserializer)? {
            // Read as no condition, it would make the rule match everything.
            Value::Array(items) if items.is_empty() => return Err(D::Error::custom("the list is empty")),
            Value::Array(items) => items,
            one => vec![one],
        };
        items.iter().map(T::deserialize).collect::<Result<_, _>>().map(Self).map_err(D::Error::custom)
    }
}

impl Rule {
    pub fn parse(source: &Value) -> Result<Self> {
        let id = source.get("id").and_then(Value::as_str).map_or_else(|| default_id(source), str::to_owned);
        let rule: Self =
            serde_path_to_error::deserialize(source).map_err(|error| match error.path().iter().next() {
                Some(_) => format!("{id}, at `{}`: {}", error.path(), error.inner()),
                None => format!("{id}: {}", error.inner()),
            })?;
        Ok(Self { id, ..rule })
    }

    pub fn verdict(&self) -> Verdict {
        match self {
            Self { deny: Some(_), .. } => Verdict::Deny,
            Self { ask: Some(_), .. } => Verdict::Ask,
            Self { allow: true, .. } => Verdict::Allow,
            _ => Verdict::Abstain,
        }
    }

    pub fn message(&self) -> Option<&str> {
        self.deny.as_deref().or(self.ask.as_deref())
    }

    pub fn rewrites(&self) -> bool {
        !self.rewrite.is_empty() || !self.set.is_empty()
    }

    pub fn events(&self) -> &[Kind] {
        if !self.on.is_empty() {
            &self.on
        } else if self.rewrites() || self.verdict() == Verdict::Abstain {
            &[Kind::PreToolUse]
        } else {
            &TOOL_GATES
        }
    }

    pub fn is_about_commands(&self) -> bool {
        !self.command.is_empty() || !self.args.is_empty()
    }

    pub fn is_about_files(&self) -> bool {
        [&self.path, &self.read, &self.write, &self.delete].iter().any(|globs| !globs.is_empty())
    }

    /// Deleting a file is one way to change it, so `write` covers both. Leave to write is not leave to delete.
    pub fn globs(&self, access: Access) -> impl Iterator<Item = &Glob> {
        let [own, also]: [&[Glob]; 2] = match access {
            Access::Read => [&self.read, &[]],
            Access::Write => [&self.write, &[]],
            Access::Delete if self.allow => [&self.delete, &[]],
            Access::Delete => [&self.delete, &self.write],
        };
        self.path.iter().chain(own).chain(also)
    }

    pub fn check(&self) -> Result<()> {
        let regexes = self.fields.values().chain(self.unless.fields.values());
        for regex in regexes.chain(self.rewrite.values().map(|replacement| &replacement.find)) {
            regex.get()?;
        }
        self.mistake().map_or(Ok(()), |mistake| Err(mistake.into()))
    }

    fn mistake(&self) -> Option<&'static str> {
        let verdicts = [self.deny.is_some(), self.ask.is_some(), self.allow].into_iter().filter(|set| *set).count();
        let about_effects = self.is_about_commands() || self.is_about_files();
        let narrowed = [self.on.len(), self.tool.len(), self.fields.len(), self.project.len(), self.branch.len()];
        let only_on = |kinds: &[Kind]| self.events().iter().all(|kind| kinds.contains(kind));
        let after_tools = [Kind::PostToolUse, Kind::PostToolUseFailure, Kind::PermissionDenied];
        let field = |name: &str| self.fields.keys().any(|key| crate::matching::pointer(key) == name);
        let names_a_shell = self.tool.iter().any(|tools| tools.lists("Bash"));
        let is_spaced_option =
            |arg: &String| arg.starts_with('-') && arg.split('=').next().is_some_and(|name| name.contains(' '));
        let input_fields = ["command", "content", "file_path", "new_string", "pattern", "query", "url"];
        let has_bare_field =
            self.fields.keys().chain(self.unless.fields.keys()).any(|key| input_fields.contains(&key.as_str()));

        Some(if verdicts > 1 {
            "it has more than one of `deny`, `ask` and `allow`; keep one"
        } else if verdicts == 0 && self.context.is_none() && !self.rewrites() {
            "it has no answer; add deny, ask, allow, context, rewrite or set"
        } else if self.message().is_some_and(|message| message.trim().is_empty()) {
            "its message is empty; say what to do instead"
        } else if !about_effects && narrowed == [0; 5] && self.rewrite.is_empty() {
            "it has no condition; add command, args, path, read, write, delete, tool, fields or on"
        } else if self.deny.is_some() && self.rewrites() {
            "a call that it would `deny` can't also be rewritten"
        } else if self.rewrites() && !only_on(&[Kind::PreToolUse]) {
            "only PreToolUse takes a rewritten input; remove `on`"
        } else if self.allow && !only_on(&TOOL_GATES) {
            "only a tool call can be allowed; remove `on`"
        } else if about_effects && !only_on(&[TOOL_GATES, after_tools].concat()) {
            "only a tool call has commands and files; change `on`"
        } else if self.on.is_empty() && field("/prompt") {
            "a tool call has no `prompt`; add on = \"UserPromptSubmit\""
        } else if has_bare_field
            && only_on(&[TOOL_GATES, after_tools].concat())
            && !self.on.contains(&Kind::PreSkillShellCommand)
        {
            "`fields` start at the event, so write a tool's as in fields.\"tool_input.command\""
        } else if self.args.iter().chain(&*self.unless.args).any(is_spaced_option) {
            "each of `args` is one argument; write an option with its value as in \"-n=prod\""
        } else if self.allow && !self.is_about_commands() && (names_a_shell || field("/tool_input/command")) {
            "to `allow` a shell call, name its commands with command = \"…\", so that each one in the line is checked"
        } else if self.allow && !self.args.is_empty() && self.command.is_empty() {
            "`args` alone would allow any program; add command = \"…\""
        } else {
            return None;
        })
    }
}

/// Made of the rule's own conditions, so that neither another rule nor a new message changes it.
fn default_id(source: &Value) -> String {
    let is_wording = |key: &str| ["deny", "ask", "context"].contains(&key);
    let keys = source.as_object().into_iter().flatten().filter(|(key, _)| *key != "examples");
    let mut parts: Vec<_> =
        keys.map(|(key, value)| if is_wording(key) { key.clone() } else { format!("{key}={value}") }).collect();
    parts.sort();
    let subject = ["command", "args", "path", "read", "write", "delete", "tool", "on"].into_iter().find_map(|key| {
        let value = source.get(key)?;
        value.get(0).unwrap_or(value).as_str()
    });
    let words = subject.unwrap_or_default().split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.take(2).collect::<Vec<_>>().join("-").to_ascii_lowercase();
    format!("{:.24}-{:04x}", if name.is_empty() { "rule" } else { &name }, workflow::digest(&parts.concat()) % 65_521)
}
