//! `stop-gate`: the agent can't finish until the configured checks pass, or it has used up its attempts.

mod snapshot;
mod turn;

use hookpolicy::state::{self, Scope};
use hookpolicy::{Decision, Event, Kind, Manifest, Policy, Result, Verdict, abstain, deny};
use schemars::JsonSchema;
use serde::Deserialize;
use workflow::check::{self, Check, Failure, Outcome};
use workflow::settings::{Argv, Span, Variable};
use workflow::{digest, own_tools};

use self::snapshot::Snapshot;
use self::turn::Turn;

const DEFAULT_ATTEMPTS: u32 = 3;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct StopGate {
    /// What must pass.
    checks: Vec<CheckSetting>,
    /// How many times the agent is sent back before the gate gives up. Default: 3.
    max_attempts: Option<u32>,
    /// Names of environment variables to pass on to the checks.
    #[serde(default)]
    env: Vec<Variable>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CheckSetting {
    run: Argv,
    /// The folder to run in, relative to the project.
    cwd: Option<String>,
    /// Default: what is left of the policy's own timeout.
    timeout: Option<Span>,
}

hookpolicy::export!(StopGate);

impl Policy for StopGate {
    fn manifest(&self) -> Result<Manifest> {
        if self.max_attempts == Some(0) {
            return Err("`max-attempts` must be at least 1".into());
        }
        let events = [Kind::Stop, Kind::SubagentStop, Kind::TaskCompleted, Kind::UserPromptSubmit, Kind::SubagentStart];
        let manifest = events.iter().fold(workflow::manifest!(Self), Manifest::on);
        let manifest = check::with_grants(manifest, &self.env).grant_process(snapshot::GIT_STATUS);
        Ok(self.checks.iter().fold(manifest, |manifest, check| own_tools::grant(manifest, &check.run.0)))
    }

    fn evaluate(&self, event: &Event) -> Result<Decision> {
        let turn = Turn::of(event);
        if matches!(event.kind(), Kind::UserPromptSubmit | Kind::SubagentStart) {
            turn.begin();
            return Ok(abstain());
        }
        if turn.only_reads() {
            return Ok(abstain());
        }
        let now = Snapshot::take(event.project_dir());
        let decision = if turn.changed_nothing(now.as_ref())? { abstain() } else { self.check(now, event)? };
        if decision.verdict != Verdict::Deny {
            turn.end()?;
        }
        Ok(decision)
    }
}

impl StopGate {
    fn check(&self, before: Option<Snapshot>, event: &Event) -> Result<Decision> {
        let project = event.project_dir();
        let checks: Vec<_> = self.checks.iter().map(|check| check.in_project(project)).collect();
        let mark = |Snapshot { tracked, untracked }: &Snapshot| {
            digest(&format!("{checks:?} {tracked} {untracked}")).to_string()
        };
        let keys = Keys::of(event);

        let unchanged_since = |scope, key| -> Result<bool> {
            Ok(before.is_some() && state::get(scope, key)? == before.as_ref().map(mark))
        };
        if unchanged_since(Scope::Lasting, &keys.passed)? {
            state::remove(Scope::Session, &keys.attempts)?;
            return Ok(abstain());
        }
        if unchanged_since(Scope::Session, &keys.gave_up)? {
            return Ok(abstain()
                .user_message("stop-gate: no file has changed since the checks failed, so they were not run again."));
        }

        let failures = run_all(&checks, event)?;
        // What the checks left behind, such as a coverage report, is no change. An edit made while they ran is.
        let after =
            Snapshot::take(project).filter(|after| before.as_ref().is_some_and(|old| old.tracked == after.tracked));
        let remember = |scope, key| after.as_ref().map_or(Ok(()), |after| state::set(scope, key, &mark(after)));

        if failures.is_empty() {
            state::remove(Scope::Session, &keys.attempts)?;
            remember(Scope::Lasting, &keys.passed)?;
            return Ok(abstain());
        }
        let limit = self.max_attempts.unwrap_or(DEFAULT_ATTEMPTS);
        if let Some(attempt) = next_attempt(&keys.attempts, limit)? {
            let report = check::report(&failures);
            return Ok(deny(format!(
                "These checks must pass before you finish (attempt {attempt} of {limit}).\n\n{report}"
            )));
        }
        remember(Scope::Session, &keys.gave_up)?;
        let failed = failures.iter().map(Failure::summary).collect::<Vec<_>>().join("; ");
        let attempts = if limit == 1 { "1 attempt".into() } else { format!("{limit} attempts") };
        Ok(abstain().user_message(format!("stop-gate gave up after {attempts}: {failed}.")))
    }
}

impl CheckSetting {
    fn in_project(&self, project: &str) -> Check {
        let folder = match self.cwd.as_deref() {
            Some(absolute) if absolute.starts_with('/') => absolute.into(),
            relative => workflow::paths::join(&[project, relative.unwrap_or_default()]),
        };
        Check::new(self.run.0.clone(), &folder, self.timeout)
    }
}

/// Where the gate keeps what it knows.
struct Keys {
    passed: String,
    gave_up: String,
    attempts: String,
}

impl Keys {
    fn of(event: &Event) -> Self {
        let project = event.project_dir();
        // Each subagent and task has attempts of its own.
        let who = event.text("/task_id").or_else(|| event.text("/agent_id")).unwrap_or_default();
        let who = format!("{}:{who}:{project}", event.name());
        Self {
            passed: format!("passed:{project}"),
            gave_up: format!("gave-up:{who}"),
            attempts: format!("attempts:{who}"),
        }
    }
}

fn run_all(checks: &[Check], event: &Event) -> Result<Vec<Failure>> {
    let mut failures = Vec::new();
    for check in checks {
        match check.run(event)? {
            Outcome::Passed => {}
            Outcome::Failed(failure) => failures.push(failure),
            // Skipping it would let the agent open the gate by removing a script.
            Outcome::NotInstalled => failures.push(Failure::new(format!("`{}` was not found", check.program()))),
        }
    }
    Ok(failures)
}

/// Counts an attempt. Past the limit it gives none, and the count starts again.
fn next_attempt(key: &str, limit: u32) -> Result<Option<String>> {
    Ok(state::update(Scope::Session, key, |count| {
        let used = count.and_then(|count| count.parse::<u32>().ok()).unwrap_or(0);
        (used < limit).then(|| (used + 1).to_string())
    })?)
}
