//! Policies that the registered hooks give no chance to work.

use std::time::Duration;

use hookcore::agents::{Launcher, Places, SettingsScope};
use hookcore::config::Mode;
use hookcore::protocol::Role;
use hookcore::{EventKind, PolicyInfo};

use super::{Finding, Rule, checks, matchers, programs, stores};
use crate::commands::ASSUMED_GATE_TIMEOUT;
use crate::context::Context;
use crate::survey::{Handler, Survey};

/// The policies that are on, after noting whatever is wrong with the config.
pub(super) fn load(context: &Context, places: &Places, findings: &mut Vec<Finding>) -> Vec<PolicyInfo> {
    let (host, here) = (context.host_builder().build_lazy(), places.project());
    let broken =
        |message: String| Finding::problem(Rule::Config, message, "Correct the config; hookcli list shows it.");
    findings.extend(host.config_errors(here).iter().map(|error| broken(error.to_string())));
    findings.extend(stores::check(&host, here));
    let untrusted =
        host.trust_notice(here).map(|notice| Finding::problem(Rule::Config, notice, "Review it with hookcli trust."));
    findings.extend(untrusted.map(Finding::warning));
    let mut policies = host.policies(here);
    findings.extend(
        policies.iter().filter_map(|policy| Some(at_policy(broken(policy.failure.as_ref()?.to_string()), policy))),
    );
    policies.retain(|policy| policy.mode != Mode::Off && policy.failure.is_none());
    for policy in &policies {
        let mut found = policy.action.as_ref().map(|action| programs::check_ours(action, places)).unwrap_or_default();
        found.extend(matchers::check_ours(policy).into_iter().chain(checks::check(policy, places)));
        if policy.grants.model && host.model_config(here).is_none() {
            let message = format!("policy `{}` asks a model, and there is no [model] table.", policy.name);
            found.push(Finding::problem(Rule::Config, message, "Add one; see docs/capabilities.md."));
        }
        findings.extend(found.into_iter().map(|finding| at_policy(finding, policy)));
    }
    policies
}

fn at_policy(finding: Finding, policy: &PolicyInfo) -> Finding {
    match policy.config_files.last() {
        Some(file) => finding.at(file, &format!("policy.{}", policy.name)),
        None => finding,
    }
}

pub(super) fn check(survey: &Survey, policies: &[PolicyInfo]) -> Vec<Finding> {
    let each =
        policies.iter().flat_map(|policy| unregistered(survey, policy).into_iter().chain(too_slow(survey, policy)));
    each.map(|finding| finding.of(survey.agent)).collect()
}

fn wants(policy: &PolicyInfo, name: &str, kind: EventKind) -> bool {
    policy.on.iter().any(|on| on.event == if kind == EventKind::Unknown { name } else { kind.name() })
}

fn unregistered(survey: &Survey, policy: &PolicyInfo) -> Option<Finding> {
    let (agent, name) = (survey.agent, &policy.name);
    let ours = || survey.handlers().filter(|(_, handler)| handler.ours.is_some());
    let mut wanted = agent.events();
    wanted.retain(|(event, kind)| wants(policy, event, *kind));
    if wanted.is_empty() && !policy.on.is_empty() {
        let message = format!("policy `{name}` never runs here, since this agent has none of its events.");
        return Some(at_policy(Finding::problem(Rule::PolicyEvent, message, "Check its `on`."), policy).warning());
    }
    let usual = agent.settings(SettingsScope::User, &Launcher::new("hookcli", []));
    let is_usual = |event: &str| usual.get("hooks").is_some_and(|hooks| hooks.get(event).is_some());
    let is_hooked = |event: &str, kind| {
        ours().any(|(_, hook)| hook.event == event || kind != EventKind::Unknown && hook.kind == kind)
    };
    // A built-in asks for every event that some agent has, and does without those that `init` leaves out.
    wanted.retain(|(event, kind)| !is_hooked(event, *kind) && (is_usual(event) || !policy.builtin));
    wanted.dedup_by_key(|(_, kind)| *kind);
    let events: Vec<_> = wanted.iter().map(|(event, _)| *event).collect();
    let fix = match events.iter().find(|event| !is_usual(event)) {
        Some(event) => format!("Add a hook on {event} that runs `hookcli run --agent {agent} --event {event}`."),
        None => format!("Run hookcli init --agent {agent}."),
    };
    let message = format!("policy `{name}` wants {}, where no hook calls hookcli.", events.join(", "));
    let (file, _) = ours().next().filter(|_| !events.is_empty())?;
    Some(Finding::problem(Rule::PolicyEvent, message, fix).at(&file.path, "/hooks"))
}

fn too_slow(survey: &Survey, policy: &PolicyInfo) -> Option<Finding> {
    let ours = survey.handlers().filter(|(_, hook)| hook.ours.is_some() && wants(policy, &hook.event, hook.kind));
    // As a turn begins, the stop gate only takes a look.
    let only_looks = |hook: &Handler| policy.name == "stop-gate" && hook.kind.role() != Role::Continuation;
    let short = ours.filter(|(_, hook)| allowance(survey, hook) < policy.limits.timeout && !only_looks(hook));
    // Agents cap the time at the end of a session, and there is nothing to raise.
    let is_capped =
        |hook: &Handler| policy.builtin && matches!(hook.kind, EventKind::SessionEnd | EventKind::Interrupt);
    let (file, hook) = short.min_by_key(|(_, hook)| is_capped(hook))?;
    let [wanted, given] = [policy.limits.timeout, allowance(survey, hook)].map(humantime::format_duration);
    let message =
        format!("policy `{}` may take {wanted}, but the hook on {} has only {given}.", policy.name, hook.event);
    let fix = "Lower the policy's `timeout`, or raise both the hook's `timeout` and its `--timeout`.";
    let finding =
        Finding::problem(Rule::PolicyTimeout, message, fix).at(&file.path, &format!("{}/timeout", hook.place));
    Some(finding.warning_if(is_capped(hook)))
}

/// The agent's timeout, or the one that `run` keeps to if that is shorter.
fn allowance(survey: &Survey, hook: &Handler) -> Duration {
    let told = hook.ours.as_ref().and_then(|ours| ours.timeout).map(Duration::from_secs);
    let assumed = (hook.kind.role() == Role::Gate).then_some(ASSUMED_GATE_TIMEOUT);
    told.or(assumed).into_iter().fold(survey.timeout(hook), Duration::min)
}
