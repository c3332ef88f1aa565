//! `hookcli dispatch`: one event through the hooks of Claude Code's settings.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, bail};
use hookcore::agents::{self, Agent};
use hookcore::effects::Workspace;
use hookcore::engine::{Dispatch, Engine, McpServers, Plugin, Run, Settings, SettingsFile, Source};
use hookcore::services::model::{ModelConfig, Provider};
use hookcore::services::shutdown;
use hookcore::{Event, Host, Reply};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::context::Context;
use crate::input::read_event;
use crate::survey::Listed;
use crate::terminal::{line, print_json, say};
use crate::wiring;

const DEFAULT_MODEL: &str = "claude-haiku-4-5";
/// Holds a digest of the event for its hooks, so that a `dispatch` among them doesn't start them all again.
const UNDER_WAY: &str = "HOOKCLI_DISPATCHING";

#[derive(Debug, clap::Args)]
#[command(after_help = "The answer is a single hook's: JSON on standard output, and exit code 2 for a block.\n\
                        Like `claude -p`, this runs the project's hooks without asking.")]
pub struct Args {
    /// Read the event from a file rather than from standard input
    #[arg(long, value_name = "FILE")]
    event: Option<PathBuf>,
    /// Where the session began [default: $CLAUDE_PROJECT_DIR, else the event's project]
    #[arg(long, value_name = "DIR")]
    project_dir: Option<PathBuf>,
    /// More settings; may be repeated
    #[arg(long, value_name = "FILE_OR_JSON")]
    settings: Vec<String>,
    /// Load a plugin from its folder; may be repeated
    #[arg(long, value_name = "DIR")]
    plugin_dir: Vec<PathBuf>,
    /// More MCP servers, in the format of .mcp.json; may be repeated
    #[arg(long, value_name = "FILE")]
    mcp_config: Vec<PathBuf>,
    /// Holds managed-settings.json
    #[arg(long, value_name = "DIR", default_value = Settings::MANAGED_DIR)]
    managed_settings_dir: PathBuf,
    /// Leave out the project's settings and MCP servers
    #[arg(long)]
    no_project: bool,
    /// List the hooks that match, and run none
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let mut name = None;
    dispatch(&args, context, &mut name).or_else(|error| {
        // Exit code 1 would let the action through.
        let message = format!("hookcli could not run the hooks: {}", line(&format!("{error:#}")));
        let mut reply = Agent::CLAUDE.refuse(name.as_deref(), &message);
        reply.stderr = format!("{message}\n");
        Ok(answer(&reply))
    })
}

fn dispatch(args: &Args, context: &Context, name: &mut Option<String>) -> anyhow::Result<ExitCode> {
    let input = match &args.event {
        Some(path) => read_event(std::fs::File::open(path).with_context(|| format!("cannot open {}", path.display()))?),
        None if io::stdin().is_terminal() => bail!("it expects an event on standard input, or --event FILE"),
        None => read_event(io::stdin().lock()),
    }?;
    *name = Agent::CLAUDE.identify(&input).1;
    let mut event = Event::from_slice(&input).context("the event can't be read")?;
    agents::read_hints(&mut event, |name| std::env::var(name).ok());
    let digest = hex::encode(Sha256::digest(event.json().to_string()));
    if std::env::var(UNDER_WAY).is_ok_and(|outer| outer == digest) {
        return Ok(ExitCode::SUCCESS);
    }

    let project = project(args, &event, context)?;
    let settings = settings(args, &project, context)?;
    let mut warnings = settings_warnings(&settings);
    let host = context.host_builder().build_lazy();
    let mut servers = servers(args, &project, context, &mut warnings)?;
    servers.set_proxy(host.proxy(&project).as_deref());
    let engine = Engine::builder(&project)
        .home_dir(&context.dirs.home)
        .env(UNDER_WAY, digest)
        .model(model(&settings, &project, &host))
        .mcp(servers)
        .settings(settings)
        .detach_async()
        .build()?;
    if args.dry_run {
        let hooks: Vec<_> = engine.matching(&event).iter().map(Listed::of_entry).collect();
        if context.json {
            print_json(&json!({"hooks": hooks, "warnings": warnings}))?;
        } else {
            hooks.iter().try_for_each(|hook| say!("{}  {}", line(&hook.source), line(&hook.summary())))?;
            warn(&warnings);
        }
        return Ok(ExitCode::SUCCESS);
    }

    let outcome = engine.dispatch(&event);
    if shutdown::is_ending() {
        // The hooks that we ended count as failed, which blocks nothing.
        bail!("it was told to stop");
    }
    let mut reply = outcome.reply();
    if context.json {
        reply.stdout = format!("{:#}\n", report(&outcome, &reply, &warnings));
        reply.stderr.clear();
    } else if reply.exit_code == 0 {
        // After a block, standard error is the reason and nothing else.
        warnings.extend(outcome.failures().map(|(hook, error)| format!("`{hook}` failed: {error}")));
        warn(&warnings);
    }
    Ok(answer(&reply))
}

