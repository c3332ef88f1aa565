//! `hookcli doctor`: is the guard alive, and which hooks silently do nothing?

use std::io;
use std::process::ExitCode;

use hookcore::agents::Agent;
use hookcore::store::Time;
use serde_json::json;

use crate::context::Context;
use crate::doctor::{self, Finding, Guard, Rule, Severity, State};
use crate::survey::Survey;
use crate::terminal::{line, print_json, say};
use crate::wiring;

#[derive(Debug, clap::Args)]
#[command(after_help = "The exit code is 1 if there is a problem, and 0 if there are only warnings.\n\
                        No hook but hookcli's own is run.")]
pub struct Args {
    /// Check this agent only
    #[arg(long, value_name = "NAME", value_parser = wiring::agent_parser())]
    agent: Option<Agent>,
    /// Only read the agents' settings, and don't expect hookcli to be registered
    #[arg(long)]
    settings_only: bool,
    /// Leave out the findings of a rule; may be repeated
    #[arg(long, value_name = "RULE", value_delimiter = ',', hide_possible_values = true)]
    ignore: Vec<Rule>,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let places = wiring::places(context)?;
    let surveys = Survey::all(args.agent, &places);
    let mut findings: Vec<_> = surveys.iter().flat_map(|survey| doctor::check_settings(survey, &places)).collect();
    let (mut guards, mut sandboxes) = (Vec::new(), Vec::new());
    if !args.settings_only {
        guards = doctor::check_guards(&surveys, &places, context, &mut findings);
        let agents: Vec<_> = surveys.iter().map(|survey| survey.agent).collect();
        sandboxes = doctor::check_confinement(&agents, &places, context, &mut findings);
    }
    findings.retain(|finding| !args.ignore.contains(&finding.rule));
    findings.sort_by_key(|finding| finding.severity);
    let problems = findings.iter().filter(|finding| finding.severity == Severity::Problem).count();

    if context.json {
        print_json(&json!({"ok": problems == 0, "agents": guards, "sandboxes": sandboxes, "findings": findings}))?;
    } else {
        for guard in &guards {
            print_guard(guard)?;
            if let Some(sandbox) = sandboxes.iter().find(|sandbox| sandbox.agent == guard.agent) {
                say!(
                    "  sandbox: {}",
                    if sandbox.on { "on" } else { "not set up; `hookcli init --sandbox` does that" }
                )?;
            }
        }
        findings.iter().try_for_each(print_finding)?;
        let count = |number: usize, what| format!("{number} {what}{}", if number == 1 { "" } else { "s" });
        say!("\n{}, {}", count(problems, "problem"), count(findings.len() - problems, "warning"))?;
    }
    Ok(if problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print_guard(guard: &Guard) -> io::Result<()> {
    let state = match guard.state {
        State::Alive => format!("alive; the canary went through {}", guard.policies.join(", ")),
        State::Unapproved => "the hook answers, but the agent has no record that you approved it".into(),
        State::Paused => "PAUSED".into(),
        State::Dead => "NOT GUARDING".into(),
        State::Untested => "registered, but not tested".into(),
        State::Unregistered => return say!("{}: hookcli is not registered", guard.agent.title()),
    };
    say!("{}: {}", guard.agent.title(), line(&state))?;
    match guard.last_call {
        Some(time) => say!("  last called {} ago, at {time}", roughly(Time::now().since(time).as_secs())),
        None => {
            say!("  last called: never, as far as the audit log tells")?;
            guard.agent.next_steps().iter().try_for_each(|step| say!("  {step}"))
        }
    }
}

fn roughly(seconds: u64) -> String {
    let unit = [86_400, 3_600, 60].into_iter().find(|unit| seconds >= *unit).unwrap_or(1);
    humantime::format_duration(std::time::Duration::from_secs(seconds / unit * unit)).to_string()
}

fn print_finding(finding: &Finding) -> io::Result<()> {
    let severity = if finding.severity == Severity::Problem { "problem" } else { "warning" };
    let agent = finding.agent.map(|agent| format!("{}: ", agent.title())).unwrap_or_default();
    say!("\n{severity} [{}] {agent}{}", finding.rule, line(&finding.message))?;
    if let Some(file) = &finding.file {
        let number = finding.line.map(|number| format!(":{number}")).unwrap_or_default();
        say!("  at   {}", line(format!("{file}{number}  {}", finding.place).trim_end()))?;
    }
    say!("  fix  {}", line(&finding.fix))
}
