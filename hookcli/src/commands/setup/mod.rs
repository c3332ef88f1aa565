//! `hookcli setup`: looks at the project, and proposes its config. Nothing of the project's is run.

mod generated;
mod languages;
mod proposal;
mod tree;

use std::process::ExitCode;

use anyhow::Context as _;
use hookcore::effects::Workspace;
use serde_json::json;

use self::proposal::Proposal;
use self::tree::Tree;
use crate::config_file::{ConfigFile, Scope};
use crate::context::Context;
use crate::terminal::{confirm, line, print_json, say, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Show what it would add, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let workspace = Workspace::discover(&std::env::current_dir()?, None, &context.dirs.home);
    let tree = Tree::read(workspace.project());
    let mut proposal = Proposal::default();
    languages::survey(&tree, &mut proposal);
    generated::survey(&tree, &mut proposal);

    let mut config = ConfigFile::open(Scope::Project, context)?;
    let was_trusted = config.is_trusted();
    let (added, kept) = proposal.add_to(&mut config)?;
    config.check()?;
    if !context.json {
        proposal.found.iter().try_for_each(|found| say!("Found {}", line(found)))?;
        kept.iter().try_for_each(|kept| say!("Kept {}", line(kept)))?;
        match (added.is_empty(), proposal.found.is_empty()) {
            (true, true) => say!(
                "Found no Python, JavaScript, TypeScript, Rust or Go project here; docs/recipes.md has configs to paste."
            )?,
            (true, false) => say!("There is nothing to add.")?,
            (false, _) => say!("{}", text(&format!("\nFor {}:\n\n{added}", config.path.display())))?,
        }
    }

    let writes = !added.is_empty() && !args.dry_run;
    if writes {
        if !confirm("Write this? Its checks run the project's tools and tests.", context.yes)? {
            say!("Nothing was changed.")?;
            return Ok(ExitCode::FAILURE);
        }
        config.save(was_trusted)?;
        // This compiles the workflows now, rather than after the agent's first edit.
        let policies = context.host_builder().build_lazy().policies(workspace.project());
        policies
            .into_iter()
            .find_map(|policy| policy.failure)
            .map_or(Ok(()), Err)
            .context("it was written, but a policy won't load")?;
    }
    if context.json {
        let (found, trusted) = (&proposal.found, writes && was_trusted);
        print_json(
            &json!({"config": config.path, "found": found, "added": added, "kept": kept, "written": writes, "trusted": trusted}),
        )?;
    } else if writes && was_trusted {
        say!("Written and trusted. `hookcli doctor` checks that the tools are installed.")?;
    } else if writes {
        say!("Written. This project's config holds more that you haven't trusted, so review it all: hookcli trust")?;
    }
    Ok(ExitCode::SUCCESS)
}
