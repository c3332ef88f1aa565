//! `hookcli policy inspect`

use std::path::Path;
use std::process::ExitCode;

use anyhow::Context as _;
use hookcore::config::{Grants, Manifest};
use hookcore::{Policy, PolicyInfo};
use serde_json::{Value, json};

use super::loading::{self, SettingFlags};
use super::{fetch, reach};
use crate::context::Context;
use crate::terminal::{print_json, say};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A configured or built-in policy's name, a .wasm file, https://… or oci://…
    policy: String,
    #[command(flatten)]
    settings: SettingFlags,
}

#[derive(serde::Serialize)]
struct Inspection {
    manifest: Manifest,
    sha256: Option<String>,
    /// Only for a policy in the config.
    granted: Option<Grants>,
    /// The settings that stood in for the user's.
    #[serde(rename = "sample-settings", skip_serializing_if = "Option::is_none")]
    sample: Option<Value>,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let inspection = inspect(&args, context)?;
    if context.json {
        print_json(&inspection)?;
        return Ok(ExitCode::SUCCESS);
    }
    let Inspection { manifest, sha256, granted, sample } = &inspection;
    if let Some(sample) = sample {
        say!("It isn't configured, so this is what it would do with the settings {sample}\n")?;
    }
    reach::print(manifest, sha256.as_deref())?;
    match granted.as_ref().filter(|_| !manifest.grants.is_empty()) {
        Some(granted) if *granted == manifest.grants => say!("\nThe config grants all of that.")?,
        Some(granted) if granted.is_empty() => say!("\nThe config grants none of that.")?,
        Some(granted) => reach::print_list("Of that, the config lets it", reach::lines(granted))?,
        None => {}
    }
    reach::print_list("Settings", manifest.settings_schema.iter().flat_map(settings))?;
    let width = manifest.rules.iter().map(|rule| rule.id.len()).max().unwrap_or_default();
    let rules = manifest.rules.iter().map(|rule| {
        let [default, summary] = [&rule.default, &rule.summary].map(|text| text.as_deref().unwrap_or_default());
        format!("{:width$}  {default:4}  {summary}", rule.id)
    });
    reach::print_list("Rules", rules)?;
    Ok(ExitCode::SUCCESS)
}

fn inspect(args: &Args, context: &Context) -> anyhow::Result<Inspection> {
    let is_name = !fetch::is_remote(&args.policy)
        && !Path::new(&args.policy).is_file()
        && !args.policy.contains(['.', '/', '\\']);
    if !is_name {
        let component = fetch::component(&args.policy)?;
        let manifest = loading::manifest_of(&component, args.settings.over(None)?, &args.policy, context)?;
        return Ok(Inspection { manifest, sha256: Some(component.sha256), granted: None, sample: None });
    }
    let here = std::env::current_dir().context("cannot find the current folder")?;
    let configured =
        context.host_builder().build_lazy().policies(&here).into_iter().rfind(|policy| policy.name == args.policy);
    match configured {
        Some(PolicyInfo { manifest: Some(manifest), sha256, grants, .. }) if args.settings.settings.is_empty() => {
            Ok(Inspection { manifest, sha256, granted: Some(grants), sample: None })
        }
        configured => {
            let (component, settings) =
                configured.map(|policy| (policy.component, policy.settings)).unwrap_or_default();
            let is_bare = component.is_none() && settings.is_none() && args.settings.settings.is_empty();
            let sample = sample_settings(&args.policy).filter(|_| is_bare);
            let settings = settings.or(sample.clone());
            let policy =
                component.map_or_else(|| Policy::builtin(&args.policy), |path| Policy::file(path).named(&args.policy));
            let manifest = loading::manifest(policy.settings(args.settings.over(settings)?), context)?;
            Ok(Inspection { manifest, sha256: None, granted: None, sample })
        }
    }
}

/// For the built-ins that won't load without settings.
fn sample_settings(name: &str) -> Option<Value> {
    Some(match name {
        "approval" => json!({"presets": ["deploys"]}),
        "memory" => json!({"folder": "~/notes"}),
        "notify" => json!({"channels": [{"kind": "desktop"}]}),
        "retry-hint" => json!({"hints": [{"command": "git push *", "instead": "Push to a new branch."}]}),
        "stop-gate" => json!({"checks": [{"run": ["make", "test"]}]}),
        _ => return None,
    })
}

/// The top level of a JSON Schema, a line for each key.
fn settings(schema: &Value) -> Vec<String> {
    let required = schema.get("required").and_then(Value::as_array);
    let describe = |(key, property): (&String, &Value)| {
        let notes = [
            property.get("type").map(|kind| kind.to_string().replace('"', "")),
            property.get("default").map(|default| format!("default {default}")),
            required.is_some_and(|required| required.contains(&json!(key))).then(|| "required".to_owned()),
        ];
        let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let notes = if notes.is_empty() { notes } else { format!(" ({notes})") };
        let description =
            property.get("description").and_then(Value::as_str).map(|text| format!(": {}", text.replace('\n', " ")));
        format!("{key}{notes}{}", description.unwrap_or_default())
    };
    schema.get("properties").and_then(Value::as_object).into_iter().flatten().map(describe).collect()
}

/// What a component says of itself with these settings. It runs in the sandbox, with nothing granted.
pub fn print_component(bytes: &[u8], settings: Value, context: &Context) -> anyhow::Result<()> {
    let component = fetch::Component::new(bytes.to_vec());
    match loading::manifest_of(&component, settings, "it", context) {
        Ok(manifest) => reach::print(&manifest, None),
        Err(error) => Ok(say!("{}", crate::terminal::text(error.to_string().lines().next().unwrap_or_default()))?),
    }
}
