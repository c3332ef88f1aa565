//! `hookcli allow`: the narrowest lasting exception for a call that was stopped.

use std::process::ExitCode;

use anyhow::{Context as _, anyhow, bail, ensure};
use hookcore::config::{self, Allowance};
use hookcore::{Event, Options, Outcome, Verdict};
use serde_json::{Value, json};

use super::log;
use crate::config_file::{ConfigFile, Scope};
use crate::context::Context;
use crate::person;
use crate::terminal::{confirm, line, print_json, say, text};

/// A policy names one rule at a time, so lifting that may bring up the next.
const MAX_ROUNDS: usize = 8;

#[derive(Debug, clap::Args)]
#[command(after_help = "It lifts hookcli's objection. The agent's own permission prompt still applies.")]
pub struct Args {
    /// A command in quotes, the id of a stop in `hookcli log`, or `last` for the latest stop
    #[arg(required_unless_present_any = ["list", "remove"], conflicts_with_all = ["list", "remove"])]
    call: Option<String>,
    /// In every project, and not only this one
    #[arg(long, requires = "call")]
    everywhere: bool,
    /// Show the exceptions
    #[arg(long, conflicts_with = "remove")]
    list: bool,
    /// Remove the one with this number in the list, or this command
    #[arg(long, value_name = "NUMBER")]
    remove: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let config = ConfigFile::open(Scope::User, context)?;
    let all: Vec<Allowance> = serde_json::from_value(config.get("/allow").unwrap_or(json!([])))
        .with_context(|| format!("[[allow]] in {} can't be read", config.path.display()))?;
    match (&args.call, &args.remove) {
        (Some(call), _) => return add(call, args.everywhere, config, context),
        (_, Some(which)) => remove(which, &all, config, context)?,
        _ if context.json => print_json(&all)?,
        _ if all.is_empty() => say!("There are no exceptions.")?,
        _ => all.iter().zip(1..).try_for_each(|(allowance, number)| say!("{number:>3}  {}", described(allowance)))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn described(allowance: &Allowance) -> String {
    let Allowance { command, tool, path, input, rules, project, .. } = allowance;
    let target = path.as_ref().map_or_else(|| json!(input).to_string(), |path| path.display().to_string());
    let call = command.clone().unwrap_or_else(|| format!("{} {target}", tool.as_deref().unwrap_or_default()));
    let place = project.as_ref().map_or("everywhere".into(), |project| format!("in {}", project.display()));
    line(&format!("{call}  [{}] {place}", rules.join(", ")))
}

fn add(call: &str, everywhere: bool, mut config: ConfigFile, context: &Context) -> anyhow::Result<ExitCode> {
    let event = event_of(call, context)?;
    let Some(allowance) = narrowest(&event, everywhere, context)? else {
        match context.json {
            true => print_json(&json!({"added": null}))?,
            false => say!("Nothing objects to that, so it needs no exception.")?,
        }
        return Ok(ExitCode::SUCCESS);
    };
    let table = table_of(&allowance)?;
    config.append(&table).with_context(|| format!("cannot add to {}", config.path.display()))?;
    config.check()?;
    if !context.json {
        say!("{}", text(&format!("In {}:\n\n{table}", config.path.display())))?;
    }
    if !confirm("Add this exception?", context.yes)? {
        say!("Nothing was changed.")?;
        return Ok(ExitCode::FAILURE);
    }
    save(&allowance, true, &config, context)?;
    match context.json {
        true => print_json(&json!({"added": allowance, "config": config.path}))?,
        false => say!("Added. To see or remove it: hookcli allow --list")?,
    }
    Ok(ExitCode::SUCCESS)
}

fn event_of(call: &str, context: &Context) -> anyhow::Result<Event> {
    let is_stop = |record: &hookcore::store::audit::Record| record.verdict >= Some(Verdict::Ask);
    let logged = log::latest(context, |it| {
        log::is_call(it) && if call == "last" { is_stop(it) } else { log::has_id(it, call) }
    })?;
    let (tool, input, cwd) = match logged.map(log::LoggedCall::of).transpose()? {
        Some(log::LoggedCall { record, tool, input }) => (tool, input, record.cwd),
        None if call == "last" => bail!("the log has no call that was stopped"),
        None if call.len() >= 8 && call.chars().all(|c| c.is_ascii_hexdigit() || c == '-') => {
            bail!("the log has no tool call `{call}`; `hookcli log --objections` shows each one's id")
        }
        None => ("Bash".into(), json!({"command": call}), None),
    };
    let cwd = cwd.map_or_else(
        || std::env::current_dir().map(|here| Value::from(here.to_string_lossy())),
        |cwd| Ok(cwd.into()),
    )?;
    Ok(Event::from_value(
        json!({"hook_event_name": "PreToolUse", "session_id": "allow", "cwd": cwd, "tool_name": tool, "tool_input": input}),
    )?)
}

/// Tried out before it is shown. None if nothing objects.
fn narrowest(event: &Event, everywhere: bool, context: &Context) -> anyhow::Result<Option<Allowance>> {
    let mut found: Option<Allowance> = None;
    for _ in 0..MAX_ROUNDS {
        let tables = found.as_ref().map(table_of).transpose()?.unwrap_or_default();
        let host = context.host_builder().config_text(config::Scope::User, "the exception", tables).build_lazy();
        let outcome: Outcome = host.evaluate_with(event, &Options::dry_run());
        if outcome.verdict() < Verdict::Ask {
            return Ok(found);
        }
        let mut wider = host.allowance_for(event, &outcome).map_err(|why| anyhow!(why))?;
        let earlier = found.iter().flat_map(|found| found.rules.clone()).collect::<Vec<_>>();
        wider.rules.retain(|rule| !earlier.contains(rule));
        ensure!(
            !wider.rules.is_empty(),
            "no exception can lift this: {}",
            outcome.decision().reason.as_deref().unwrap_or_default()
        );
        wider.rules.splice(..0, earlier);
        wider.project = wider.project.filter(|_| !everywhere);
        found = Some(wider);
    }
    bail!("more than {MAX_ROUNDS} rules object to it; allow its commands one at a time")
}

fn table_of(allowance: &Allowance) -> anyhow::Result<String> {
    Ok(toml::to_string(&json!({"allow": [allowance]}))?)
}

fn remove(which: &str, all: &[Allowance], mut config: ConfigFile, context: &Context) -> anyhow::Result<()> {
    let is_it = |(at, it): &(usize, &Allowance)| which.parse() == Ok(at + 1) || it.command.as_deref() == Some(which);
    let found: Vec<_> = all.iter().enumerate().filter(is_it).collect();
    let [(index, allowance)] = found[..] else {
        bail!("{} exceptions go by `{which}`; give a number from `hookcli allow --list`", found.len())
    };
    config.remove_from_list("allow", index);
    save(allowance, false, &config, context)?;
    if context.json {
        print_json(&json!({"removed": allowance}))
    } else {
        Ok(say!("Removed: {}", described(allowance))?)
    }
}

fn save(allowance: &Allowance, made: bool, config: &ConfigFile, context: &Context) -> anyhow::Result<()> {
    let write = || config.save(true).map_err(|error| format!("{error:#}"));
    person::warn(person::oversight(context)?.change_allowance(allowance, made, &person::name(), write)?);
    Ok(())
}
