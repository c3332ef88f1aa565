//! `hookcli list`: what is active here, and from where.

use std::io;
use std::process::ExitCode;

use anyhow::Context as _;
use hookcore::PolicyInfo;
use hookcore::agents::Agent;
use hookcore::config::{Limits, OnFailure};
use serde_json::json;

use crate::context::Context;
use crate::survey::{Listed, Survey};
use crate::terminal::{line, print_json, say, text, whoever_reads};
use crate::wiring::{self, listing::Listing};

#[derive(Debug, clap::Args)]
#[command(after_help = "The exit code is 1 if a config or a policy can't be used.")]
pub struct Args {
    /// Show the hooks of this agent only
    #[arg(long, value_name = "NAME", value_parser = wiring::agent_parser())]
    agent: Option<Agent>,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let here = std::env::current_dir().context("cannot find the current folder")?;
    let host = context.host_builder().build_lazy();
    let (policies, errors, notice) = (host.policies(&here), host.config_errors(&here), host.trust_notice(&here));
    let places = wiring::places(context)?;
    let (agents, hooks) = (Listing::of(args.agent, &places), Listed::all(&Survey::all(args.agent, &places)));

    let print = || -> anyhow::Result<()> {
        if context.json {
            print_json(
                &json!({"agents": agents, "policies": policies, "hooks": hooks, "errors": errors, "untrusted": notice}),
            )?;
        } else {
            agents.print()?;
            say!("\nPolicies")?;
            policies.iter().try_for_each(print_policy)?;
            Listed::print_all(&hooks)?;
            notice.iter().try_for_each(|notice| say!("\n{}", text(notice)))?;
            errors.iter().try_for_each(|error| say!("\nError: {}", text(&error.to_string())))?;
        }
        Ok(())
    };
    whoever_reads(print())?;
    let sound = errors.is_empty() && policies.iter().all(|policy| policy.failure.is_none());
    Ok(if sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print_policy(policy: &PolicyInfo) -> io::Result<()> {
    let untrusted = if policy.untrusted { ", untrusted: it can only ask or deny" } else { "" };
    say!("  {}  ({}, {}{untrusted})", line(&policy.name), policy.mode, policy.scope)?;
    let events = policy.on.iter().map(|on| match &on.matcher {
        Some(matcher) => format!("{}({matcher})", on.event),
        None => on.event.clone(),
    });
    let files = policy.config_files.iter().map(|path| path.display().to_string());
    let rows = [
        ("on", Some(events.collect::<Vec<_>>().join(", "))),
        ("config", Some(files.collect::<Vec<_>>().join(", "))),
        ("component", policy.component.as_ref().map(|path| path.display().to_string())),
        ("handler", policy.handler.clone()),
        ("grants", (!policy.grants.is_empty()).then(|| json!(policy.grants).to_string())),
        ("limits", (policy.limits != Limits::default()).then(|| json!(policy.limits).to_string())),
        ("on-failure", (policy.on_failure == OnFailure::Warn).then(|| "warn".to_owned())),
        ("error", policy.failure.as_ref().map(ToString::to_string)),
    ];
    let mut filled =
        rows.into_iter().filter_map(|(label, value)| Some((label, value.filter(|value| !value.is_empty())?)));
    filled.try_for_each(|(label, value)| say!("    {label:10}  {}", line(&value)))
}
