//! `hookcli check`: the verdict and why, with no side effects.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context as _;
use hookcore::agents::Agent;
use hookcore::config::Mode;
use hookcore::effects::{Access, Certainty, Effects, Word, Workspace};
use hookcore::{Decision, Event, Options, Outcome, Report, Verdict};
use serde_json::json;

use crate::context::Context;
use crate::input::read_event;
use crate::terminal::{line, print_json, say, text, whoever_reads};

/// A call can touch thousands of files; `--json` has them all.
const MOST_SHOWN: usize = 40;

#[derive(Debug, clap::Args)]
#[command(after_help = "Nothing is run. Exit code 0 means no objection, and 2 means ask, defer or deny.")]
pub struct Args {
    /// A shell command, as an agent would run it in this folder
    #[arg(required_unless_present = "event", conflicts_with = "event")]
    command: Option<String>,
    #[arg(hide = true, allow_hyphen_values = true)]
    unquoted: Vec<String>,
    /// A file holding an event, or - for standard input
    #[arg(long, value_name = "FILE")]
    event: Option<PathBuf>,
    /// The agent that the event comes from
    #[arg(long, default_value_t, value_name = "NAME", requires = "event")]
    agent: Agent,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    if let Some(word) = args.unquoted.first() {
        anyhow::bail!("unexpected `{word}`; give the command as one word in quotes: hookcli check 'git push --force'");
    }
    let here = std::env::current_dir().context("cannot find the current folder")?;
    let mut event = match &args.event {
        Some(path) => read(path, args.agent).with_context(|| format!("cannot check {}", path.display()))?,
        None => Event::from_value(json!({
            "hook_event_name": "PreToolUse",
            "session_id": "check",
            "cwd": here.to_string_lossy(),
            "tool_name": "Bash",
            "tool_input": {"command": args.command},
        }))?,
    };
    // An agent that is running this would have its own project there.
    event.origin_mut().session_dir = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    let outcome = context.host_builder().build_lazy().evaluate_with(&event, &Options::dry_run());
    let workspace =
        Workspace::discover(&here.join(event.cwd()), event.origin().session_dir.as_deref(), &context.dirs.home);
    let effects = Effects::of(&event, &workspace);

    whoever_reads(print(&outcome, &effects, context))?;
    Ok(if outcome.verdict() >= Verdict::Ask { ExitCode::from(2) } else { ExitCode::SUCCESS })
}

fn print(outcome: &Outcome, effects: &Effects, context: &Context) -> anyhow::Result<()> {
    if context.json {
        let failures: Vec<_> = outcome.failures().collect();
        let (decision, reports) = (outcome.decision(), outcome.reports());
        let verdict = decision.verdict;
        print_json(
            &json!({"verdict": verdict, "decision": decision, "policies": reports, "failures": failures, "effects": effects}),
        )?;
    } else {
        print_decision(outcome.decision())?;
        print_effects(effects)?;
        print_reports(outcome)?;
    }
    Ok(())
}

fn read(path: &Path, agent: Agent) -> anyhow::Result<Event> {
    let input = if path == Path::new("-") { read_event(io::stdin().lock())? } else { read_event(File::open(path)?)? };
    Ok(agent.decode(&input, None)?)
}

fn verdict_name(verdict: Verdict) -> &'static str {
    if verdict == Verdict::Abstain { "no objection" } else { verdict.name() }
}

fn print_decision(decision: &Decision) -> io::Result<()> {
    match &decision.reason {
        Some(reason) => say!("{}: {}", verdict_name(decision.verdict), text(reason))?,
        None => say!("{}", verdict_name(decision.verdict))?,
    }
    let rewritten = decision.extra.updated_input.as_ref().map(ToString::to_string);
    let more = [
        ("rewritten to", &rewritten),
        ("for the model", &decision.context),
        ("for the user", &decision.extra.user_message),
    ];
    more.into_iter()
        .filter_map(|(label, value)| Some((label, value.as_ref()?)))
        .try_for_each(|(label, value)| say!("{label}: {}", text(value)))
}

fn shown(word: &Word) -> String {
    match word.certainty {
        Certainty::Literal if word.text.is_empty() || word.text.contains(char::is_whitespace) => {
            format!("'{}'", line(&word.text))
        }
        Certainty::Literal | Certainty::Pattern => line(&word.text),
        Certainty::Unknown => format!("<unknown: {}>", line(&word.text)),
    }
}

fn print_effects(effects: &Effects) -> io::Result<()> {
    let commands = effects.commands.iter().map(|command| {
        let words: Vec<_> = [&command.program].into_iter().chain(&command.args).map(shown).collect();
        let via = (!command.via.is_empty()).then(|| format!("  (via {})", line(&command.via.join(", "))));
        let remote = command.remote.as_ref().map(|remote| format!("  (on {})", shown(remote)));
        format!("run     {}{}{}", words.join(" "), via.unwrap_or_default(), remote.unwrap_or_default())
    });
    let files = effects.files.iter().map(|file| {
        let access = match file.access {
            Access::Read => "read",
            Access::Write => "write",
            Access::Delete => "delete",
        };
        format!("{access:7} {}{}", shown(&file.path), if file.recursive { "  (recursively)" } else { "" })
    });
    let total = effects.commands.len() + effects.files.len();
    let more = (total > MOST_SHOWN).then(|| format!("and {} more; --json has them all", total - MOST_SHOWN));
    let incomplete = effects.incomplete.as_ref().map(|why| format!("incomplete: {}", line(why)));
    let rows: Vec<_> = commands.chain(files).take(MOST_SHOWN).chain(more).chain(incomplete).collect();
    if !rows.is_empty() {
        say!("\nEffects\n  {}", rows.join("\n  "))?;
    }
    Ok(())
}

fn print_reports(outcome: &Outcome) -> io::Result<()> {
    if outcome.reports().is_empty() {
        return say!("\nNo policy takes this event.");
    }
    say!("\nPolicies")?;
    let width = outcome.reports().iter().map(|report| report.policy.len()).max().unwrap_or_default();
    outcome
        .reports()
        .iter()
        .try_for_each(|report| say!("  {:width$}  {}", line(&report.policy), line(&summary(report))))
}

fn summary(report: &Report) -> String {
    let mut summary = match (&report.decision, &report.failure, &report.not_evaluated) {
        (Some(Decision { verdict, rule: Some(rule), .. }), ..) => format!("{} ({rule})", verdict_name(*verdict)),
        (Some(decision), ..) => verdict_name(decision.verdict).to_owned(),
        (_, Some(failure), _) => format!("failed: {failure}"),
        (.., why) => format!("not evaluated: {}", why.as_deref().unwrap_or_default()),
    };
    let notes = [
        (report.on_rewritten_input, ", on the rewritten input"),
        (report.waived, ", lifted by an exception"),
        (report.mode == Mode::Monitor, ", in monitor mode, so without effect"),
        (report.scope == hookcore::config::Scope::Managed, ", managed"),
    ];
    summary.extend(notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note));
    summary
}
