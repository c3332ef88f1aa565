//! `hookcli policy push`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context as _;
use serde_json::json;

use super::loading::{self, SettingFlags, with_progress};
use super::signing::Key;
use super::{fetch, oci, test};
use crate::context::Context;
use crate::terminal::{line, print_json, say};

#[derive(Debug, clap::Args)]
#[command(after_help = "It signs in with what `docker login` or `podman login` stored.")]
pub struct Args {
    /// The component
    #[arg(value_name = "FILE")]
    source: String,
    /// Where to put it, such as oci://ghcr.io/team/no-prod:1.0
    #[arg(value_name = "oci://ADDRESS")]
    address: String,
    /// Sign it with this cosign key. Its password is asked for, or taken from COSIGN_PASSWORD
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingFlags,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let key = args.key.as_deref().map(Key::read).transpose()?;
    test::prove_drafts(Path::new(&args.source), context)?;
    let component = fetch::component(&args.source)?;
    let manifest = loading::manifest_of(&component, args.settings.over(None)?, &args.source, context)?;
    let pushed = with_progress("Pushing", || oci::push(&component, &manifest, &args.address, key.as_ref()));
    let pinned = pushed.with_context(|| format!("cannot push to {}", args.address))?;
    if context.json {
        print_json(
            &json!({"name": manifest.name, "address": args.address, "pinned": pinned, "sha256": component.sha256}),
        )?;
    } else {
        let signed = if key.is_some() { " and signed" } else { "" };
        say!(
            "Pushed{signed} {}. To add exactly this version:\n\n  hookcli policy add {}",
            line(&args.address),
            line(&pinned)
        )?;
    }
    Ok(ExitCode::SUCCESS)
}
