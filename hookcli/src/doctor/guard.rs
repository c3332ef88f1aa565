//! "Is my guard alive?", for each agent.

use std::path::Path;

use hookcore::EventKind;
use hookcore::agents::{Agent, Places, SettingsScope};
use hookcore::store::audit::AuditLog;
use hookcore::store::{Pause, Time};
use serde::Serialize;

use super::probe::Probe;
use super::{Finding, Patient, Rule, Severity, policies};
use crate::context::Context;
use crate::survey::{Survey, event_place};
use crate::wiring::program::is_outdated_copy;

/// How far back the log is searched for an agent's last call.
const MOST_RECORDS: usize = 100_000;

#[derive(Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Guard {
    pub agent: Agent,
    pub state: State,
    /// Those that judged the canary.
    pub policies: Vec<String>,
    pub last_call: Option<Time>,
}

/// From worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Unregistered,
    Dead,
    Untested,
    Paused,
    Unapproved,
    Alive,
}

/// One for each agent that is installed, has our hooks, or was asked about.
pub fn check(surveys: &[Survey], places: &Places, context: &Context, findings: &mut Vec<Finding>) -> Vec<Guard> {
    let is_wired = |survey: &Survey| survey.handlers().any(|(_, handler)| handler.ours.is_some());
    let mut present: Vec<_> = surveys
        .iter()
        .filter(|survey| !survey.files.is_empty() || crate::wiring::is_present(survey.agent, places))
        .collect();
    if present.is_empty() {
        present.extend(surveys.first());
    }
    let (policies, any_wired) = (policies::load(context, places, findings), surveys.iter().any(is_wired));
    let examine = |survey: &Survey| {
        if is_wired(survey) {
            findings.extend(policies::check(survey, &policies));
            return examine(survey, places, context, findings);
        }
        let agent = survey.agent;
        let fix = format!("Run hookcli init --agent {agent}.");
        let finding = Finding::problem(Rule::NotRegistered, "no hook calls hookcli, so nothing is guarded.", fix);
        let file = agent.settings_file(SettingsScope::User, places).unwrap_or_default();
        findings.push(finding.of(agent).at(&file, "").warning_if(any_wired));
        Guard { agent, state: State::Unregistered, policies: Vec::new(), last_call: None }
    };
    let guards = present.into_iter().map(examine).collect();
    findings.extend(super::unknown_tools::check(context, places));
    guards
}

fn examine(survey: &Survey, places: &Places, context: &Context, findings: &mut Vec<Finding>) -> Guard {
    let agent = survey.agent;
    let ours = survey.handlers().filter(|(_, handler)| handler.ours.is_some());
    let ours: Vec<_> = ours.map(|(file, handler)| Patient { survey, file, handler, places }).collect();
    let gates: Vec<_> = ours.iter().filter(|patient| patient.handler.kind == EventKind::PreToolUse).collect();
    if let Some(other) = ours.first().filter(|_| gates.is_empty()) {
        let (message, fix) =
            ("no hook calls hookcli before a tool call.", format!("Run hookcli init --agent {agent}."));
        findings.push(other.problem_at(Rule::NotRegistered, "/hooks", message, fix));
    }
    findings.extend(weakened(survey, findings));

    let mut guard = Guard { agent, state: State::Dead, policies: Vec::new(), last_call: None };
    let mut data_dirs = vec![context.dirs.data.clone()];
    for patient in gates.into_iter().filter(|patient| patient.file.is_in_force()) {
        let sent = Probe::new(*patient, &context.dirs).and_then(|probe| {
            let data = probe.pinned("data").last().unwrap_or_else(|| context.dirs.data.clone());
            data_dirs.push(data.clone());
            findings.extend(other_folders(*patient, &probe, context));
            findings.extend(outdated(*patient, context));
            Ok((probe.send()?, data))
        });
        let (state, finding) = match sent {
            Ok((song, data)) => {
                let judged = judge(*patient, &song, &data);
                guard.policies = song.policies;
                judged
            }
            Err(finding) if finding.severity == Severity::Warning => (State::Untested, Some(*finding)),
            Err(finding) => (State::Dead, Some(*finding)),
        };
        guard.state = guard.state.max(state);
        findings.extend(finding);
    }
    data_dirs.dedup();
    guard.last_call = data_dirs.iter().filter_map(|data| last_call(agent, data)).max();
    guard
}

