//! `hookcli init`

use std::process::ExitCode;

use anyhow::{Context as _, bail};
use hookcore::agents::edits::{self, Original};
use hookcore::agents::{Agent, Launcher, SettingsScope};
use serde_json::Value;

use crate::context::Context;
use crate::wiring::document::Document;
use crate::wiring::forms::{self, Form};
use crate::wiring::program::Program;
use crate::wiring::report::{Change, FileReport, Report};
use crate::wiring::{self, Target, file, launcher, sandbox, shell_prefix};

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    wiring: wiring::Args,
    #[command(flatten)]
    prefix: shell_prefix::Args,
    /// Also turn on the agent's own OS sandbox, derived from the config (Claude Code, Codex, Gemini CLI)
    #[arg(long, overrides_with = "no_sandbox")]
    sandbox: bool,
    /// Take back what --sandbox added
    #[arg(long)]
    no_sandbox: bool,
}

pub fn run(flags: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let args = &flags.wiring;
    let places = wiring::places(context)?;
    let mut notes = Vec::new();
    let mut found: Vec<_> = Agent::ALL.iter().copied().filter(|agent| wiring::is_present(*agent, &places)).collect();
    if found.is_empty() && args.agents.is_empty() {
        found.push(Agent::default());
        notes.push(format!(
            "No agent was found, so {} was assumed. Name another with --agent.",
            Agent::default().title()
        ));
    }
    let targets = args.targets(&places, &found)?;
    if targets.is_empty() {
        bail!("none of the agents that were found has {} settings; use --scope user or project", args.scope);
    }
    let program = Program::find(&context.dirs)?;
    let (launcher, caution) = launcher::for_scope(args.scope, &program, &context.dirs)?;
    if !args.dry_run {
        // Compiles the policies now, rather than while the first tool call waits.
        context.host_builder().build().context("nothing was changed, since every tool call would be blocked")?;
        if args.scope != SettingsScope::Project {
            program.place()?;
        }
    }

    let install =
        |target| install(target, &launcher, &flags, context).unwrap_or_else(|error| FileReport::failed(target, &error));
    let files: Vec<_> = targets.iter().map(install).collect();
    if files.iter().all(|file| file.change == Change::Failed) {
        notes.clear();
    } else {
        notes.extend(caution);
        let could_be_on = |target: &Target| {
            sandbox::is_supported(target.agent) && matches!(sandbox::drift(target, context), Ok(None))
        };
        if !flags.sandbox && !flags.no_sandbox && targets.iter().any(could_be_on) {
            notes.push("To box in what no hook can read, such as a Python script: hookcli init --sandbox".into());
        }
        notes.push("To have a project's formatters, linters and tests run too: hookcli setup".into());
        if args.scope == SettingsScope::Local {
            notes.push("These settings hold paths of this machine: keep them out of version control.".into());
        }
    }
    Report { dry_run: args.dry_run, files, notes }.finish(context)
}

fn install(target: &Target, launcher: &Launcher, flags: &Args, context: &Context) -> anyhow::Result<FileReport> {
    let Target { agent, scope, file: path } = target;
    let old = file::read_settings(path)?;
    let old_text = old.as_deref().unwrap_or_default();
    let mut form = Form::parse_for(*agent, path, old_text)?;
    let before = agent.registration(&forms::parse(*agent, path, old_text)?);
    let ours = agent.settings(*scope, launcher);
    let carried = form.json().map(|document| carry_over(target, document, &ours)).transpose()?.flatten();
    form.install(&ours)?;
    let no_json = Document::parse("")?;
    let document = form.json().unwrap_or(&no_json);
    let script = flags.prefix.apply(document, target, launcher, context)?;
    // Among the agents that were found, one without a sandbox still gets its hooks.
    let is_skipped = !sandbox::is_supported(*agent) && flags.wiring.agents.is_empty();
    let is_asked = flags.no_sandbox || flags.sandbox && !is_skipped;
    let sandbox = is_asked.then(|| sandbox::set(flags.sandbox, document, target, context)).transpose()?;
    let other = sandbox.as_ref().and_then(|sandbox| sandbox.other.as_ref());
    let new = form.text();

    let change = match before.is_installed() {
        false => Change::Added,
        true if new == old_text && other.is_none() => Change::Unchanged,
        true => Change::Updated,
    };
    let mut report = FileReport::new(target, change);
    if before.disabled {
        report.notes.push("This file also turns hooks off. Nothing is guarded until you change that.".into());
    }
    report.notes.extend(carried);
    report.notes.extend(agent.next_steps().iter().map(|step| (*step).to_owned()));
    if script.is_some() && shell_prefix::named_in(path).is_none() {
        report.notes.push(shell_prefix::Script::NOTE.into());
    }
    report.notes.extend(sandbox.iter().flat_map(|sandbox| sandbox.notes.clone()));
    if flags.sandbox && is_skipped {
        report.notes.push(format!("It has no sandbox now: --sandbox knows only {}.", sandbox::supported_titles()));
    }
    if flags.wiring.dry_run {
        return Ok(if change == Change::Unchanged { report } else { report.with_diff(old_text, &new, other) });
    }

    if new != old_text {
        file::check_writable(path)?;
    }
    script.iter().try_for_each(shell_prefix::Script::write)?;
    sandbox.iter().try_for_each(sandbox::Change::write)?;
    if new != old_text {
        write(target, old, &new, before.is_installed(), context)?;
    }
    sandbox.iter().for_each(sandbox::Change::finish);
    Ok(report)
}

/// Copies the hooks that ours would silence from the file beside this one, and says so.
fn carry_over(target: &Target, document: &Document, ours: &Value) -> anyhow::Result<Option<String>> {
    let Some(beside) = target.agent.quirks().replaces_events_of.map(|name| target.file.with_file_name(name)) else {
        return Ok(None);
    };
    let theirs = forms::read(target.agent, &beside).with_context(|| format!("cannot read {}", beside.display()))?;
    let (here, mut events) = (document.value()?, Vec::new());
    for (event, hooks) in theirs.iter().filter_map(|theirs| theirs.get("hooks")?.as_object()).flatten() {
        if ours.get("hooks").is_some_and(|ours| ours.get(event).is_some()) && here.get(event).is_none() {
            document.set_at(std::iter::empty(), event, hooks)?;
            events.push(event.as_str());
        }
    }
    let (events, beside) = (events.join(", "), beside.display());
    Ok((!events.is_empty()).then(|| {
        format!("Your hooks on {events} were copied from {beside}, as this file replaces it there. Edit them here.")
    }))
}

fn write(
    target: &Target,
    old: Option<String>,
    new: &str,
    was_installed: bool,
    context: &Context,
) -> anyhow::Result<()> {
    let path = &target.file;
    let original = match old {
        _ if was_installed => edits::original(&context.dirs.data, path),
        Some(text) => Some(Original::Text(text)),
        None => Some(Original::Absent(file::missing_folders(path))),
    };
    wiring::record(context, path, Some(new), original)?;
    file::write(path, wiring::stray_bytes::encode(new))
}
