//! Edits one scope's config, keeping its comments and layout.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};
use hookcore::Host;
use hookcore::config::{self, Trust};
use hookcore::effects::Workspace;
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use crate::context::Context;
use crate::wiring::file;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Scope {
    /// Your own config
    #[default]
    User,
    /// This project's .hookcli/config.toml
    Project,
    /// This project's .hookcli/config.local.toml
    Local,
    /// The administrator's config
    Managed,
}

pub struct ConfigFile {
    pub path: PathBuf,
    scope: Scope,
    original: String,
    document: DocumentMut,
    /// For a project's file.
    trust: Option<Trust>,
}

impl ConfigFile {
    pub fn open(scope: Scope, context: &Context) -> anyhow::Result<Self> {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let workspace = Workspace::discover(&here, None, &context.dirs.home);
        let in_project = |name: &str| {
            (workspace.project().join(".hookcli").join(name), Some(Trust::new(&context.dirs.data, &workspace)))
        };
        let (path, trust) = match scope {
            Scope::User => (context.dirs.user_config(), None),
            Scope::Managed => (context.dirs.managed_config(), None),
            Scope::Project => in_project("config.toml"),
            Scope::Local => in_project("config.local.toml"),
        };
        let unusable = || format!("{} can't be edited, and was left alone", path.display());
        let original = file::read(&path).with_context(unusable)?.unwrap_or_default();
        let document = original.parse().with_context(unusable)?;
        Ok(Self { path, scope, original, document, trust })
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new("."))
    }

    /// A policy's table as it is in the file.
    pub fn policy(&self, name: &str) -> Option<Value> {
        self.get("/policy")?.get(name).cloned()
    }

    /// The value at a JSON pointer, as it is in the file.
    pub fn get(&self, pointer: &str) -> Option<Value> {
        toml::from_str::<Value>(&self.document.to_string()).ok()?.pointer(pointer).cloned()
    }

    /// Adds tables at the end. It fails where the file has written their parent inline.
    pub fn append(&mut self, tables: &str) -> anyhow::Result<()> {
        let before = self.document.to_string();
        let gap = if before.trim().is_empty() { "" } else { "\n\n" };
        self.document = format!("{}{gap}{tables}", before.trim_end()).parse()?;
        Ok(())
    }

    pub fn remove_from_list(&mut self, key: &str, index: usize) {
        match self.document.get_mut(key) {
            Some(Item::ArrayOfTables(tables)) if index < tables.len() => drop(tables.remove(index)),
            Some(Item::Value(toml_edit::Value::Array(items))) if index < items.len() => drop(items.remove(index)),
            _ => {}
        }
    }

    pub fn policy_names(&self) -> Vec<String> {
        let policies = self.document.get("policy").and_then(Item::as_table_like);
        policies.iter().flat_map(|all| all.iter()).map(|(name, _)| name.to_owned()).collect()
    }

    /// Keeps a file of the local scope out of git.
    pub fn keep_local(&self, relative: &str) -> anyhow::Result<()> {
        let path = self.folder().join(".gitignore");
        let text = if self.scope == Scope::Local { file::read(&path)?.unwrap_or_default() } else { return Ok(()) };
        let pattern = format!("/{relative}");
        if text.lines().any(|line| line.trim() == pattern) {
            return Ok(());
        }
        // One that we create is itself nothing to commit.
        let before = if text.is_empty() { "/.gitignore" } else { text.trim_end() };
        file::write(&path, format!("{before}\n{pattern}\n")).with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn policy_mut(&mut self, name: &str) -> anyhow::Result<&mut dyn TableLike> {
        if self.policy(name).is_none() {
            self.append_policy(name);
        }
        let table = self.document.get_mut("policy").and_then(|policies| policies.get_mut(name));
        table.and_then(Item::as_table_like_mut).with_context(|| format!("`policy.{name}` is not a table"))
    }

    fn append_policy(&mut self, name: &str) {
        // Comments at the end of the file would otherwise slide below the new table.
        let trailing = self.document.trailing().as_str().unwrap_or_default().to_owned();
        let gap = if self.original.trim().is_empty() || trailing.ends_with("\n\n") { "" } else { "\n" };
        let policies = self.document.entry("policy").or_insert_with(|| {
            let mut policies = Table::new();
            policies.set_implicit(true);
            policies.into()
        });
        if let Some(policies) = policies.as_table_mut() {
            let mut table = Table::new();
            table.decor_mut().set_prefix(format!("{trailing}{gap}"));
            table.set_position(Some(isize::MAX));
            policies.insert(name, table.into());
            self.document.set_trailing("");
        } else if let Some(policies) = policies.as_inline_table_mut() {
            policies.insert(name, toml_edit::InlineTable::new().into());
        }
    }

    pub fn remove_policy(&mut self, name: &str) {
        let removed =
            self.document.get_mut("policy").and_then(Item::as_table_like_mut).and_then(|all| all.remove(name));
        // What a blank line parts from the table's heading is about something else.
        let above = removed.as_ref().and_then(Item::as_table).and_then(|table| table.decor().prefix()?.as_str());
        let above = above.unwrap_or_default().replace("\r\n", "\n");
        let Some((unrelated, _)) = above.rsplit_once("\n\n").filter(|(text, _)| text.contains('#')) else { return };
        let position = removed.as_ref().and_then(Item::as_table).and_then(Table::position);
        match next_table(self.document.as_table_mut(), position) {
            Some(next) => {
                let prefix = next.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or("\n").to_owned();
                next.decor_mut().set_prefix(format!("{unrelated}\n{prefix}"));
            }
            None => {
                let trailing = self.document.trailing().as_str().unwrap_or_default().to_owned();
                self.document.set_trailing(format!("{unrelated}\n{trailing}"));
            }
        }
    }

    fn text(&self) -> String {
        let mut text = self.document.to_string().replace("\r\n", "\n");
        if self.original.contains("\r\n") {
            text = text.replace('\n', "\r\n");
        }
        let mark = if self.original.starts_with('\u{feff}') && !text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        format!("{mark}{text}")
    }

    /// Refuses an edit that would break a config which worked.
    pub fn check(&self) -> anyhow::Result<()> {
        file::check_writable(&self.path).with_context(|| format!("cannot change {}", self.path.display()))?;
        let errors = |text: String| {
            let host = Host::builder().config_text(config::Scope::User, &self.path, text).build_lazy();
            host.config_errors(self.folder()).iter().map(|error| error.message().to_owned()).collect::<Vec<_>>()
        };
        let before = errors(self.original.clone());
        match errors(self.text()).into_iter().find(|error| !before.contains(error)) {
            Some(error) => bail!("{error}"),
            None => Ok(()),
        }
    }

    /// Whether the user has accepted the project's config as it stands, or it needs no trust.
    pub fn is_trusted(&self) -> bool {
        self.trust.as_ref().is_none_or(|trust| {
            trust
                .review()
                .is_ok_and(|review| review.changed_files().is_empty() && review.changed_components().is_empty())
        })
    }

    /// The user has just agreed to this edit, so a project that `was_trusted` stays so.
    pub fn save(&self, was_trusted: bool) -> anyhow::Result<()> {
        self.keep_local("config.local.toml")?;
        file::write(&self.path, self.text()).with_context(|| format!("cannot write {}", self.path.display()))?;
        match &self.trust {
            Some(trust) if was_trusted => trust.review()?.accept().context("cannot record the trust"),
            _ => Ok(()),
        }
    }
}

/// The table whose heading comes first after this position.
fn next_table(root: &mut Table, after: Option<isize>) -> Option<&mut Table> {
    fn positions(table: &Table, found: &mut Vec<isize>) {
        found.extend(table.position().filter(|_| !table.is_implicit()));
        table.iter().filter_map(|(_, item)| item.as_table()).for_each(|table| positions(table, found));
    }
    fn at(table: &mut Table, position: isize) -> Option<&mut Table> {
        if table.position() == Some(position) {
            return Some(table);
        }
        table.iter_mut().filter_map(|(_, item)| item.as_table_mut()).find_map(|table| at(table, position))
    }
    let mut found = Vec::new();
    positions(root, &mut found);
    at(root, found.into_iter().filter(|position| Some(*position) > after).min()?)
}
