//! Lifts the objections that a person has made a lasting exception for.
//!
//! An allowed command may be one of several in a call. The policy is then asked again about the call without it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use crate::config::{Allowance, Scope, sha256_hex};
use crate::effects::{Command, Effects, Parsed, Word, Workspace};
use crate::host::plan::Plan;
use crate::host::{Host, Outcome, Report};
use crate::protocol::{Event, Verdict};
use crate::sandbox::Subject;

/// How much of a call the exceptions cover.
pub(in crate::host) enum Cover {
    Whole,
    /// The call without those commands.
    Rest(Arc<Subject>),
    Nothing,
}

/// An objection as an exception names it. None if there is none, or it can't be lifted.
fn liftable(report: &Report) -> Option<String> {
    let decision = report.enforced().filter(|decision| decision.verdict >= Verdict::Ask)?;
    (report.scope != Scope::Managed && !super::waivers::protects_the_host(report)).then(|| {
        decision.rule.as_ref().map_or_else(|| report.policy.clone(), |rule| format!("{}: {rule}", report.policy))
    })
}

pub(in crate::host) fn cover(plan: &Plan, report: &Report, subject: &Subject) -> Cover {
    let applies =
        !plan.config.allow.is_empty() && plan.config.approvals.allow_override && subject.event.kind().is_tool_gate();
    let Some(objection) = applies.then(|| liftable(report)).flatten() else { return Cover::Nothing };
    let workspace = subject.workspace();
    let holds = |allowance: &&Allowance| {
        allowance.rules.contains(&objection)
            && allowance.project.as_ref().is_none_or(|root| root == workspace.repository())
    };
    let mut covered = BTreeSet::new();
    for allowance in plan.config.allow.iter().filter(holds) {
        let Some(line) = &allowance.command else {
            if covers_tool(allowance, subject) {
                return Cover::Whole;
            }
            continue;
        };
        let folder = allowance.folder.iter().fold(workspace.project().to_owned(), |top, below| top.join(below));
        let allowed = Effects::of_command(line, &workspace.clone().with_cwd(&folder));
        if scripts_digest(&allowed, workspace) != allowance.scripts {
            continue;
        }
        if command_of(&subject.event) == Some(line.trim()) && folder == workspace.cwd() {
            return Cover::Whole;
        }
        covered.extend(commands_among(&allowed, subject.effects(), workspace));
    }
    if covered.is_empty() {
        Cover::Nothing
    } else {
        Cover::Rest(subject.with_effects(without(subject.effects(), &covered)))
    }
}

fn command_of(event: &Event) -> Option<&str> {
    event.tool_name().filter(|tool| *tool == "Bash").and(event.tool_input()?.get("command")?.as_str()).map(str::trim)
}

fn covers_tool(allowance: &Allowance, subject: &Subject) -> bool {
    let (event, effects) = (&subject.event, subject.effects());
    let is_only_file = |path: &Path| {
        let path = subject.workspace().project().join(path);
        !effects.files.is_empty() && effects.files.iter().all(|file| Path::new(&file.path.text) == path)
    };
    allowance.tool.as_deref() == event.tool_name()
        && match (&allowance.path, &allowance.input) {
            (Some(path), _) => is_only_file(path),
            (None, input) => {
                input.is_some() && input.as_ref() == event.tool_input().and_then(|input| input.as_object())
            }
        }
}

/// The call's commands that are the allowed ones: all of those, with the same words, files and input.
fn commands_among(allowed: &Effects, call: &Effects, workspace: &Workspace) -> Vec<usize> {
    let files = |effects: &Effects, at: usize| -> Vec<_> {
        let own = effects.files.iter().filter(|file| file.command == Some(at) && file.path.text != "/dev/null");
        own.map(|file| (file.path.clone(), file.access, file.recursive)).collect()
    };
    let is_known = |command: &Command| {
        let mut words = [&command.program, &command.cwd]
            .into_iter()
            .chain(&command.args)
            .chain(command.env.iter().map(|(_, value)| value));
        !command.reached_by.is_empty() || words.all(|word| word.certainty != crate::effects::Certainty::Unknown)
    };
    let is_same = |(at, one): (usize, &Command), (other_at, other): (usize, &Command)| {
        (&one.program, &one.args, &one.env, &one.via, &one.remote, &one.stdin)
            == (&other.program, &other.args, &other.env, &other.via, &other.remote, &other.stdin)
            && is_known(other)
            && one.fed_by.len() == other.fed_by.len()
            && files(allowed, at) == files(call, other_at)
            && (one.cwd == other.cwd
                || one.program.text != "git" && Path::new(&other.cwd.text).starts_with(workspace.project()))
    };
    let mut found = Vec::new();
    for one in allowed.commands.iter().enumerate() {
        let before = found.len();
        found.extend(call.commands.iter().enumerate().filter(|other| is_same(one, *other)).map(|(at, _)| at));
        if found.len() == before {
            return Vec::new();
        }
    }
    let is_fed_by_others = |at: &usize| {
        call.commands
            .get(*at)
            .is_some_and(|it| it.fed_by.iter().chain(&it.code_from).any(|source| !found.contains(source)))
    };
    if found.iter().any(is_fed_by_others) { Vec::new() } else { found }
}

