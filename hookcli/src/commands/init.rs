//! `hookcli init`

use std::process::ExitCode;

use anyhow::{Context as _, bail};
use hookcore::agents::edits::{self, Original};
use hookcore::agents::{Agent, Launcher, Places, SettingsScope};

use crate::context::Context;
pub use crate::wiring::Args;
use crate::wiring::document::Document;
use crate::wiring::report::{Change, FileReport, Report};
use crate::wiring::{self, Target, file, launcher};

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let places = wiring::places(context)?;
    let mut notes = Vec::new();
    let mut found: Vec<_> = Agent::ALL.iter().copied().filter(|agent| is_installed(*agent, &places)).collect();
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
    let (launcher, caution) = launcher::for_scope(args.scope, &context.dirs)?;
    if !args.dry_run {
        // Compiles the policies now, rather than while the first tool call waits.
        context.host_builder().build().context("nothing was changed, since every tool call would be blocked")?;
    }

    let install = |target| {
        install(target, &launcher, args.dry_run, context).unwrap_or_else(|error| FileReport::failed(target, &error))
    };
    let files: Vec<_> = targets.iter().map(install).collect();
    if files.iter().all(|file| file.change == Change::Failed) {
        notes.clear();
    } else {
        notes.extend(caution);
        if args.scope == SettingsScope::Local {
            notes.push("These settings hold paths of this machine: keep them out of version control.".into());
        }
    }
    Report { dry_run: args.dry_run, files, notes }.finish(context)
}

fn is_installed(agent: Agent, places: &Places) -> bool {
    agent.folder(places).is_some_and(|folder| folder.is_dir())
        || agent.programs().iter().any(|program| which::which(program).is_ok())
}

fn install(target: &Target, launcher: &Launcher, dry_run: bool, context: &Context) -> anyhow::Result<FileReport> {
    let Target { agent, scope, file: path } = target;
    let old = file::read_settings(path)?;
    let old_text = old.as_deref().unwrap_or_default();
    let document = Document::parse_for(*agent, old_text)?;
    let before = agent.registration(&document.value()?);
    document.install(&agent.settings(*scope, launcher))?;
    let new = document.text();

    let change = match before.is_installed() {
        false => Change::Added,
        true if new == old_text => Change::Unchanged,
        true => Change::Updated,
    };
    let mut report = FileReport::new(target, change);
    if before.disabled {
        report.notes.push("This file also turns hooks off. Nothing is guarded until you change that.".into());
    }
    report.notes.extend(agent.next_steps().iter().map(|step| (*step).to_owned()));
    if change == Change::Unchanged {
        return Ok(report);
    }
    if dry_run {
        return Ok(report.with_diff(old_text, &new));
    }

    file::check_writable(path)?;
    let original = match old {
        _ if before.is_installed() => edits::original(&context.dirs.data, path),
        Some(text) => Some(Original::Text(text)),
        None => Some(Original::Absent(file::missing_folders(path))),
    };
    wiring::record(context, path, Some(&new), original)?;
    file::write(path, wiring::stray_bytes::encode(&new))?;
    Ok(report)
}
