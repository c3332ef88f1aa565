//! `hookcli policy outdated` and `update`: what was added from a registry or a URL, against what is there now.

use std::process::ExitCode;

use anyhow::{Context as _, ensure};
use clap::ValueEnum;
use serde::Serialize;
use serde_json::json;

use super::add::Addition;
use super::loading::SettingFlags;
use super::{fetch, oci};
use crate::config_file::{ConfigFile, Scope};
use crate::context::Context;
use crate::terminal::{line, print_json, say};

#[derive(Debug, clap::Args)]
#[command(after_help = "A tag such as 1.2 leads to the highest of its shape. An address with a digest stays as it is.")]
pub struct Args {
    /// Their names in the config [default: all]
    names: Vec<String>,
    /// Look in this config alone [default: all but the managed one]
    #[arg(long, value_enum)]
    scope: Option<Scope>,
}

#[derive(Serialize)]
struct Outdated {
    name: String,
    #[serde(skip)]
    scope: Scope,
    source: String,
    latest: String,
    sha256: String,
}

/// A source that can't be reached doesn't hide the others.
#[derive(Default, Serialize)]
struct Survey {
    outdated: Vec<Outdated>,
    errors: Vec<String>,
    current: usize,
}

pub fn outdated(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let survey = survey(args, context)?;
    if context.json {
        print_json(&survey)?;
        return Ok(survey.exit_code());
    }
    for Outdated { name, source, latest, sha256, .. } in &survey.outdated {
        let change = if source == latest { format!("is now sha256:{sha256:.12}") } else { format!("→ {latest}") };
        say!("{}", line(&format!("{name}  {source} {change}")))?;
    }
    if !survey.outdated.is_empty() {
        say!("To add them: hookcli policy update")?;
    }
    survey.conclude()
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let mut survey = survey(args, context)?;
    let mut updated = Vec::new();
    for Outdated { name, scope, latest, .. } in &survey.outdated {
        let update = || {
            let (component, settings) = (fetch::signed_component(latest)?, &SettingFlags::default());
            let addition = Addition { source: latest, component, name: Some(name.clone()), settings, is_update: true };
            addition.into_config(ConfigFile::open(*scope, context)?, context)?.context("it was declined")
        };
        match update() {
            Ok(added) => updated.push(added),
            Err(error) => survey.errors.push(format!("`{name}` was not updated: {error:#}")),
        }
    }
    if context.json {
        print_json(&json!({"updated": updated, "errors": survey.errors}))?;
        return Ok(survey.exit_code());
    }
    survey.conclude()
}

fn survey(args: &Args, context: &Context) -> anyhow::Result<Survey> {
    let is_chosen = |scope: &&Scope| args.scope.map_or(**scope != Scope::Managed, |chosen| chosen == **scope);
    let (mut survey, mut unknown) = (Survey::default(), args.names.clone());
    for &scope in Scope::value_variants().iter().filter(is_chosen) {
        let config = ConfigFile::open(scope, context)?;
        for name in config.policy_names().into_iter().filter(|name| args.names.is_empty() || args.names.contains(name))
        {
            let text = |key: &str| Some(config.policy(&name)?.get(key)?.as_str()?.to_owned());
            let Some(source) = text("source").filter(|source| fetch::is_remote(source)) else { continue };
            unknown.retain(|wanted| *wanted != name);
            // Anybody can put an address in a project's config, and a request goes out with the user's credentials.
            if !config.is_trusted() {
                survey.errors.push(format!("`{name}` was not looked up, since its project's config isn't trusted"));
                continue;
            }
            match latest(&source) {
                Ok((_, sha256)) if Some(&sha256) == text("sha256").as_ref() => survey.current += 1,
                Ok((latest, sha256)) => survey.outdated.push(Outdated { name, scope, source, latest, sha256 }),
                Err(error) => survey.errors.push(format!("`{name}` can't be looked up: {error:#}")),
            }
        }
    }
    ensure!(unknown.is_empty(), "no policy named `{}` was added from a registry or a URL", unknown.join("` or `"));
    Ok(survey)
}

/// Its address and its digest.
fn latest(source: &str) -> anyhow::Result<(String, String)> {
    if source.starts_with("oci://") {
        oci::latest(source)
    } else {
        Ok((source.into(), fetch::component(source)?.sha256))
    }
}

impl Survey {
    fn conclude(&self) -> anyhow::Result<ExitCode> {
        self.errors.iter().try_for_each(|error| say!("{}.", line(error)))?;
        match self.current {
            _ if !self.outdated.is_empty() || !self.errors.is_empty() => {}
            0 => say!("No policy was added from a registry or a URL.")?,
            count => say!("Up to date: {count}.")?,
        }
        Ok(self.exit_code())
    }

    fn exit_code(&self) -> ExitCode {
        if self.errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
