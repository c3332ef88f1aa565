//! One module per command, each with an `Args` and a `run`.

mod allow;
mod approvals;
mod check;
mod compile;
mod completions;
mod dispatch;
mod doctor;
mod explain;
mod init;
mod list;
mod log;
mod pause;
mod policy;
mod replay;
mod run;
mod schema;
mod serve;
mod setup;
#[cfg(unix)]
mod shell;
mod trust;
mod undo;
mod uninstall;

use std::process::ExitCode;

pub use self::run::ASSUMED_GATE_TIMEOUT;
use crate::context::Context;

// Deferred, so that a hook call doesn't set up every other command's options.
#[derive(Debug, clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Make coding agents call hookcli
    Init(init::Args),
    /// Propose a config for this project: formatters, linters, tests and rules
    Setup(setup::Args),
    /// Remove hookcli from the agents' settings
    Uninstall(uninstall::Args),
    /// The hook itself: judge one event from standard input
    Run(run::Args),
    /// Show the verdict on a command or an event, and why
    Check(check::Args),
    /// Say what a rule stops, why, and how to change it
    Explain(explain::Args),
    /// Make a lasting exception for one command or call
    Allow(allow::Args),
    /// Show what is active, and from where
    List(list::Args),
    /// Check that the guard is alive, and find hooks that silently do nothing
    Doctor(doctor::Args),
    /// Run one event through the hooks of settings.json, as Claude Code would
    Dispatch(dispatch::Args),
    /// Review and accept this project's config
    Trust(trust::Args),
    /// Write, build, test and share policies
    Policy(policy::Args),
    /// Decide on held calls, or let a blocked one through once
    Approvals(approvals::Args),
    /// Bring back files that a call deleted or overwrote
    Undo(undo::Args),
    /// Suspend the guards for a while
    Pause(pause::Args),
    /// Show, summarise, export or verify the audit log
    Log(log::Args),
    /// Show what today's config would decide differently on past sessions
    Replay(replay::Args),
    /// Serve the HTTP hook endpoint, the approvals API and the approval page
    Serve(serve::Args),
    /// Print a JSON Schema
    Schema(schema::Args),
    /// Print a shell completion script
    Completions(completions::Args),
    #[command(hide = true)]
    Compile(compile::Args),
    #[cfg(unix)]
    #[command(hide = true)]
    Shell(shell::Args),
}

impl Command {
    pub fn run(self, context: anyhow::Result<Context>) -> anyhow::Result<ExitCode> {
        let context = &match (context, &self) {
            // Exit code 1 would let the action through.
            (Err(error), Self::Run(args)) => run::refuse(args, &error),
            (context, _) => context?,
        };
        if matches!(self, Self::Check(_) | Self::Dispatch(_) | Self::Doctor(_)) {
            // They do their work without it too, and `dispatch` must not end in exit code 1.
            crate::signals::end_jobs_on_stop().ok();
        }
        match self {
            Self::Run(args) => run::run(&args, context),
            Self::Init(args) => init::run(args, context),
            Self::Uninstall(args) => uninstall::run(args, context),
            Self::Check(args) => check::run(args, context),
            Self::Setup(args) => setup::run(&args, context),
            Self::Explain(args) => explain::run(&args, context),
            Self::Allow(args) => allow::run(&args, context),
            Self::List(args) => list::run(args, context),
            Self::Doctor(args) => doctor::run(args, context),
            Self::Dispatch(args) => dispatch::run(args, context),
            Self::Trust(args) => trust::run(args, context),
            Self::Approvals(args) => approvals::run(args, context),
            Self::Undo(args) => undo::run(args, context),
            Self::Pause(args) => pause::run(args, context),
            Self::Log(args) => log::run(args, context),
            Self::Replay(args) => replay::run(args, context),
            Self::Serve(args) => serve::run(args, context),
            Self::Schema(args) => schema::run(args, context),
            Self::Compile(args) => compile::run(args, context),
            #[cfg(unix)]
            Self::Shell(args) => shell::run(args, context),
            Self::Policy(args) => policy::run(args, context),
            Self::Completions(args) => completions::run(args, context),
        }
    }
}
