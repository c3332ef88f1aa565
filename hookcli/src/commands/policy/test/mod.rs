//! `hookcli policy test`: cases from a file, in the real sandbox, with stand-ins for everything outside it.

mod cases;
mod drafts;
mod from_log;
mod place;
mod watch;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, anyhow, ensure};
use hookcore::config::OnFailure;
use hookcore::{Failure, Host, Options, Policy, Report};
use indicatif::{BinaryBytes, HumanCount};
use serde_json::{Map, Value, json};

pub use self::cases::Cases;
use self::cases::{Case, Expected, HOME, outcome_name};
pub use self::drafts::prove_drafts;
use super::build::{self, Source, Testable};
use super::loading;
use crate::context::Context;
use crate::terminal::{line, print_json, say, text};

/// A draft compiles its sources on each call, which a component has behind it.
const DRAFT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Nothing in a case is run, and the policy touches nothing real. The exit code is 1 if a case fails."
)]
pub struct Args {
    /// A project's folder or a source file, which is built first; a .wasm file; or a built-in's name
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The file of cases [default: cases.toml in that folder, or beside that file]
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Run only the cases whose name holds this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Run them again whenever a file changes
    #[arg(long, short)]
    watch: bool,
    /// Always build first. Otherwise, edited Python or JavaScript runs as a draft in its last build
    #[arg(long)]
    build: bool,
    /// First add a case for the call with this id in `hookcli log` [default: the latest]
    #[arg(long, value_name = "ID", num_args = 0..=1, default_missing_value = "last")]
    from_log: Option<String>,
    /// What that case expects [default: what was answered then]
    #[arg(long, value_enum, requires = "from_log")]
    expect: Option<Expected>,
}

/// The cases of one file that are to be run.
struct Suite {
    path: PathBuf,
    file: Cases,
}

#[derive(serde::Serialize)]
struct Tried {
    name: String,
    passed: bool,
    outcome: &'static str,
    mismatches: Vec<String>,
    calls: Vec<String>,
    report: Option<Report>,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let beside = if args.path.is_dir() { args.path.join("cases.toml") } else { args.path.with_file_name("cases.toml") };
    let cases = args.cases.clone().unwrap_or(beside);
    if let Some(id) = &args.from_log {
        from_log::add_case(id, args.expect, &cases, context)?;
    }
    if args.watch {
        return watch::forever(&args.path, &cases, || run_once(&args, &cases, context));
    }
    run_once(&args, &cases, context)
}

