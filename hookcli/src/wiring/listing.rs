//! Which agents call us, for `list`.

use std::io;

use hookcore::agents::{Agent, Places, Registration};
use serde::Serialize;

use super::forms::{self, Form};
use super::{Target, all_targets, by_name, file};
use crate::terminal::{line, say};

#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct Listing {
    files: Vec<Wired>,
    #[serde(skip)]
    only: Option<Agent>,
}

#[derive(Debug, Serialize)]
struct Wired {
    #[serde(flatten)]
    target: Target,
    events: Vec<String>,
    problems: Vec<String>,
}

impl Listing {
    pub fn of(only: Option<Agent>, places: &Places) -> Self {
        let only = only.map(Agent::wired_through);
        let agents: Vec<_> = by_name().filter(|agent| only.is_none_or(|only| only == *agent)).collect();
        Self { files: all_targets(&agents, places).into_iter().filter_map(Wired::of).collect(), only }
    }

    pub fn print(&self) -> io::Result<()> {
        say!("Agents")?;
        match self.only {
            _ if !self.files.is_empty() => {}
            Some(agent) => say!("  {} has no hooks of hookcli's here: hookcli init --agent {agent}", agent.title())?,
            None => say!("  None calls hookcli here: hookcli init")?,
        }
        for Wired { target: Target { agent, scope, file }, events, problems } in &self.files {
            say!("  {}  ({scope}, {} events)  {}", agent.title(), events.len(), line(&file.display().to_string()))?;
            problems.iter().try_for_each(|problem| say!("    {:10}  {}", "problem", line(problem)))?;
        }
        Ok(())
    }
}

impl Wired {
    /// `None` unless the file holds hooks of ours, or is damaged and seems to.
    fn of(target: Target) -> Option<Self> {
        let text = file::read_settings(&target.file).ok()??;
        let Target { agent, file, .. } = &target;
        let (events, problems) =
            match Form::parse_for(*agent, file, &text).and_then(|_| forms::parse(*agent, file, &text)) {
                Ok(settings) => {
                    let found = Some(target.agent.registration(&settings)).filter(Registration::is_installed)?;
                    (found.hooks.iter().map(|hook| hook.event.clone()).collect(), problems(found))
                }
                Err(error) if text.contains("hookcli") => (Vec::new(), vec![format!("{error:#}")]),
                Err(_) => return None,
            };
        Some(Self { target, events, problems })
    }
}

fn problems(found: Registration) -> Vec<String> {
    let mut problems = found.weakened;
    if !found.missing.is_empty() {
        problems.push(format!("no hook for {}", found.missing.join(", ")));
    }
    if found.disabled {
        problems.push("this file turns hooks off".into());
    }
    // With a variable or `~` in it, only the agent's shell can tell where the program is.
    let mut programs = found.hooks.iter().map(|hook| &hook.program).filter(|program| !program.contains(['$', '~']));
    if let Some(program) = programs.find(|program| which::which(program).is_err()) {
        problems.push(format!("{program} is missing"));
    }
    problems
}
