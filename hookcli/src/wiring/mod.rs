//! Wires agents to `hookcli run` and unwires them: what `init`, `uninstall` and `list` share.

pub mod document;
pub mod file;
pub mod forms;
pub mod launcher;
pub mod listing;
pub mod program;
pub mod report;
pub mod restore;
pub mod sandbox;
pub mod shell_prefix;
pub mod stray_bytes;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hookcore::agents::edits::{self, Original};
use hookcore::agents::{Agent, Places, Registration, SettingsScope};
use hookcore::effects::Workspace;

use crate::context::Context;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Which agent; may be repeated [default: all that are found]
    #[arg(long = "agent", value_name = "NAME", value_parser = agent_parser(), value_delimiter = ',')]
    pub agents: Vec<Agent>,
    /// Whose settings
    #[arg(long, default_value = "user", value_parser = scope_parser())]
    pub scope: SettingsScope,
    /// Edit this file instead of the scope's own, for example to distribute it
    #[arg(long, value_name = "FILE", requires = "agents")]
    pub file: Option<PathBuf>,
    /// Show the change without making it
    #[arg(long)]
    pub dry_run: bool,
}

/// Every agent, in the order in which people are shown them.
pub fn by_name() -> impl Iterator<Item = Agent> {
    let mut agents = Agent::ALL.to_vec();
    agents.sort_by_key(|agent| agent.name());
    agents.into_iter()
}

pub fn agent_parser() -> impl TypedValueParser<Value = Agent> {
    PossibleValuesParser::new(by_name().map(Agent::name)).try_map(|name| name.parse::<Agent>())
}

fn scope_parser() -> impl TypedValueParser<Value = SettingsScope> {
    let named =
        |name: String| SettingsScope::ALL.iter().copied().find(|scope| scope.name() == name).ok_or("no such scope");
    PossibleValuesParser::new(SettingsScope::ALL.iter().map(|scope| scope.name())).try_map(named)
}

/// One agent's settings file.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Target {
    pub agent: Agent,
    pub scope: SettingsScope,
    #[serde(serialize_with = "lossy")]
    pub file: PathBuf,
}

fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

pub fn places(context: &Context) -> anyhow::Result<Places> {
    let cwd = std::env::current_dir().context("cannot find the current folder")?;
    Ok(places_in(&context.dirs.home, Workspace::discover(&cwd, None, &context.dirs.home).project()))
}

pub fn places_in(home: &Path, project: &Path) -> Places {
    // The variables describe this user's own home, not one that was named with --home-dir.
    let is_own_home = std::env::home_dir().is_some_and(|own| own == home);
    Places::new(home, project).with_env(|name| std::env::var(name).ok().filter(|_| is_own_home))
}

impl Args {
    /// The files of the agents that were named, or else of those in `unnamed` that have the scope.
    pub fn targets(&self, places: &Places, unnamed: &[Agent]) -> anyhow::Result<Vec<Target>> {
        let scope = self.scope;
        if self.file.is_some() && self.agents.len() > 1 {
            bail!("--file takes one --agent, since each agent's settings have a format of their own");
        }
        let wanted = if self.agents.is_empty() { unnamed } else { &self.agents };
        let mut targets = Vec::new();
        for agent in by_name().filter(|agent| wanted.contains(agent)) {
            let user_file = agent.settings_file(SettingsScope::User, places);
            let file = match (agent.settings_file(scope, places), &self.file) {
                (Some(_), Some(file)) => std::path::absolute(file)?,
                (Some(file), None) if scope != SettingsScope::User && Some(&file) == user_file.as_ref() => {
                    bail!("{} is the user's own file; run this in a project, or use --scope user", file.display())
                }
                (Some(file), None) => file,
                (None, _) if self.agents.is_empty() => continue,
                (None, _) if user_file.is_none() => {
                    let (title, other) = (agent.title(), agent.wired_through());
                    bail!("{title} has no hook settings of its own; use --agent {other}, whose hooks it runs")
                }
                (None, _) => {
                    let has_it = |scope: &&SettingsScope| agent.settings_file(**scope, places).is_some();
                    let scopes: Vec<_> = SettingsScope::ALL.iter().filter(has_it).map(|scope| scope.name()).collect();
                    bail!("{} has no {scope} settings; use --scope {}", agent.title(), scopes.join(" or "))
                }
            };
            targets.push(Target { agent, scope, file });
        }
        Ok(targets)
    }
}

/// Whether the agent seems to be on this machine.
pub fn is_present(agent: Agent, places: &Places) -> bool {
    agent.folder(places).is_some_and(|folder| folder.is_dir())
        || agent.programs().iter().any(|program| which::which(program).is_ok())
}

/// The file of each of these agents in each scope, whether it exists or not.
fn all_targets(agents: &[Agent], places: &Places) -> Vec<Target> {
    let in_scope = |agent: Agent, scope| Some(Target { agent, scope, file: agent.settings_file(scope, places)? });
    let all = agents.iter().flat_map(|agent| SettingsScope::ALL.iter().filter_map(|scope| in_scope(*agent, *scope)));
    let mut targets: Vec<_> = all.collect();
    // In the home folder, the project's file is the user's.
    targets.dedup_by(|later, earlier| later.file == earlier.file);
    targets
}

/// Every readable settings file of these agents that holds hooks of ours.
pub fn installed(agents: &[Agent], places: &Places) -> Vec<(Target, Registration)> {
    let with_hooks = |target: Target| {
        let settings = forms::read(target.agent, &target.file).ok()??;
        let registration = target.agent.registration(&settings);
        registration.is_installed().then_some((target, registration))
    };
    all_targets(agents, places).into_iter().filter_map(with_hooks).collect()
}

/// Tells a running agent's guard that the coming change to `file` is a person's own.
pub fn record(
    context: &Context,
    file: &Path,
    contents: Option<&str>,
    original: Option<Original>,
) -> anyhow::Result<()> {
    let data = &context.dirs.data;
    let contents = contents.map(stray_bytes::encode);
    edits::record(data, file, contents.as_deref(), original)
        .with_context(|| format!("cannot write to {}", data.display()))
}
