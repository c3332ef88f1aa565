//! `hookcli policy add`: shows what a component asks for, and on a yes pins it in the config.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context as _, ensure};
use hookcore::config::{Grants, Manifest, Signature, Signing};
use serde::Deserialize;
use serde_json::{Value, json};
use toml_edit::{Item, Table, TableLike};

use super::fetch::{self, Component};
use super::loading::{self, SettingFlags};
use super::{new, reach, test};
use crate::config_file::{ConfigFile, Scope};
use crate::context::Context;
use crate::terminal::{confirm, line, print_json, say};
use crate::wiring::file;

#[derive(Debug, clap::Args)]
#[command(after_help = "Adding a policy again updates it, and keeps its settings.")]
pub struct Args {
    /// A .wasm file, https://… or oci://…
    source: String,
    /// Its name in the config [default: its manifest's]
    #[arg(long)]
    name: Option<String>,
    /// The config to add it to
    #[arg(long, value_enum, default_value_t)]
    scope: Scope,
    /// Refuse a component with any other digest
    #[arg(long, value_name = "HEX")]
    sha256: Option<String>,
    #[command(flatten)]
    settings: SettingFlags,
}

/// Where an added component is kept, relative to its config.
pub fn stored_path(name: &str) -> String {
    format!("policies/{name}.wasm")
}

/// A component on its way into a config.
pub struct Addition<'a> {
    pub source: &'a str,
    pub component: Component,
    pub name: Option<String>,
    pub settings: &'a SettingFlags,
    /// The person has asked for newer versions, so only a change of signer or of reach needs their word.
    pub is_update: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let config = ConfigFile::open(args.scope, context)?;
    test::prove_drafts(Path::new(&args.source), context)?;
    let component = fetch::signed_component(&args.source)?;
    if let Some(expected) = &args.sha256 {
        let matches = expected.trim().trim_start_matches("sha256:").eq_ignore_ascii_case(&component.sha256);
        ensure!(matches, "its SHA-256 is {}, not {expected}; nothing was added", component.sha256);
    }
    let addition =
        Addition { source: &args.source, component, name: args.name, settings: &args.settings, is_update: false };
    let Some(added) = addition.into_config(config, context)? else { return Ok(ExitCode::FAILURE) };
    if context.json {
        print_json(&added)?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Addition<'_> {
    /// What was added. None if the person said no.
    pub fn into_config(self, mut config: ConfigFile, context: &Context) -> anyhow::Result<Option<Value>> {
        let Self { source, component, name, settings, is_update } = self;
        let was_trusted = config.is_trusted();
        let signing = context.host_builder().build_lazy().signing(&std::env::current_dir()?);
        let signer = signing.signer(&component.signatures, &component.sha256);
        let standing = standing(&component, signer);
        ensure!(
            signer.is_some() || !signing.is_required(),
            "the config requires a signature, and {} is {standing}; nothing was added",
            fetch::shown(source)
        );

        let describe = |name: Option<&str>| {
            let kept = name.and_then(|name| config.policy(name)?.get("settings").cloned());
            loading::manifest_of(&component, settings.over(kept)?, source, context)
        };
        let name = name.map_or_else(|| describe(None).map(|manifest| manifest.name), Ok)?;
        new::check_name(&name).context("choose another name with --name")?;
        let manifest = describe(Some(&name))?;
        let earlier = config.policy(&name);
        let is_handler = earlier.as_ref().is_some_and(|table| table.get("handler").is_some());
        ensure!(!is_handler, "`{name}` is a handler in {}; choose another name with --name", config.path.display());
        let stored = config.folder().join(stored_path(&name));
        let changes = earlier.iter().flat_map(|table| changes(table, &stored, &signing, signer, &manifest));
        let changes: Vec<_> = changes.collect();

        let table = config.policy_mut(&name)?;
        pin(table, &name, &component.sha256, &manifest, settings)?;
        match fetch::is_remote(source) {
            true => set(table, "source", fetch::shown(source).into()),
            false => drop(table.remove("source")),
        }
        config.check().with_context(|| format!("cannot add `{name}`"))?;

        let needs_word = !is_update || !changes.is_empty();
        if !context.json && needs_word {
            reach::print(&manifest, Some(&component.sha256))?;
            say!("\nIt is {}.", line(&standing))?;
            let replaced = earlier.as_ref().and_then(|table| table.get("sha256")).and_then(Value::as_str);
            replaced
                .iter()
                .try_for_each(|old| say!("It replaces `{name}` at sha256:{}, and its grants.", line(old)))?;
            reach::print_list("Unlike that version", changes.iter().cloned())?;
            say!()?;
        }
        let question = if manifest.grants.is_empty() { "Add it?" } else { "Add it, and grant all of that?" };
        if needs_word && !confirm(question, context.yes)? {
            say!("Nothing was changed.")?;
            return Ok(None);
        }

        config.keep_local(&format!("{}*", stored_path(&name)))?;
        store(&component, &stored, || config.save(was_trusted))?;
        if !context.json {
            let done = if is_update { format!("Updated `{name}` in") } else { format!("Added `{name}` to") };
            say!("{done} {}.", line(&config.path.to_string_lossy()))?;
            if !was_trusted {
                say!("This project's config has other changes, so it takes effect after `hookcli trust`.")?;
            }
        }
        Ok(Some(json!({
            "name": name, "config": config.path, "component": stored, "sha256": component.sha256, "signer": signer,
            "changes": changes, "manifest": manifest, "in-force": was_trusted,
        })))
    }
}