fn judge(patient: Patient, song: &crate::canary::Song, data: &Path) -> (State, Option<Finding>) {
    let found = |rule, message: String, fix: &str| patient.problem(rule, "", message, fix);
    if let Some(failure) = &song.failure {
        let message = format!("the hook answers, but blocks every call: {failure}");
        (State::Dead, Some(found(Rule::Canary, message, "Mend what it names; hookcli list shows more.")))
    } else if song.policies.is_empty() {
        let message = "the hook answers, but no enforced policy looks at a shell command.".into();
        (State::Dead, Some(found(Rule::Canary, message, "Set a policy's mode to \"enforce\"; see hookcli list.")))
    } else if patient.handler.hook.action.is_background() {
        let message = "hookcli is registered as `async`, so it can't block.".into();
        (State::Dead, Some(found(Rule::AsyncGuard, message, "Remove `async`.")))
    } else if let Some(off) = switched_off_alone(patient) {
        off
    } else if let Some(pause) = Pause::current(data) {
        let message = format!("{} paused the guards until {}.", pause.by, pause.until);
        (State::Paused, Some(found(Rule::Paused, message, "Wait, or end the pause: see hookcli pause --help.")))
    } else {
        (State::Alive, None)
    }
}

/// Gemini CLI can switch one hook off by name, and Codex runs only those that the user has approved.
fn switched_off_alone(patient: Patient) -> Option<(State, Option<Finding>)> {
    let Patient { survey, file, handler, .. } = patient;
    if let Some(place) = survey.quirks().disabled_list {
        let list = survey.files.iter().find(|file| survey.agent.registration(&file.json).disabled)?;
        let finding =
            Finding::problem(Rule::HooksDisabled, "hookcli's hooks are disabled by name.", "Take it off this list.");
        return Some((State::Dead, Some(finding.of(survey.agent).at(&list.path, place))));
    }
    let approvals = survey.quirks().approvals.filter(|_| file.scope != Some(SettingsScope::Managed))?;
    let position = handler.place.split('/').filter(|step| step.parse::<usize>().is_ok()).collect::<Vec<_>>().join(":");
    let paths = [file.path.clone(), file.path.canonicalize().unwrap_or_default()];
    let keys = paths.map(|path| format!("{}:pre_tool_use:{position}", path.display()));
    let mut tables = survey.files.iter().filter_map(|file| file.json.pointer(approvals));
    let record = tables.find_map(|table| keys.iter().find_map(|key| table.get(key)));
    let found = |rule, message| patient.problem(rule, "", message, "Start codex and review it under /hooks.");
    match record {
        Some(record) if record.get("enabled") == Some(&false.into()) => {
            Some((State::Dead, Some(found(Rule::HooksDisabled, "this hook is switched off in config.toml."))))
        }
        Some(record) if record.get("trusted_hash").is_some() => None,
        _ => Some((
            State::Unapproved,
            Some(found(Rule::Unapproved, "this hook is skipped until you approve it.").warning()),
        )),
    }
}

fn weakened(survey: &Survey, known: &[Finding]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in &survey.files {
        for weakness in survey.agent.registration(&file.json).weakened {
            let (event, how) = weakness.split_once(": ").unwrap_or(("", &weakness));
            let message = format!("a call can get past hookcli's hook on {event}: {how}.");
            let fix = format!("Run hookcli init --agent {} --scope {}.", survey.agent, file.source());
            let finding =
                Finding::problem(Rule::Weakened, message, fix).of(survey.agent).at(&file.path, &event_place(event));
            let is_told = |told: &Finding| {
                told.rule == Rule::Shadowed && told.file == finding.file && told.place.starts_with(&finding.place)
            };
            if !known.iter().any(is_told) {
                findings.push(finding);
            }
        }
    }
    findings
}

fn outdated(patient: Patient, context: &Context) -> Option<Finding> {
    let program = patient.handler.ours.as_ref()?.program.as_ref();
    let (message, fix) = ("the hook runs a copy of another build of hookcli than this one.", "Run hookcli init.");
    is_outdated_copy(program, &context.dirs).then(|| patient.problem(Rule::Outdated, "command", message, fix).warning())
}

fn other_folders(patient: Patient, probe: &Probe, context: &Context) -> Vec<Finding> {
    let other = |(name, ours): (&str, &Path)| {
        let pinned = probe.pinned(name).find(|pinned| pinned != ours)?;
        let message =
            format!("the hook's {name} folder is {}, and this shell's is {}.", pinned.display(), ours.display());
        let fix = format!("Pass --{name}-dir to hookcli, or run hookcli init again if the folder has moved.");
        Some(patient.problem(Rule::Config, "command", message, fix).warning())
    };
    [("config", &*context.dirs.config), ("data", &context.dirs.data)].into_iter().filter_map(other).collect()
}

fn last_call(agent: Agent, data: &Path) -> Option<Time> {
    let (mut found, mut seen) = (None, 0);
    let calls_its_hooks = |name: &str| Agent::named(name).is_some_and(|caller| caller.wired_through() == agent);
    let searched = AuditLog::in_data_dir(data).rewind(1, |record| {
        seen += 1;
        if record.agent.as_deref().is_some_and(calls_its_hooks) {
            found = Some(record.time);
        }
        found.is_some() || seen >= MOST_RECORDS
    });
    searched.ok().and(found)
}