fn run_once(args: &Args, cases: &Path, context: &Context) -> anyhow::Result<ExitCode> {
    let suite = Suite::read(cases, args.filter.as_deref().unwrap_or_default())?;
    let (policy, draft) = find(args, &suite, context)?;
    let all = suite.run(&policy, draft.as_ref(), context, |tried| if context.json { Ok(()) } else { print(tried) })?;

    let failed = all.iter().filter(|tried| !tried.passed).count();
    if context.json {
        print_json(&json!({"passed": all.len() - failed, "failed": failed, "draft": draft.is_some(), "cases": all}))?;
    } else {
        say!("\n{} passed, {failed} failed", all.len() - failed)?;
        if draft.is_some() {
            say!("This was a draft: your edits ran in the last build's interpreter, under looser limits.")?;
            say!("`hookcli policy build`, `add` and `push` build it and run these cases again.")?;
        }
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The policy, and the draft that it is to run in place of its own code.
fn find(args: &Args, suite: &Suite, context: &Context) -> anyhow::Result<(Policy, Option<Value>)> {
    let name = args.path.to_string_lossy();
    if !args.path.exists() && !name.contains(['.', '/', '\\']) {
        return Ok((Policy::builtin(name), None));
    }
    if args.path.extension().is_some_and(|extension| extension == "wasm") {
        return Ok((under_test(&args.path), None));
    }
    let source = Source::find(&args.path)?;
    let Testable { mut component, mut draft } = build::testable(&source, !args.build, context)?;
    if let Some(edited) = &draft
        && !drafts::can_run(under_test(&component), edited, suite, context)?
    {
        Testable { component, draft } = build::testable(&source, false, context)?;
    }
    drafts::note(&component, draft.is_some().then_some((&args.path, &suite.path)), context)?;
    Ok((under_test(&component), draft))
}

fn under_test(component: &Path) -> Policy {
    Policy::file(component).named("under-test")
}

impl Suite {
    fn read(path: &Path, filter: &str) -> anyhow::Result<Self> {
        let mut file = Cases::read(path).with_context(|| format!("cannot read the cases in {}", path.display()))?;
        file.cases.retain(|case| case.name().contains(filter));
        ensure!(!file.cases.is_empty(), "no case's name holds {filter:?}");
        let suite = Self { path: path.to_owned(), file };
        // Before a build, which may take long.
        suite
            .file
            .cases
            .iter()
            .try_for_each(|case| case.event(Path::new("/")).map(drop).with_context(|| suite.place_of(case)))?;
        Ok(suite)
    }

    fn place_of(&self, case: &Case) -> String {
        format!("{}: the case {:?}", self.path.display(), case.name())
    }

    fn settings_of<'a>(&'a self, case: &'a Case) -> &'a Map<String, Value> {
        case.settings.as_ref().unwrap_or(&self.file.settings)
    }

    fn run(
        &self,
        policy: &Policy,
        draft: Option<&Value>,
        context: &Context,
        show: impl Fn(&Tried) -> io::Result<()>,
    ) -> anyhow::Result<Vec<Tried>> {
        let mut all = Vec::new();
        for alike in self.file.cases.chunk_by(|one, next| self.settings_of(one) == self.settings_of(next)) {
            let Some(first) = alike.first() else { continue };
            let host = self.host(policy.clone(), draft, self.settings_of(first), context);
            let host = host.with_context(|| format!("cannot load it for the case {:?}", first.name()))?;
            for case in alike {
                let tried = self.try_case(case, &host).with_context(|| self.place_of(case))?;
                show(&tried)?;
                all.push(tried);
            }
        }
        Ok(all)
    }

    fn try_case(&self, case: &Case, host: &Host) -> anyhow::Result<Tried> {
        let place = place::Place::of(case, self.path.parent().unwrap_or(Path::new(".")))?;
        let mut options = Options::default();
        options.stand_ins = Some(case.stand_ins.clone().with_files(place::files(case)));
        let report = host.evaluate_with(&case.event(&place.folder)?, &options).reports().first().cloned();
        let mismatches = case.mismatches(report.as_ref());
        let (passed, outcome) = (mismatches.is_empty(), outcome_name(report.as_ref()));
        Ok(Tried { name: case.name(), passed, outcome, mismatches, calls: case.stand_ins.calls(), report })
    }

    /// A host with this policy alone, set up as `policy add` would.
    fn host(
        &self,
        policy: Policy,
        draft: Option<&Value>,
        settings: &Map<String, Value>,
        context: &Context,
    ) -> anyhow::Result<Host> {
        let policy = with_settings(policy, draft, settings);
        let manifest =
            loading::manifest(policy.clone(), context).map_err(|error| match error.downcast::<Failure>() {
                Ok(failure) => anyhow!("{}", failure.cause()),
                Err(error) => error,
            })?;
        let mut policy =
            policy.grants(self.file.grants.clone().unwrap_or(manifest.grants)).on_failure(OnFailure::Block);
        for limits in [manifest.limits, self.file.limits].into_iter().filter(|_| draft.is_none()) {
            policy = limits.fuel.into_iter().fold(policy, Policy::fuel);
            policy = limits.timeout.into_iter().fold(policy, Policy::timeout);
            policy = limits.memory.into_iter().fold(policy, Policy::memory);
        }
        Ok(Host::builder().cache_dir(&context.dirs.cache).home_dir(HOME).policy(policy).build()?)
    }
}

fn with_settings(policy: Policy, draft: Option<&Value>, settings: &Map<String, Value>) -> Policy {
    match draft {
        Some(draft) => policy.settings(json!([draft, settings])).fuel(u64::MAX).timeout(DRAFT_TIMEOUT),
        None => policy.settings(settings.clone().into()),
    }
}

fn print(tried: &Tried) -> io::Result<()> {
    say!("{}  {}: {}", if tried.passed { "ok  " } else { "FAIL" }, line(&tried.name), tried.outcome)?;
    let indented = |raw: &str| text(raw.trim_end()).replace('\n', "\n        ");
    tried.mismatches.iter().try_for_each(|mismatch| say!("      {}", indented(mismatch)))?;
    let Some(Report { fuel, memory, elapsed, limits, log, .. }) = &tried.report else { return Ok(()) };
    say!(
        "      fuel {} of {}, memory {} of {}, time {elapsed:.1?} of {:?}",
        HumanCount(*fuel),
        HumanCount(limits.fuel),
        BinaryBytes(*memory),
        BinaryBytes(limits.memory),
        limits.timeout
    )?;
    tried.calls.iter().try_for_each(|call| say!("      did: {}", line(call)))?;
    if log.trim().is_empty() { Ok(()) } else { say!("      printed:\n        {}", indented(log)) }
}
