//! `hookcli run`: the hook.
//!
//! It always ends by giving exactly one reply. A panic, unreadable input, a signal and its own deadline all end as a
//! logged refusal, since most agents let an action through when a hook crashes or times out.

mod fatal_signals;

use std::io::{self, IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context as _, anyhow, bail};
use hookcore::agents::{self, Agent};
use hookcore::protocol::Role;
use hookcore::services::shutdown;
use hookcore::{Event, EventKind, Options, Reply};

use crate::canary;
use crate::context::Context;
use crate::input::read_event_into;
use crate::refusal::{self, Unjudged};
use crate::signals::Stops;
use crate::wiring::restore;

/// For a hook that was registered by hand, without `--timeout`: the shortest default of any agent on a gate,
/// and Claude Code's default elsewhere.
pub const ASSUMED_GATE_TIMEOUT: Duration = Duration::from_secs(30);
const ASSUMED_OTHER_TIMEOUT: Duration = Duration::from_secs(600);
/// The longest that a refusal waits for its record.
const LOGGING_TIME: Duration = Duration::from_secs(6);
/// The longest that the hook lives on once it has to stop.
const STOPPING_TIME: Duration = Duration::from_secs(8);

#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// The agent that is calling
    #[arg(long, default_value_t, value_name = "NAME")]
    agent: Agent,
    /// The event that this hook is registered for, so that unreadable input gets the right kind of answer
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// The timeout that this hook is registered with. It answers before then, with a block if need be
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

fn seconds(text: &str) -> anyhow::Result<Duration> {
    let timeout = Duration::try_from_secs_f64(text.parse()?)?;
    Ok(timeout.min(Duration::from_secs(24 * 60 * 60)))
}

/// What is known once the input has been read.
struct Caller {
    sent: Unjudged,
    timeout: Duration,
}

static CALLER: OnceLock<Caller> = OnceLock::new();
/// When the hook began, and with which folders.
static BEGUN: OnceLock<(Instant, Context)> = OnceLock::new();

pub fn run(args: &Args, context: &Context) -> ! {
    let started = Instant::now();
    BEGUN.get_or_init(|| (started, context.clone()));
    if let Some(event) = &args.event {
        note_role(event);
    }
    fatal_signals::catch();
    // Some agents read standard error as the answer, so a panic that is caught must leave nothing there.
    static PANIC: OnceLock<String> = OnceLock::new();
    panic::set_hook(Box::new(|panic| drop(PANIC.set(panic.to_string()))));
    match panic::catch_unwind(AssertUnwindSafe(|| judge(args, context, started))) {
        Ok(Ok(reply)) => finish(sole_replier(), &reply),
        Ok(Err(error)) => refuse(args, &error),
        Err(_) => refuse(args, &anyhow!("it {}", PANIC.get().map_or("panicked", String::as_str))),
    }
}

fn note_role(event: &str) {
    fatal_signals::set_on_a_gate(EventKind::from_name(event).role() == Role::Gate);
}

fn judge(args: &Args, context: &Context, started: Instant) -> anyhow::Result<Reply> {
    let (watched, stops) = (args.clone(), Stops::catch().context("it could not watch signals")?);
    let watchdog = std::thread::Builder::new().stack_size(256 << 10).spawn(move || watch(watched, started, &stops));
    watchdog.context("it could not start a thread")?;
    if io::stdin().is_terminal() {
        bail!("it expects an event on standard input; to try a command, use `hookcli check 'COMMAND'`");
    }

    let mut input = Vec::new();
    let decoded = read_event_into(io::stdin().lock(), &mut input)
        .and_then(|()| args.agent.decode_for_host(&input, args.event.as_deref()).context("its input can't be read"));
    let mut event = decoded.inspect_err(|_| identify(args, &input))?;
    drop(input);
    agents::read_hints(&mut event, |name| hint(args, name));
    let event = Arc::new(event);
    let caller = CALLER.get_or_init(|| caller(args, &event));
    note_role(event.name());

    let mut options = Options::default();
    // Earlier than the watchdog, so that the reply can name the policy that was slow.
    options.deadline = Some(started + before(before(caller.timeout)));
    let host = context.host_builder().build_lazy();
    if canary::is_canary(&event) {
        return Ok(agents::encode(&event, &canary::answer(&host, &event, options)));
    }
    // Hooks that `init` registered may be in two scopes, and other agents repeat calls by themselves.
    let may_repeat = args.event.is_some() || event.origin().raw.is_some();
    options.hook = may_repeat.then(|| format!("{:?}", std::env::args_os().collect::<Vec<_>>()));
    let mut decision = host.evaluate_with(&event, &options).decision().clone();
    restore::follow_up(&event, &mut decision, context);
    let reply = agents::encode(&event, &decision);
    // The process is about to end, and unmapping the policies one by one would only delay that.
    std::mem::forget(host);
    Ok(reply)
}

