//! `hookcli trust`: shows what has changed in the project's config, and accepts it.

use std::io;
use std::process::ExitCode;

use anyhow::Context as _;
use hookcore::config::{Change, Trust, TrustReview};
use hookcore::effects::Workspace;
use serde_json::json;
use similar::TextDiff;

use crate::context::Context;
use crate::terminal::{confirm, line, print_json, say, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Withdraw trust from this project
    #[arg(long)]
    revoke: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let here = std::env::current_dir().context("cannot find the current folder")?;
    let workspace = Workspace::discover(&here, None, &context.dirs.home);
    let project = workspace.project();
    let trust = Trust::new(&context.dirs.data, &workspace);
    let conclude = |trusted: bool, changes: [&[Change]; 2], loosens: &[String], message: &str| -> anyhow::Result<()> {
        let [files, components] = changes;
        if context.json {
            return print_json(
                &json!({"project": project, "trusted": trusted, "files": files, "components": components, "loosens": loosens}),
            );
        }
        Ok(say!("{}: {message}", line(&project.to_string_lossy()))?)
    };

    if args.revoke {
        let was_trusted = trust.revoke().context("cannot withdraw trust")?;
        conclude(false, [&[], &[]], &[], if was_trusted { "no longer trusted." } else { "was not trusted." })?;
        return Ok(ExitCode::SUCCESS);
    }
    let review = trust.review()?;
    let (files, components, has_config) = (review.changed_files(), review.changed_components(), !review.is_empty());
    let changed = !files.is_empty() || !components.is_empty();
    let host = context.host_builder().build_lazy();
    let loosened = host.loosened_by(&review);
    if changed && !context.json {
        print_files(&files)?;
        components.iter().try_for_each(|change| print_component(change, &review, context))?;
        print_loosened(&loosened)?;
    }
    if changed && !confirm("A trusted config can run programs and turn guards off. Trust this one?", context.yes)? {
        say!("Nothing was changed.")?;
        return Ok(ExitCode::FAILURE);
    }
    // This also compiles the components now, rather than in a hook.
    host.try_out(&review).context("nothing was changed, since this config would block tool calls")?;
    review.accept().context("cannot record the trust")?;
    let message = match (has_config, changed) {
        (true, true) => "trusted.",
        (true, false) => "already trusted, and unchanged.",
        (false, true) => "its config is gone, and no longer in force.",
        (false, false) => "there is no .hookcli/config.toml or config.local.toml to trust.",
    };
    conclude(has_config, [&files, &components], &loosened, message)?;
    Ok(ExitCode::SUCCESS)
}

fn print_files(files: &[Change]) -> io::Result<()> {
    for Change { path, before, after, .. } in files {
        let name = format!(".hookcli/{}", path.display());
        let [before, after] = [before, after].map(|text| text.as_deref().unwrap_or_default().replace("\r\n", "\n"));
        let diff = TextDiff::from_lines(&before, &after);
        say!(
            "{}",
            text(&diff.unified_diff().header(&format!("{name} (trusted)"), &format!("{name} (now)")).to_string())
        )?;
    }
    Ok(())
}

fn print_component(change: &Change, review: &TrustReview, context: &Context) -> anyhow::Result<()> {
    let path = line(&change.path.to_string_lossy());
    match (&change.before, &change.after) {
        (Some(before), Some(after)) => say!("Changed component {path}\n  was sha256:{before}\n  now sha256:{after}")?,
        (None, Some(after)) => say!("New component {path}\n  sha256:{after}")?,
        (_, None) => say!("Removed component {path}")?,
    }
    if let Some((bytes, settings)) = review.component(&change.path) {
        super::policy::print_component(bytes, settings, context)?;
        say!()?;
    }
    Ok(())
}

fn print_loosened(loosened: &[String]) -> io::Result<()> {
    if loosened.is_empty() {
        return say!("It loosens none of your policies.");
    }
    say!("What it loosens, in this project:")?;
    loosened.iter().try_for_each(|sentence| say!("  - {}", line(sentence)))
}
