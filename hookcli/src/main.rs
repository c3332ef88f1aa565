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

impl Cli {
    /// Reads `run` with the options that `init` registers, since setting clap up is a good part of a hook's time.
    /// Anything else, mistakes included, is left to clap.
    fn as_registered() -> Option<Self> {
        let mut words = std::env::args_os().skip(1);
        // Some agents that run Claude Code's hooks drop their arguments.
        words.next().map_or_else(|| !std::io::stdin().is_terminal(), |command| command == "run").then_some(())?;
        let (mut run, mut dirs) = (commands::RunArgs::default(), dirs::DirFlags::default());
        while let Some(option) = words.next() {
            if option == dirs::ACCOUNT_HOME {
                dirs.account_home = true;
                continue;
            }
            let value =
                words.next().filter(|value| !value.is_empty() && !value.as_encoded_bytes().starts_with(b"-"))?;
            match dirs.named(option.to_str()?) {
                Some(folder) => *folder = Some(value.into()),
                None => run.set(option.to_str()?, value.to_str()?)?,
            }
        }
        Some(Self { command: commands::Command::Run(run), json: false, yes: false, dirs })
    }
}

fn main() -> ExitCode {
    #[cfg(static_glibc)]
    static_glibc::use_own_name_services();
    let cli = Cli::as_registered().unwrap_or_else(Cli::parse);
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
