//! The `process` interface.

use std::path::{Component, Path, PathBuf};

use wasmtime::Result;
use wasmtime::component::Resource;

use super::environment::{self, real};
use super::error::{Answer, Attempt, Kind};
use super::folders::{self, Mode};
use super::wit::process::{self, Job, Output};
use super::{Drafted, ITEM_BYTES, State, Use, lock};
use crate::services;

#[derive(Default)]
pub(super) struct Draft {
    argv: Vec<String>,
    cwd: Option<String>,
    stdin: String,
    lock: Option<String>,
    timeout_ms: Option<u64>,
}

impl Drafted for Job {
    type Draft = Draft;
}

impl process::Host for State {}

impl process::HostJob for State {
    fn new(&mut self, argv: Vec<String>) -> Result<Resource<Job>> {
        let bytes = argv.iter().map(|word| word.len() + ITEM_BYTES).sum();
        self.new_draft(Draft { argv, ..Draft::default() }, bytes)
    }

    fn cwd(&mut self, job: Resource<Job>, path: String) -> Result<()> {
        self.draft_mut(&job, path.len()).map(|job| job.cwd = Some(path))
    }

    fn stdin(&mut self, job: Resource<Job>, text: String) -> Result<()> {
        self.draft_mut(&job, text.len()).map(|job| job.stdin = text)
    }

    fn lock(&mut self, job: Resource<Job>, name: String) -> Result<()> {
        self.draft_mut(&job, name.len()).map(|job| job.lock = Some(name))
    }

    fn timeout_ms(&mut self, job: Resource<Job>, ms: u64) -> Result<()> {
        self.draft_mut(&job, 0).map(|job| job.timeout_ms = Some(ms))
    }

    fn run(&mut self, job: Resource<Job>) -> Answer<Output> {
        let job = self.draft(&job)?;
        self.answer(|call| run(call, job))
    }

    fn drop(&mut self, job: Resource<Job>) -> Result<()> {
        self.drop_draft(&job)
    }
}

fn run(call: &Use, job: &Draft) -> Attempt<Output> {
    let (program, args) = job.argv.split_first().ok_or_else(|| Kind::Other.because("the command is empty"))?;
    let covers = |grant: &Vec<String>| {
        grant.split_first().is_some_and(|(granted, leading)| args.starts_with(leading) && names(call, granted, program))
    };
    let wanted: Vec<_> = job.argv.iter().take(2).cloned().collect();
    let action = format!("run `{}`", wanted.join(" "));
    call.permissions.require(&action, "process", |grants| &grants.process, covers, wanted)?;
    let cwd = folder(call, job.cwd.as_deref().unwrap_or("."))?;
    if let Some(stand_ins) = call.stand_ins {
        return stand_ins.run(&job.argv);
    }
    call.side_effect(|| format!("run `{}`", job.argv.join(" ")))?;

    let _turn = job.lock.as_deref().map(|name| lock::take(call, name)).transpose()?;
    // Systems differ on which folder a relative program starts from.
    let is_bare = Path::new(program).components().count() == 1;
    let program = if is_bare { program.into() } else { cwd.join(program) };
    let argv = std::iter::once(program.as_path()).chain(args.iter().map(Path::new));
    let mut bare = services::process::Job::new(argv).cwd(&cwd).stdin(job.stdin.as_str()).env_clear().kill_leftovers();
    let workspace = call.subject.workspace();
    if program.starts_with(workspace.repository()) && !program.starts_with(workspace.project()) {
        // The main checkout's virtual environment would import its own copy of the code, and not the worktree's.
        bare = bare.env("PYTHONPATH", std::env::join_paths([cwd.join("src"), cwd]).unwrap_or_default());
    }
    let ready = environment::variables(call).into_iter().fold(bare, |job, (name, value)| job.env(name, value));
    let output = ready.run(call.deadline_within(job.timeout_ms))?;
    Ok(Output { status: output.status, stdout: output.stdout, stderr: output.stderr, truncated: output.truncated })
}

/// Whether a grant's first word names this program: the same text, or a path pattern that matches it.
fn names(call: &Use, granted: &str, program: &str) -> bool {
    let path = Path::new(program);
    if granted == program {
        return true;
    }
    if !path.is_absolute() || path.components().any(|part| part == Component::ParentDir) {
        return false;
    }
    let (anchor, rest) = folders::split_anchor(call, granted);
    let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    let below = anchor.map_or(Some(path), |anchor| path.strip_prefix(anchor).ok());
    // Without an anchor, `**/git` would name any file that the policy could get written.
    (anchor.is_some() || Path::new(rest).is_absolute())
        && below.zip(glob::Pattern::new(rest).ok()).is_some_and(|(below, rest)| rest.matches_path_with(below, options))
}

/// A program reads its folder, so that must be in the project or in a granted one.
fn folder(call: &Use, path: &str) -> Attempt<PathBuf> {
    let workspace = call.subject.workspace();
    let folder = real(&folders::absolute(call, path));
    if !folder.starts_with(real(workspace.project())) && folder != real(workspace.cwd()) {
        folders::locate(call, &folder.to_string_lossy(), Mode::Read)?;
    }
    Ok(folder)
}
