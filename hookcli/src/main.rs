//! The hook that coding agents call, and the commands that manage it.

mod canary;
mod commands;
mod config_file;
mod context;
mod dirs;
mod doctor;
mod input;
mod person;
mod refusal;
mod signals;
#[cfg(static_glibc)]
mod static_glibc;
mod survey;
mod terminal;
mod when;
mod wiring;

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::context::Context;

/// Sandboxed, fail-closed hooks for coding agents.
#[derive(Debug, Parser)]
#[command(name = "hookcli", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Print the report as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Answer yes to every question
    #[arg(long, short, global = true)]
    yes: bool,
    #[command(flatten)]
    dirs: dirs::DirFlags,
}

fn main() -> ExitCode {
    #[cfg(static_glibc)]
    static_glibc::use_own_name_services();
    // Some agents that run Claude Code's hooks drop their arguments.
    let is_bare_hook = std::env::args_os().len() == 1 && !std::io::stdin().is_terminal();
    let cli = Cli::parse_from(std::env::args_os().chain(is_bare_hook.then(|| "run".into())));
    let caller =
        if matches!(cli.command, commands::Command::Run(_)) { dirs::Caller::Hook } else { dirs::Caller::Person };
    let context = cli.dirs.resolve(caller).map(|dirs| Context { dirs, json: cli.json, yes: cli.yes });
    cli.command.run(context).unwrap_or_else(|error| report(&error))
}

fn report(error: &anyhow::Error) -> ExitCode {
    if terminal::is_closed_pipe(error) {
        return ExitCode::SUCCESS;
    }
    writeln!(std::io::stderr(), "hookcli: {}", terminal::text(&format!("{error:#}"))).ok();
    ExitCode::FAILURE
}