/// Notes as much as an invalid payload tells, so that it is refused in a form that its sender obeys.
fn identify(args: &Args, input: &[u8]) {
    let sent = Unjudged::input(input, args.agent, args.event.as_deref());
    CALLER.get_or_init(|| Caller { sent, timeout: args.timeout.unwrap_or(ASSUMED_GATE_TIMEOUT) });
}

fn hint(args: &Args, name: &str) -> Option<String> {
    match name {
        // Not every shell exports it, and in a run by hand it says nothing about the session.
        "PWD" => args.event.as_ref().and_then(|_| std::env::current_dir().ok()?.to_str().map(str::to_owned)),
        _ => std::env::var(name).ok(),
    }
}

fn caller(args: &Args, event: &Arc<Event>) -> Caller {
    let assumed = if event.kind().role() == Role::Gate { ASSUMED_GATE_TIMEOUT } else { ASSUMED_OTHER_TIMEOUT };
    Caller { sent: Unjudged::event(event), timeout: args.timeout.unwrap_or(assumed) }
}

/// Leaves a tenth of the time, up to two seconds, for starting the process and answering.
fn before(timeout: Duration) -> Duration {
    timeout.saturating_sub((timeout / 10).min(Duration::from_secs(2)))
}

fn timeout(args: &Args) -> Duration {
    CALLER.get().map(|caller| caller.timeout).or(args.timeout).unwrap_or(ASSUMED_GATE_TIMEOUT)
}

/// Covers what no policy's deadline does: a signal, input that never ends, compiling, a file system that hangs.
fn watch(args: Args, started: Instant, stops: &Stops) {
    let error = loop {
        let timeout = timeout(&args);
        match before(timeout).checked_sub(started.elapsed()) {
            Some(left) if stops.come_within(left) => break anyhow!("it was told to stop"),
            Some(_) => {}
            None => break anyhow!("it had not finished within its timeout of {timeout:?}"),
        }
    };
    // It ends even if the answer can't go out, because nobody reads it.
    refusal::within(STOPPING_TIME, move || refuse(&args, &error));
    std::process::exit(if fatal_signals::is_on_a_gate() { 2 } else { 1 })
}

pub fn refuse(args: &Args, error: &anyhow::Error) -> ! {
    let message = format!("hookcli could not judge this, because {error:#}. `hookcli doctor` checks the setup.");
    let replier = sole_replier();
    shutdown::end_jobs();
    let unread = || Unjudged::input(b"", args.agent, args.event.as_deref());
    let sent = CALLER.get().map_or_else(unread, |caller| caller.sent.clone());
    let reply = sent.reply(&message);
    if let Some((started, context)) = BEGUN.get() {
        // Half of the time that was kept for answering.
        let due = (before(timeout(args)) + timeout(args)) / 2;
        let log = move || drop(context.host_builder().build_lazy().log_refusal(sent.into_record(), &message));
        refusal::within(due.saturating_sub(started.elapsed()).min(LOGGING_TIME), log);
    }
    finish(replier, &reply)
}

/// Never released: a second reply would void the first.
fn sole_replier() -> MutexGuard<'static, ()> {
    static REPLYING: Mutex<()> = Mutex::new(());
    REPLYING.lock().unwrap_or_else(PoisonError::into_inner)
}

fn finish(_replier: MutexGuard<'static, ()>, reply: &Reply) -> ! {
    let mut stdout = io::stdout();
    let delivered = stdout.write_all(reply.stdout.as_bytes()).and_then(|()| stdout.flush());
    io::stderr().write_all(reply.stderr.as_bytes()).ok();
    match delivered {
        // An `ask` or a rewrite that didn't arrive would read as no objection.
        Err(error) if reply.exit_code == 0 && fatal_signals::is_on_a_gate() => {
            writeln!(io::stderr(), "Blocked, because hookcli could not write its answer: {error}").ok();
            std::process::exit(2)
        }
        _ => std::process::exit(reply.exit_code),
    }
}
