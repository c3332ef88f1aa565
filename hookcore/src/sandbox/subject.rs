//! An event under judgement, with what is worked out about it once for all policies.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use crate::effects::{Descriptions, Effects, Workspace};
use crate::mask::{Masker, Settings};
use crate::protocol::Event;

/// What the host knows and the sandbox doesn't.
pub(crate) trait Surroundings: Send + Sync {
    fn home(&self) -> &Path;
    fn effects(&self, event: &Event, workspace: &Workspace, tool: &Descriptions) -> Effects;
    fn fact(&self, subject: &Subject, name: &str) -> Option<Value>;
}

pub(crate) struct Subject {
    pub(crate) event: Event,
    surroundings: Arc<dyn Surroundings>,
    workspace: OnceLock<Workspace>,
    effects: OnceLock<Effects>,
    /// What the config says of the event's tool.
    tool: Descriptions,
    masking: Arc<Masking>,
}

/// Shared by all the subjects that come of one event.
#[derive(Default)]
struct Masking {
    settings: OnceLock<Option<Arc<Settings>>>,
    masker: OnceLock<Masker>,
}

impl Subject {
    pub(crate) fn new(event: Event, surroundings: Arc<dyn Surroundings>, tool: Descriptions) -> Arc<Self> {
        let (workspace, effects, masking) = Default::default();
        Arc::new(Self { event, surroundings, workspace, effects, tool, masking })
    }

    /// Another event in the same place, such as this one with a rewritten input.
    pub(crate) fn with_event(&self, event: Event) -> Arc<Self> {
        Arc::new(self.beside(event))
    }

    /// The same call with another output.
    pub(crate) fn with_output_of(&self, event: Event) -> Arc<Self> {
        Arc::new(Self { effects: self.effects.clone(), ..self.beside(event) })
    }

    /// The same event, now that more is known of its tool. None if that is nothing new.
    pub(crate) fn described(&self, tool: Descriptions) -> Option<Arc<Self>> {
        (tool != self.tool).then(|| Arc::new(Self { tool, ..self.beside(self.event.clone()) }))
    }

    /// The same event with the same effects, as the policies of another project see it.
    pub(crate) fn in_project(&self, project: &Path) -> Arc<Self> {
        let workspace = Workspace::discover(project, Some(project), self.surroundings.home());
        let workspace = workspace.with_cwd(self.workspace().cwd()).into();
        Arc::new(Self { workspace, effects: self.effects().clone().into(), ..self.beside(self.event.clone()) })
    }

    fn beside(&self, event: Event) -> Self {
        Self {
            event,
            surroundings: Arc::clone(&self.surroundings),
            workspace: self.workspace.clone(),
            effects: OnceLock::new(),
            tool: self.tool.clone(),
            masking: Arc::clone(&self.masking),
        }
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
        self.effects.get_or_init(|| self.surroundings.effects(&self.event, self.workspace(), &self.tool).parsed())
    }

    /// Says how to mask, once the config is known. Until then, and with None, nothing is masked.
    pub(crate) fn mask_with(&self, settings: Option<Arc<Settings>>) {
        self.masking.settings.get_or_init(|| settings);
    }

    /// The first use reads the project's secrets files.
    pub(crate) fn masker(&self) -> Option<&Masker> {
        let settings = self.masking.settings.get()?.as_ref()?;
        Some(self.masking.masker.get_or_init(|| Masker::of_process(self.workspace(), settings)))
    }

    pub(crate) fn mask(&self, text: &mut String) {
        if let Some(masker) = (!text.is_empty()).then(|| self.masker()).flatten() {
            masker.mask(text);
        }
    }

    pub(super) fn fact(&self, name: &str) -> Option<Value> {
        self.surroundings.fact(self, name)
    }
}
