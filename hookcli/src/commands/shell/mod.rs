//! `hookcli shell`: runs a line of Claude Code's Bash tool, and masks its output on the way.
//!
//! A hook can't replace the output of a command that failed, so `init` has Claude Code run each one through this.

mod line;
mod pump;

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus, Stdio};

use anyhow::Context as _;
use hookcore::MaskedStream;
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::Signals;

use self::pump::Channel;
use crate::context::Context;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The user's own shell prefix, quoted for a shell
    #[arg(long, allow_hyphen_values = true)]
    through: Option<String>,
    /// Run nothing, and mask standard input as the line's output
    #[arg(long)]
    filter: bool,
    line: String,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let cwd = std::env::current_dir().unwrap_or_else(|_| context.dirs.home.clone());
    let stream = context.host_builder().build_lazy().masked_stream(&line::command_in(&args.line), &cwd);
    let (stdout, stderr) = (copy_of(io::stdout())?, copy_of(io::stderr())?);
    if args.filter {
        let stream = stream.context("masking has been turned off")?;
        pump::until(&mut vec![Channel::new(copy_of(io::stdin())?, stdout, stream)], None)?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut shell = line::shell_for(&args.line, args.through.as_deref())?;
    let Some(stream) = stream else { return Err(shell.exec()).context("cannot start the shell") };

    let mut channels = connect(&mut shell, stdout, stderr, stream)?;
    let status = supervise(shell, &mut channels)?;
    // What the line left running in the background still has to be able to write.
    for channel in channels {
        let line = if channel.is_errors { "" } else { &args.line };
        hand_over(channel, line, context).context("cannot mask the output of a background process")?;
    }
    if let Some(signal) = status.signal() {
        signal_hook::low_level::emulate_default_handler(signal)?;
    }
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    Ok(code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

fn copy_of(stream: impl AsFd) -> io::Result<OwnedFd> {
    stream.as_fd().try_clone_to_owned()
}

/// Output and errors that go to one place share a pipe, which keeps their order.
fn connect(shell: &mut Command, stdout: OwnedFd, stderr: OwnedFd, stream: MaskedStream) -> io::Result<Vec<Channel>> {
    let place = |file: &OwnedFd| rustix::fs::fstat(file).map(|stat| (stat.st_dev, stat.st_ino));
    let (output, writer) = io::pipe()?;
    shell.stdout(writer.try_clone()?);
    let apart = match stream.for_errors() {
        None if place(&stdout)? != place(&stderr)? => Some(stream.clone()),
        errors => errors,
    };
    let mut channels = vec![Channel::new(output.into(), stdout, stream)];
    if let Some(stream) = apart {
        let (errors, writer) = io::pipe()?;
        shell.stderr(writer);
        channels.push(Channel { is_errors: true, ..Channel::new(errors.into(), stderr, stream) });
    } else {
        shell.stderr(writer);
    }
    Ok(channels)
}

/// Runs the shell to its end, passing on its output and the signals that are meant for it.
fn supervise(mut shell: Command, channels: &mut Vec<Channel>) -> anyhow::Result<ExitStatus> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2])?;
    let mut child = shell.spawn().with_context(|| format!("cannot start {}", shell.get_program().display()))?;
    // It holds the pipes' writing ends, which would never close.
    drop(shell);
    let (pid, listening) = (Pid::from_child(&child), signals.handle());
    std::thread::Builder::new().spawn(move || {
        for signal in signals.forever().filter_map(Signal::from_named_raw) {
            kill_process(pid, signal).ok();
        }
    })?;
    let (ended, running) = io::pipe()?;
    let waiter = std::thread::Builder::new().spawn(move || {
        let status = child.wait();
        listening.close();
        drop(running);
        status
    })?;
    pump::until(channels, Some(ended.as_fd()))?;
    Ok(waiter.join().ok().context("cannot wait for the shell")??)
}

/// Leaves a pipe to a process that lives for as long as anything can write to it.
fn hand_over(channel: Channel, line: &str, context: &Context) -> io::Result<()> {
    let dirs = &context.dirs;
    let mut filter = Command::new(std::env::current_exe()?);
    for (flag, folder) in [
        ("--home-dir", &dirs.home),
        ("--config-dir", &dirs.config),
        ("--data-dir", &dirs.data),
        ("--managed-dir", &dirs.managed),
    ] {
        filter.arg(flag).arg(folder);
    }
    filter.args(["shell", "--filter", "--", line]).stdin(channel.from).stdout(channel.to).stderr(Stdio::null());
    filter.process_group(0).spawn().map(drop)
}
