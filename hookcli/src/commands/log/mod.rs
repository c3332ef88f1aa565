//! `hookcli log`

mod calls;
pub mod export;
mod filter;
mod stats;
mod summary;

use std::io::{BufWriter, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use hookcore::protocol::Verdict;
use hookcore::store::audit::{AuditLog, Cursor, PolicyRecord, Record};

pub use self::calls::{LoggedCall, find_call, has_id, is_call, latest};
use crate::context::Context;
use crate::terminal::{line, print_json, say};
use crate::when;

const SCREENFUL: usize = 50;
const POLL: Duration = Duration::from_millis(200);

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Show only the last N records that match [default: 50 at a terminal or with --follow, else all]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Keep printing records as they are added
    #[arg(long, short)]
    follow: bool,
    /// Count what each rule stopped, or would have in monitor mode
    #[arg(long, conflicts_with = "follow")]
    summary: bool,
    #[command(flatten)]
    filter: filter::Filter,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Check that no record was edited, dropped, reordered or cut off
    Verify,
    /// Show a period at a glance: calls, stops, answered questions, masked secrets, saved work and time
    Stats(stats::Args),
    /// Send the new records to the OpenTelemetry collector that `otlp` under [audit] names
    Export,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    // It reads no config, so that the log is at hand when the config is what broke.
    let log = AuditLog::in_data_dir(&context.dirs.data);
    match &args.command {
        Some(Command::Verify) => return verify(&log, context),
        Some(Command::Stats(args)) => return stats::run(args, &log, context),
        Some(Command::Export) => return export::run(context),
        None => {}
    }
    let is_glance = args.follow || (std::io::stdout().is_terminal() && !args.summary && !context.json);
    let mut cursor = match args.limit.or((is_glance && args.filter.since.is_none()).then_some(SCREENFUL)) {
        Some(limit) => log.rewind(limit, |record| args.filter.matches(record))?,
        None => Cursor::default(),
    };
    if args.summary {
        summary::print(&log, cursor, &args.filter, context.json)?;
        return Ok(ExitCode::SUCCESS);
    }

    let mut out = BufWriter::new(std::io::stdout().lock());
    let mut shown = false;
    loop {
        log.read(&mut cursor, |record, stored| {
            if args.filter.matches(&record) {
                shown = true;
                if context.json {
                    writeln!(out, "{}", crate::terminal::json(stored))
                } else {
                    describe(&mut out, &record)
                }?;
            }
            anyhow::Ok(())
        })?;
        out.flush()?;
        if !args.follow {
            break;
        }
        std::thread::sleep(POLL);
    }
    if !shown && !context.json {
        writeln!(std::io::stderr(), "No matching records in {}.", line(&log.folder().display().to_string()))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(out: &mut impl Write, record: &Record) -> std::io::Result<()> {
    let outcome = match record.verdict {
        Some(Verdict::Abstain) => "pass".into(),
        Some(verdict) => verdict.to_string(),
        None => record.event.clone(),
    };
    let session: String = record.session.iter().flat_map(|session| session.chars()).take(8).collect();
    let what = match (&record.tool, record.verdict) {
        (Some(tool), Some(_)) if record.event != "PreToolUse" => format!("{} {tool}  ", record.event),
        (Some(tool), _) => format!("{tool}  "),
        (None, Some(_)) => format!("{}  ", record.event),
        (None, None) => String::new(),
    };
    let (time, id) = (when::local(record.time), calls::short_id(record));
    let first = format!("{time}  {id}  {outcome:7}  {session:8}  {what}{}", record.summary);
    writeln!(out, "{}", line(&first))?;

    let mut details: Vec<_> = record.policies.iter().filter_map(objection).collect();
    let by = record.by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
    match &record.approval {
        Some(request) if record.event == "void" => details.push(format!("request {}", request.id)),
        Some(request) if request.state == "used" => details.push(format!("request {} used, approved{by}", request.id)),
        Some(request) => details.push(format!("request {} {}{by}", request.id, request.state)),
        None if by.is_empty() => {}
        None if record.event.ends_with("allow") => details.push(by.trim().into()),
        None => details.push(format!("{}{by}", if record.event == "unpause" { "ended" } else { "paused" })),
    }
    details.extend(record.confirmed.then(|| "the user said yes, and it has run".into()));
    if details.is_empty() || record.verdict.is_none() {
        details.extend(record.reason.clone());
    }
    if let Some(table) = &record.unknown_tool {
        details.push("this tool is not understood; in the config, this would describe it:".into());
        details.extend(table.lines().map(|row| format!("  {row}")));
    }
    details.iter().try_for_each(|detail| writeln!(out, "    {}", line(detail)))
}

fn objection(policy: &PolicyRecord) -> Option<String> {
    let action = summary::action(policy)?;
    let rule = policy.rule.as_ref().map(|rule| format!(" {rule}")).unwrap_or_default();
    let why = policy.failure.as_ref().or(policy.reason.as_ref()).map(|why| format!(": {why}")).unwrap_or_default();
    Some(format!("{}{rule} ({action}){why}", policy.policy))
}

fn verify(log: &AuditLog, context: &Context) -> anyhow::Result<ExitCode> {
    let found = log.verify()?;
    let is_intact = found.problems.is_empty();
    if context.json {
        print_json(&found)?;
    } else if !is_intact {
        for problem in &found.problems {
            let at = problem.line.map(|number| format!(":{number}")).unwrap_or_default();
            say!("{}", line(&format!("{}{at}: {}", problem.file.display(), problem.message)))?;
        }
        say!("The log is not as it was written.")?;
    } else if found.records == 0 {
        say!("There are no records in {}.", line(&log.folder().display().to_string()))?;
    } else {
        let pruned =
            if found.pruned > 0 { format!("; {} older ones were pruned", found.pruned) } else { String::new() };
        say!("The log is intact: {} record(s) in {} file(s){pruned}.", found.records, found.files)?;
        say!("Last hash: {}", line(&found.last_hash))?;
    }
    Ok(if is_intact { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
