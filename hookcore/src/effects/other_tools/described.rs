//! A tool as its user describes it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::super::Access;
use super::super::analysis::Analysis;
use super::super::files::Touch;
use super::super::limits::Refusal;
use super::texts;

/// Which fields of a tool's input hold what, as in a `[tools.NAME]` table. A dot reaches into a nested object, and
/// into each object of a list: `edits.path`.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct ToolFields {
    /// A line for a shell, or a list of a program and its arguments.
    command: Fields,
    /// SQL that is sent to a database.
    sql: Fields,
    /// Paths that are read.
    read: Fields,
    /// Paths that are created or changed.
    write: Fields,
    /// Paths that are removed.
    delete: Fields,
    /// The folder that the command runs in, and that relative paths start from.
    cwd: Fields,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected the name of a field of the tool's input, or a list of names")]
enum Fields {
    One(String),
    Several(Vec<String>),
}

impl Default for Fields {
    fn default() -> Self {
        Self::Several(Vec::new())
    }
}

impl Fields {
    fn names(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Several(names) => names,
        }
    }

    fn and(&self, name: String) -> Self {
        Self::Several(self.names().iter().cloned().chain([name]).collect())
    }

    fn values<'v>(&self, input: &'v Value) -> Vec<&'v Value> {
        self.names().iter().flat_map(|name| values_at(input, name)).collect()
    }
}

fn values_at<'v>(input: &'v Value, name: &str) -> Vec<&'v Value> {
    let below = |found: Vec<&'v Value>, key: &str| {
        let objects =
            found.into_iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        objects.filter_map(|object| object.get(key)).filter(|value| !value.is_null()).collect()
    };
    input
        .get(name)
        .filter(|value| !value.is_null())
        .map_or_else(|| name.split('.').fold(vec![input], below), |value| vec![value])
}

impl ToolFields {
    /// Names a field that holds a line for a shell, or a list of a program and its arguments.
    pub fn command(self, field: impl Into<String>) -> Self {
        Self { command: self.command.and(field.into()), ..self }
    }

    /// Names a field that holds SQL.
    pub fn sql(self, field: impl Into<String>) -> Self {
        Self { sql: self.sql.and(field.into()), ..self }
    }

    /// Names a field that holds paths that are read.
    pub fn read(self, field: impl Into<String>) -> Self {
        Self { read: self.read.and(field.into()), ..self }
    }

    /// Names a field that holds paths that are created or changed.
    pub fn write(self, field: impl Into<String>) -> Self {
        Self { write: self.write.and(field.into()), ..self }
    }

    /// Names a field that holds paths that are removed.
    pub fn delete(self, field: impl Into<String>) -> Self {
        Self { delete: self.delete.and(field.into()), ..self }
    }

    /// Names a field that holds the folder that the tool works in.
    pub fn cwd(self, field: impl Into<String>) -> Self {
        Self { cwd: self.cwd.and(field.into()), ..self }
    }

    /// The common tools whose work it does, so that a policy for those is asked about it.
    #[cfg(feature = "host")]
    pub(crate) fn acts_as(&self) -> impl Iterator<Item = &'static str> {
        let kinds = [
            (&self.command, "Bash"),
            (&self.read, "Read"),
            (&self.write, "Write"),
            (&self.write, "Edit"),
            (&self.delete, "Delete"),
        ];
        kinds.into_iter().filter(|(fields, _)| !fields.names().is_empty()).map(|(_, tool)| tool)
    }

    /// A field that holds something other than text, or the first one if the input has none of them.
    fn unreadable_field(&self, input: &Value) -> Option<&String> {
        let acting = [&self.command, &self.sql, &self.read, &self.write, &self.delete];
        let mut names = acting.into_iter().flat_map(Fields::names);
        let is_text =
            |value: &&Value| value.is_string() || value.as_array().is_some_and(|all| all.iter().all(Value::is_string));
        let garbled = names.clone().chain(self.cwd.names()).find(|name| !values_at(input, name).iter().all(is_text));
        let are_missing = acting.iter().all(|fields| fields.values(input).is_empty());
        garbled.or(names.next().filter(|_| are_missing))
    }
}

impl Analysis<'_> {
    pub(in crate::effects) fn described_tool(&mut self, tool: &str, input: &Value, fields: &ToolFields) {
        if let Some(field) = fields.unreadable_field(input) {
            self.refuse(&Refusal::Input(tool.to_owned(), field.clone()));
        }
        self.isolated(|this| {
            fields.cwd.values(input).into_iter().flat_map(texts).take(1).for_each(|folder| this.field_folder(folder));
            fields.command.values(input).into_iter().for_each(|command| this.field_command(tool, command, None));
            fields.sql.values(input).into_iter().flat_map(texts).for_each(|sql| this.field_sql(sql));
            for (paths, access) in
                [(&fields.read, Access::Read), (&fields.write, Access::Write), (&fields.delete, Access::Delete)]
            {
                for path in paths.values(input).into_iter().flat_map(texts) {
                    this.field_file(path, Touch::new(access, None), None);
                }
            }
        });
    }
}