fn project(args: &Args, event: &Event, context: &Context) -> anyhow::Result<PathBuf> {
    if let Some(named) = args.project_dir.as_ref().or(event.origin().session_dir.as_ref()) {
        return folder(named);
    }
    let cwd = folder(Path::new(event.cwd())).or_else(|_| std::env::current_dir())?;
    if cwd.join(".claude").is_dir() {
        return Ok(cwd);
    }
    Ok(Workspace::discover(&cwd, None, &context.dirs.home).project().to_owned())
}

fn folder(path: &Path) -> anyhow::Result<PathBuf> {
    if !path.is_dir() {
        bail!("{} is not a folder", path.display());
    }
    Ok(std::path::absolute(path)?)
}

fn settings(args: &Args, project: &Path, context: &Context) -> anyhow::Result<Settings> {
    let user_dir = Agent::CLAUDE.folder(&wiring::places(context)?).unwrap_or_default();
    let mut settings = Settings::discover(&args.managed_settings_dir, &user_dir, (!args.no_project).then_some(project));
    for given in &args.settings {
        let file = if given.trim_start().starts_with('{') {
            SettingsFile::parse(Source::Flag, "--settings", given)
        } else {
            SettingsFile::read(Source::Flag, given).with_context(|| format!("there is no file {given}"))?
        };
        if let Some(problem) = file.problems.iter().find(|problem| problem.drops_file) {
            bail!("{} is invalid: {problem}", file.path.display());
        }
        settings.add(file);
    }
    for root in &args.plugin_dir {
        settings.add_plugin(&Plugin::in_folder(&folder(root)?, &user_dir));
    }
    Ok(settings)
}

fn settings_warnings(settings: &Settings) -> Vec<String> {
    let each = settings.files().iter().flat_map(|file| file.problems.iter().map(move |problem| (file, problem)));
    each.map(|(file, problem)| {
        let lost = if problem.drops_file { "none of its hooks run" } else { "that entry is skipped" };
        format!("{}: {problem}; {lost}", file.path.display())
    })
    .collect()
}

/// The config's `[model]`, or else the endpoint that Claude Code would ask.
fn model(settings: &Settings, project: &Path, host: &Host) -> ModelConfig {
    host.model_config(project).unwrap_or_else(|| {
        let set = settings.env();
        let variable =
            |name: &str| set.get(name).cloned().or_else(|| std::env::var(name).ok()).filter(|v| !v.is_empty());
        let name = variable("ANTHROPIC_DEFAULT_HAIKU_MODEL").or_else(|| variable("ANTHROPIC_SMALL_FAST_MODEL"));
        let mut model = ModelConfig::new(Provider::Anthropic, name.as_deref().unwrap_or(DEFAULT_MODEL));
        (model.url, model.proxy) = (variable("ANTHROPIC_BASE_URL"), host.proxy(project));
        match (variable("ANTHROPIC_AUTH_TOKEN"), variable("ANTHROPIC_API_KEY")) {
            (Some(token), _) => model.with_bearer_token(token),
            (None, Some(key)) => model.with_key(key),
            (None, None) => model,
        }
    })
}

fn servers(args: &Args, project: &Path, context: &Context, warnings: &mut Vec<String>) -> anyhow::Result<McpServers> {
    let mut servers = McpServers::new(project);
    let moved = std::env::var_os("CLAUDE_CONFIG_DIR").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let users = moved.as_ref().unwrap_or(&context.dirs.home).join(".claude.json");
    let usual = [Some(users.clone()), (!args.no_project).then(|| project.join(".mcp.json"))];
    for path in usual.into_iter().flatten().filter(|path| path.exists()) {
        if let Err(error) = servers.add_file(&path) {
            warnings.push(format!("{}: {error}; its MCP servers are left out", path.display()));
        }
    }
    // A file that can't be read has had its warning.
    servers.add_local(&users).ok();
    for path in &args.mcp_config {
        servers.add_file(path).with_context(|| format!("cannot read {}", path.display()))?;
    }
    Ok(servers)
}

fn report(outcome: &Dispatch, reply: &Reply, warnings: &[String]) -> Value {
    let run = |run: &Run| {
        json!({
            "hook": run.entry.as_ref().map(Listed::of_entry),
            "decision": run.decision,
            "failure": run.failure.as_ref().map(ToString::to_string),
            "reply": run.reply,
            "background": run.background,
            "milliseconds": run.elapsed.as_millis(),
        })
    };
    let runs: Vec<_> = outcome.runs.iter().map(run).collect();
    json!({"decision": outcome.decision, "reply": reply, "runs": runs, "warnings": warnings})
}

fn warn(warnings: &[String]) {
    for warning in warnings {
        writeln!(io::stderr(), "hookcli: {}", line(warning)).ok();
    }
}

fn answer(reply: &Reply) -> ExitCode {
    let delivered = io::stdout().write_all(reply.stdout.as_bytes()).and_then(|()| io::stdout().flush());
    io::stderr().write_all(reply.stderr.as_bytes()).ok();
    // An `ask` that didn't arrive would read as no objection.
    if reply.exit_code == 0 && delivered.is_ok() { ExitCode::SUCCESS } else { ExitCode::from(2) }
}
