//! `hookcli log stats`

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::process::ExitCode;

use hookcore::Verdict;
use hookcore::store::Time;
use hookcore::store::audit::{AuditLog, Cursor, Record};
use hookcore::store::snapshots::{Reason, Snapshot};
use serde::Serialize;

use super::calls::short_id;
use crate::context::Context;
use crate::terminal::{line, print_json, say};
use crate::when;

const MOST_SHOWN: usize = 10;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// From this long ago (2h, 3d), or this date or time
    #[arg(long, value_name = "WHEN", value_parser = when::parse_since, default_value = "7d")]
    since: Time,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "kebab-case")]
struct Stats {
    calls: usize,
    sessions: usize,
    denied: usize,
    asked: usize,
    failed: usize,
    stops: Vec<Stop>,
    approved: Vec<Approved>,
    masked_outputs: usize,
    unmaskable_outputs: usize,
    snapshots: usize,
    /// Files that a call did destroy, and that `hookcli undo` has.
    files_kept: usize,
    median_micros: Option<u64>,
    p99_micros: Option<u64>,
}

#[derive(Serialize)]
struct Stop {
    rule: String,
    verdict: Verdict,
    count: usize,
}

#[derive(Clone, Serialize)]
struct Approved {
    call: String,
    count: usize,
    /// The command that would end these stops. None if no exception can.
    allow: Option<String>,
}

#[derive(Default)]
struct Tally {
    stats: Stats,
    sessions: BTreeSet<String>,
    stops: BTreeMap<(String, Verdict), usize>,
    /// Stopped calls, by each name under which a person's yes may refer to them.
    stopped: HashMap<String, Record>,
    /// By folder and call.
    approved: BTreeMap<(Option<String>, String), Approved>,
    micros: Vec<u64>,
}

pub fn run(args: &Args, log: &AuditLog, context: &Context) -> anyhow::Result<ExitCode> {
    let mut tally = Tally::default();
    log.read(&mut Cursor::default(), |record, _| {
        if record.time >= args.since {
            tally.add(record);
        }
        anyhow::Ok(())
    })?;
    let store = context.host_builder().build_lazy().snapshots();
    let mut snapshots = store.map(|store| store.list()).transpose()?.unwrap_or_default();
    snapshots.retain(|snapshot| snapshot.time >= args.since);
    let stats = tally.finish(&snapshots);
    if context.json {
        print_json(&stats)?
    } else {
        print(&stats, args.since)?
    }
    Ok(ExitCode::SUCCESS)
}

fn call_name(record: &Record) -> String {
    format!("{:?} {}", record.session, record.tool_use_id.as_ref().unwrap_or(&record.summary))
}

impl Tally {
    fn add(&mut self, record: Record) {
        let stats = &mut self.stats;
        let fired = |rule: &str| usize::from(record.policies.iter().any(|it| it.rule.as_deref() == Some(rule)));
        stats.masked_outputs += fired("mask.hidden");
        stats.unmaskable_outputs += fired("mask.missed");
        stats.failed += usize::from(record.policies.iter().any(|policy| policy.failure.is_some()));

        let request = record.approval.as_ref().map(|request| request.id.clone());
        let agreed_to = if record.confirmed {
            Some(call_name(&record))
        } else {
            request.clone().filter(|_| record.event == "approve")
        };
        if let Some(stop) = agreed_to.and_then(|name| self.stopped.remove(&name)) {
            let call = if stop.tool.as_deref() == Some("Bash") {
                stop.summary.clone()
            } else {
                format!("{} {}", stop.tool.as_deref().unwrap_or_default(), stop.summary)
            };
            let is_fixed = stop
                .policies
                .iter()
                .filter(|it| it.verdict >= Some(Verdict::Ask))
                .any(|it| it.scope == "managed" || it.rule.as_ref().is_some_and(|rule| rule.starts_with("guard.")));
            let allow = (!is_fixed).then(|| format!("hookcli allow {}", short_id(&stop)));
            self.approved.entry((stop.cwd, call.clone())).or_insert(Approved { call, count: 0, allow }).count += 1;
        }

        if record.event == "PreToolUse" {
            stats.calls += 1;
            self.sessions.extend(record.session.clone());
            self.micros.extend(record.micros);
            stats.denied += usize::from(record.verdict == Some(Verdict::Deny));
            stats.asked += usize::from(matches!(record.verdict, Some(Verdict::Ask | Verdict::Defer)));
        }
        // A PermissionRequest repeats its call's question.
        if record.verdict < Some(Verdict::Ask) || record.event == "PermissionRequest" {
            return;
        }
        for policy in record.policies.iter().filter(|policy| policy.mode == "enforce") {
            if let Some(verdict) = policy.verdict.filter(|verdict| *verdict >= Verdict::Ask) {
                *self.stops.entry((policy.rule.clone().unwrap_or(policy.policy.clone()), verdict)).or_default() += 1;
            }
        }
        if record.event == "PreToolUse" {
            self.stopped.extend(request.map(|id| (id, record.clone())));
            self.stopped.insert(call_name(&record), record);
        }
    }

    fn finish(mut self, snapshots: &[Snapshot]) -> Stats {
        self.micros.sort_unstable();
        let percentile = |percent: usize| self.micros.get(self.micros.len() * percent / 100).copied();
        let mut stats = Stats {
            sessions: self.sessions.len(),
            stops: self.stops.into_iter().map(|((rule, verdict), count)| Stop { rule, verdict, count }).collect(),
            approved: self.approved.into_values().collect(),
            snapshots: snapshots.len(),
            files_kept: snapshots.iter().filter(|it| it.reason == Reason::Destroyed).map(|it| it.files).sum(),
            median_micros: percentile(50),
            p99_micros: percentile(99),
            ..self.stats
        };
        stats.stops.sort_by_key(|stop| Reverse(stop.count));
        stats.approved.sort_by_key(|approved| Reverse(approved.count));
        stats
    }
}

fn print(stats: &Stats, since: Time) -> std::io::Result<()> {
    let Stats {
        calls, sessions, denied, asked, failed, masked_outputs, unmaskable_outputs, snapshots, files_kept, ..
    } = stats;
    say!("Since {}\n", when::local(since))?;
    say!("Calls     {calls} in {sessions} session(s): {denied} denied, {asked} put to you, {failed} with a failure")?;
    say!("Secrets   masked in {masked_outputs} output(s); seen by the model in {unmaskable_outputs}")?;
    say!(
        "Work      {files_kept} deleted or overwritten file(s) saved for `hookcli undo`, {snapshots} snapshot(s) in all"
    )?;
    if let Some((median, slow)) = stats.median_micros.zip(stats.p99_micros) {
        let [median, slow] = [median, slow].map(std::time::Duration::from_micros);
        say!("Time      {median:.1?} to decide a call; 99 of 100 within {slow:.1?}")?;
    }
    if !stats.stops.is_empty() {
        say!("\nStops by rule (hookcli explain RULE)")?;
    }
    stats
        .stops
        .iter()
        .try_for_each(|stop| say!("{:>6}  {:5}  {}", stop.count, stop.verdict.name(), line(&stop.rule)))?;
    if !stats.approved.is_empty() {
        say!("\nWhat you then approved, and what would end the question")?;
    }
    for Approved { call, count, allow } in stats.approved.iter().take(MOST_SHOWN) {
        say!("{count:>6}  {:22}  {}", allow.as_deref().unwrap_or("(no exception can)"), line(&format!("{call:.80}")))?;
    }
    Ok(())
}