/// The commands stay in their places, doing nothing, since others refer to them by number.
fn without(effects: &Effects, covered: &BTreeSet<usize>) -> Effects {
    let mut rest = effects.clone();
    for (_, command) in rest.commands.iter_mut().enumerate().filter(|(at, _)| covered.contains(at)) {
        let parsed = Parsed { usual_name: "true".into(), ..Parsed::default() };
        *command = Command { program: Word::literal("true"), cwd: command.cwd.clone(), parsed, ..Command::default() };
    }
    let is_kept = |command: Option<usize>| command.is_none_or(|at| !covered.contains(&at));
    rest.files.retain(|file| is_kept(file.command));
    rest.sql.retain(|statement| is_kept(statement.command));
    rest
}

fn scripts_digest(effects: &Effects, workspace: &Workspace) -> Option<String> {
    let commands = effects.commands.iter().filter(|command| !command.reached_by.is_empty());
    let lines = commands.map(|it| serde_json::json!([it.program, it.args, it.env, it.stdin]).to_string());
    let statements = effects.sql.iter().filter(|it| !it.reached_by.is_empty()).map(|it| it.text.clone());
    let followed = effects.files.iter().filter(|it| !it.reached_by.is_empty() && it.command.is_none());
    let text: String = lines.chain(statements).chain(followed.map(|file| file.path.text.clone())).collect();
    (!text.is_empty()).then(|| format!("{:.16}", sha256_hex(text.replace(&*workspace.project().to_string_lossy(), ""))))
}

impl Host {
    /// The narrowest exception, in the call's project, that lifts the objections in this outcome. The error says why
    /// there can be none.
    pub fn allowance_for(&self, call: &Event, outcome: &Outcome) -> Result<Allowance, String> {
        let subject =
            Subject::new(call.clone(), Arc::<crate::host::Environment>::clone(&self.environment), Default::default());
        let (workspace, effects) = (subject.workspace(), subject.effects());
        if !self.plan_in(workspace.cwd()).config.approvals.allow_override {
            return Err("exceptions are turned off by `allow-override` under [approvals] in the config".into());
        }
        let mut allowance = Allowance { project: Some(workspace.repository().into()), ..Allowance::default() };
        for report in
            outcome.reports().iter().filter(|it| it.enforced().is_some_and(|decision| decision.verdict >= Verdict::Ask))
        {
            allowance.rules.push(liftable(report).ok_or_else(|| match report.scope {
                Scope::Managed => {
                    format!("`{}` is a managed policy, which only the administrator can change", report.policy)
                }
                _ => "the rules that protect hookcli itself have no exceptions; do it in your own terminal".into(),
            })?);
        }
        allowance.rules.dedup();
        let in_project = |path: &Path| path.strip_prefix(workspace.project()).unwrap_or(path).to_owned();
        if let Some(command) = command_of(call) {
            allowance.command = Some(command.into());
            allowance.folder = Some(in_project(workspace.cwd())).filter(|folder| !folder.as_os_str().is_empty());
            allowance.scripts = scripts_digest(effects, workspace);
            return Ok(allowance);
        }
        allowance.tool = call.tool_name().map(str::to_owned);
        match effects.files.as_slice() {
            [only] if effects.commands.is_empty() && effects.sql.is_empty() => {
                allowance.path = Some(in_project(Path::new(&only.path.text)))
            }
            _ => allowance.input = call.tool_input().and_then(|input| input.as_object().cloned()),
        }
        Ok(allowance)
    }
}
