//! `hookcli policy remove`

use std::process::ExitCode;

use anyhow::{Context as _, ensure};
use hookcore::config::Signature;
use serde_json::{Value, json};

use super::add::stored_path;
use super::new;
use crate::config_file::{ConfigFile, Scope};
use crate::context::Context;
use crate::terminal::{confirm, line, print_json, say, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Its name in the config
    name: String,
    /// The config to take it out of
    #[arg(long, value_enum, default_value_t)]
    scope: Scope,
}

pub fn run(Args { name, scope }: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let mut config = ConfigFile::open(scope, context)?;
    let was_trusted = config.is_trusted();
    let table = config.policy(&name).with_context(|| {
        format!(
            "{} has no [policy.{name}]. `hookcli list` shows each policy's scope, to give as --scope; \
             a default guard is turned off with `mode = \"off\"`",
            config.path.display()
        )
    })?;
    config.remove_policy(&name);
    config.check().with_context(|| format!("cannot remove `{name}`"))?;
    if table.get("settings").is_some() && !context.yes {
        say!("{}", text(&toml::to_string(&json!({"policy": {&name: &table}}))?))?;
        ensure!(confirm("Remove it, with these settings?", false)?, "nothing was changed");
    }
    config.save(was_trusted)?;

    // Only the copy that `policy add` made is ours to delete.
    let is_copy = new::check_name(&name).is_ok()
        && table.get("sha256").is_some()
        && table.get("component").and_then(Value::as_str) == Some(&stored_path(&name))
        && !is_named_nearby(&config, &stored_path(&name));
    let deleted = is_copy && std::fs::remove_file(config.folder().join(stored_path(&name))).is_ok();
    if deleted {
        std::fs::remove_file(Signature::file_for(&config.folder().join(stored_path(&name)))).ok();
    }
    if context.json {
        print_json(
            &json!({"name": name, "config": config.path, "component-deleted": deleted, "in-force": was_trusted}),
        )?;
    } else {
        say!("Removed `{}` from {}.", line(&name), line(&config.path.to_string_lossy()))?;
        if !was_trusted {
            say!("This project's config has other changes, so it takes effect after `hookcli trust`.")?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A second policy can run the same component with other settings.
fn is_named_nearby(config: &ConfigFile, component: &str) -> bool {
    let texts = ["config.toml", "config.local.toml"].map(|name| std::fs::read_to_string(config.folder().join(name)));
    texts.iter().flatten().any(|text| text.contains(component))
}