fn standing(component: &Component, signer: Option<&str>) -> String {
    match signer {
        Some(signer) => format!("signed by `{signer}`"),
        None if component.signatures.is_empty() => "not signed".into(),
        None => "not signed by any key under [signing.keys]".into(),
    }
}

/// What a person should know before this takes the place of the `earlier` table's component.
fn changes(earlier: &Value, stored: &Path, signing: &Signing, signer: Option<&str>, new: &Manifest) -> Vec<String> {
    let pinned = earlier.get("sha256").and_then(Value::as_str).unwrap_or_default();
    let before = signing.signer(&Signature::stored_for(stored), pinned);
    let named = |signer: Option<&str>| signer.map_or("no trusted key".into(), |name| format!("`{name}`"));
    let resigned =
        (before != signer).then(|| format!("its signer changes from {} to {}", named(before), named(signer)));

    let granted = earlier.get("grants").and_then(|grants| Grants::deserialize(grants).ok()).unwrap_or_default();
    let granted = reach::lines(&granted);
    let wider = reach::lines(&new.grants).into_iter().filter(|asked| !granted.contains(asked));
    resigned.into_iter().chain(wider.map(|asked| format!("it also asks to {asked}"))).collect()
}

/// Puts back what was there if the config, which still pins that, can't be saved.
fn store(component: &Component, path: &Path, save: impl FnOnce() -> anyhow::Result<()>) -> anyhow::Result<()> {
    let signatures =
        (!component.signatures.is_empty()).then(|| serde_json::to_vec(&component.signatures)).transpose()?;
    let files = [(path.to_owned(), Some(&component.bytes)), (Signature::file_for(path), signatures.as_ref())];
    let put = |path: &Path, content: Option<&Vec<u8>>| match content {
        Some(content) => file::write(path, content).with_context(|| format!("cannot write {}", path.display())),
        None if path.exists() => Ok(std::fs::remove_file(path)?),
        None => Ok(()),
    };
    let previous = files.each_ref().map(|(path, _)| (path, std::fs::read(path).ok()));
    let stored = files.iter().try_for_each(|(path, content)| put(path, *content)).and_then(|()| save());
    stored.inspect_err(|_| previous.iter().for_each(|(path, content)| drop(put(path, content.as_ref()))))
}

fn pin(
    table: &mut dyn TableLike,
    name: &str,
    sha256: &str,
    manifest: &Manifest,
    flags: &SettingFlags,
) -> anyhow::Result<()> {
    set(table, "component", stored_path(name).into());
    set(table, "sha256", sha256.into());
    for (key, limit) in toml::Table::try_from(manifest.limits)? {
        if !table.contains_key(&key) {
            set(table, &key, limit.to_string().parse()?);
        }
    }
    let grants = toml::Table::try_from(&manifest.grants)?;
    if let Some(earlier) = table.get_mut("grants").and_then(Item::as_table_like_mut) {
        let outgrown: Vec<_> =
            earlier.iter().map(|(key, _)| key.to_owned()).filter(|key| !grants.contains_key(key)).collect();
        outgrown.iter().for_each(|key| drop(earlier.remove(key)));
    }
    for (key, grant) in grants {
        set(dotted(table, "grants")?, &key, grant.to_string().parse()?);
    }
    for (key, value) in &flags.settings {
        set(dotted(table, "settings")?, key, value.clone());
    }
    Ok(())
}

fn dotted<'a>(table: &'a mut dyn TableLike, key: &str) -> anyhow::Result<&'a mut dyn TableLike> {
    if !table.contains_key(key) {
        let mut inner = Table::new();
        inner.set_dotted(true);
        table.insert(key, inner.into());
    }
    table.get_mut(key).and_then(Item::as_table_like_mut).with_context(|| format!("`{key}` is not a table"))
}

/// Keeps the comments around a key that is there already.
fn set(table: &mut dyn TableLike, key: &str, mut value: toml_edit::Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, value.into())),
    }
}
