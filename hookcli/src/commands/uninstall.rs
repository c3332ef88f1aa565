//! `hookcli uninstall`

use std::process::ExitCode;

use hookcore::agents::Agent;
use hookcore::agents::edits::{self, Original};

use crate::context::Context;
pub use crate::wiring::Args;
use crate::wiring::document::Document;
use crate::wiring::forms::{self, Form};
use crate::wiring::report::{Change, FileReport, Report};
use crate::wiring::{self, Target, file, sandbox, shell_prefix, stray_bytes};

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let places = wiring::places(context)?;
    let targets = args.targets(&places, Agent::ALL)?;
    let uninstall =
        |target| uninstall(target, args.dry_run, context).unwrap_or_else(|error| FileReport::failed(target, &error));
    let mut files: Vec<_> = targets.iter().map(uninstall).collect();

    let mut notes = Vec::new();
    if args.agents.is_empty() {
        files.retain(|file| file.change != Change::Absent);
        if files.is_empty() {
            notes.push(format!("No agent's {} settings hold hooks of hookcli's.", args.scope));
        }
    }
    let agents = if args.agents.is_empty() { Agent::ALL } else { &args.agents };
    for (Target { agent, scope, file }, _) in wiring::installed(agents, &places) {
        if scope != args.scope && targets.iter().all(|target| target.file != file) {
            let (title, file) = (agent.title(), file.display());
            notes.push(format!("{title} still has hooks in {file}: hookcli uninstall --agent {agent} --scope {scope}"));
        }
    }
    Report { dry_run: args.dry_run, files, notes }.finish(context)
}

fn uninstall(target: &Target, dry_run: bool, context: &Context) -> anyhow::Result<FileReport> {
    let path = &target.file;
    let Some(old) = file::read_settings(path)? else { return Ok(FileReport::new(target, Change::Absent)) };
    let mut form = match Form::parse(target.agent, path, &old) {
        Err(_) if !old.contains("hookcli") => return Ok(FileReport::new(target, Change::Absent)),
        parsed => parsed?,
    };
    let was_installed = target.agent.registration(&forms::parse(target.agent, path, &old)?).is_installed();
    let before = form.text();
    form.uninstall();
    let no_json = Document::parse("")?;
    let document = form.json().unwrap_or(&no_json);
    shell_prefix::unwrap(document)?;
    let mut report = FileReport::new(target, Change::Removed);
    let note = |error| report.notes.push(format!("What --sandbox added is still there: {error:#}."));
    let sandbox = sandbox::set(false, document, target, context).map_err(note).ok();
    let other = sandbox.as_ref().and_then(|sandbox| sandbox.other.as_ref());
    if !was_installed && form.text() == before && other.is_none() {
        return Ok(FileReport::new(target, Change::Absent));
    }
    // Once somebody else has edited the file, what it was before is no longer what it should become.
    let restored = edits::original(&context.dirs.data, path).unwrap_or_else(|| match form {
        Form::Script { .. } => Original::Absent(Vec::new()),
        form => Original::Text(form.text()),
    });
    let new = match &restored {
        Original::Text(text) => Some(text.as_str()),
        Original::Absent(_) => None,
    };
    if dry_run {
        return Ok(report.with_diff(&old, new.unwrap_or_default(), other));
    }

    file::check_writable(path)?;
    sandbox.iter().try_for_each(sandbox::Change::write)?;
    // A full disk or a read-only data folder must not keep anybody from getting rid of the hooks.
    if let Err(error) = wiring::record(context, path, new, None) {
        report.notes.push(format!("Restart {} for this to take effect: {error:#}.", target.agent.title()));
    }
    match &restored {
        Original::Text(text) => file::shorten(path, &stray_bytes::encode(text))?,
        Original::Absent(folders) => file::remove(path, folders)?,
    }
    sandbox.iter().for_each(sandbox::Change::finish);
    Ok(report)
}
