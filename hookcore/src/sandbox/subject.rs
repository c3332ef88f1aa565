//! An event under judgement, with what is worked out about it once for all policies.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use crate::effects::{Effects, Workspace};
use crate::protocol::Event;

/// What the host knows and the sandbox doesn't.
pub(crate) trait Surroundings: Send + Sync {
    fn home(&self) -> &Path;
    fn effects(&self, event: &Event, workspace: &Workspace) -> Effects;
    fn fact(&self, subject: &Subject, name: &str) -> Option<Value>;
}

pub(crate) struct Subject {
    pub(crate) event: Event,
    surroundings: Arc<dyn Surroundings>,
    workspace: OnceLock<Workspace>,
    effects: OnceLock<Effects>,
}

impl Subject {
    pub(crate) fn new(event: Event, surroundings: Arc<dyn Surroundings>) -> Arc<Self> {
        Arc::new(Self { event, surroundings, workspace: OnceLock::new(), effects: OnceLock::new() })
    }

    /// Another event in the same place, such as this one with a rewritten input.
    pub(crate) fn with_event(&self, event: Event) -> Arc<Self> {
        let (surroundings, workspace) = (Arc::clone(&self.surroundings), self.workspace.clone());
        Arc::new(Self { event, surroundings, workspace, effects: OnceLock::new() })
    }

    /// The same event with the same effects, as the policies of another project see it.
    pub(crate) fn in_project(&self, project: &Path) -> Arc<Self> {
        let workspace = Workspace::discover(project, Some(project), self.surroundings.home());
        let seen = Self::new(self.event.clone(), Arc::clone(&self.surroundings));
        seen.workspace.get_or_init(|| workspace.with_cwd(self.workspace().cwd()));
        seen.effects.get_or_init(|| self.effects().clone());
        seen
    }

    pub(crate) fn workspace(&self) -> &Workspace {
        self.workspace.get_or_init(|| {
            let session_dir = self.event.origin().session_dir.as_deref();
            let cwd = match self.event.cwd() {
                "" => session_dir.unwrap_or(Path::new(".")),
                cwd => Path::new(cwd),
            };
            let cwd = std::path::absolute(cwd).unwrap_or_else(|_| PathBuf::from(cwd));
            Workspace::discover(&cwd, session_dir, self.surroundings.home())
        })
    }

    pub(crate) fn effects(&self) -> &Effects {
        self.effects.get_or_init(|| self.surroundings.effects(&self.event, self.workspace()).parsed())
    }

    pub(super) fn fact(&self, name: &str) -> Option<Value> {
        self.surroundings.fact(self, name)
    }
}
