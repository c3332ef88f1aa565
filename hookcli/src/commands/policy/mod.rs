//! `hookcli policy`: writing and sharing policies.

mod add;
mod assets;
mod build;
mod fetch;
mod inspect;
mod loading;
mod new;
mod oci;
mod push;
mod reach;
mod remove;
mod signing;
mod test;
mod update;

use std::process::ExitCode;

pub use self::inspect::print_component;
pub use self::test::Cases;
use crate::context::Context;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Start a policy project in Rust, Python, JavaScript, TypeScript, Go or C
    New(new::Args),
    /// Build a source file or a project into a component
    Build(build::Args),
    /// Run a policy's cases in the real sandbox
    Test(test::Args),
    /// Show a policy's manifest, its settings and what it could reach
    Inspect(inspect::Args),
    /// Review a component, pin it and add it to the config
    Add(add::Args),
    /// List the added policies whose registry or URL has another version
    Outdated(update::Args),
    /// Add those versions
    Update(update::Args),
    /// Take a policy out of the config
    Remove(remove::Args),
    /// Publish a component to an OCI registry
    Push(push::Args),
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    match args.action {
        Action::New(args) => new::run(args, context),
        Action::Build(args) => build::run(args, context),
        Action::Test(args) => test::run(args, context),
        Action::Inspect(args) => inspect::run(args, context),
        Action::Add(args) => add::run(args, context),
        Action::Outdated(args) => update::outdated(&args, context),
        Action::Update(args) => update::run(&args, context),
        Action::Remove(args) => remove::run(args, context),
        Action::Push(args) => push::run(args, context),
    }
}
