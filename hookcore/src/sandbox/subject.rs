//! An event under judgement, with what is worked out about it once for all policies.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::effects::{Access, Descriptions, Effects, File, Workspace};
use crate::mask::{Masker, Settings};
use crate::protocol::Event;
use crate::work::{Loss, Status, Work};

/// For each look at git's state. It is spent within a policy's time, which is two seconds by default.
const LOOKING_TIME: Duration = Duration::from_millis(1200);

/// What the host knows and the sandbox doesn't.
pub(crate) trait Surroundings: Send + Sync {
    fn home(&self) -> &Path;
    fn effects(&self, event: &Event, workspace: &Workspace, tool: &Descriptions) -> Effects;
    fn fact(&self, subject: &Subject, name: &str) -> Option<Value>;
    /// What the call would destroy and no snapshot could take. None if none is taken.
    fn unsaved(&self, subject: &Subject) -> Option<Vec<PathBuf>>;
}

pub(crate) struct Subject {
    pub(crate) event: Event,
    pub(crate) arrived: Instant,
    surroundings: Arc<dyn Surroundings>,
    workspace: OnceLock<Workspace>,
    effects: OnceLock<Effects>,
    /// What the config says of the event's tool.
    tool: Descriptions,
    masking: Arc<Masking>,
    stakes: Stakes,
}

/// What is on the disk where the call would act. Each part is looked up when it is first asked for.
#[derive(Default)]
struct Stakes {
    losses: OnceLock<BTreeMap<usize, Loss>>,
    statuses: OnceLock<Vec<Option<Status>>>,
    unsaved: OnceLock<Option<Vec<PathBuf>>>,
}

/// Shared by all the subjects that come of one event.
#[derive(Default)]
struct Masking {
    settings: OnceLock<Option<Arc<Settings>>>,
    masker: OnceLock<Masker>,
}

impl Subject {
    pub(crate) fn new(event: Event, surroundings: Arc<dyn Surroundings>, tool: Descriptions) -> Arc<Self> {
        let (workspace, effects, masking, stakes) = Default::default();
        Arc::new(Self { event, arrived: Instant::now(), surroundings, workspace, effects, tool, masking, stakes })
    }

    /// Another event in the same place, such as this one with a rewritten input.
    pub(crate) fn with_event(&self, event: Event) -> Arc<Self> {
        Arc::new(self.beside(event))
    }

    /// The same event, as if it did only this.
    pub(crate) fn with_effects(&self, effects: Effects) -> Arc<Self> {
        Arc::new(Self { effects: effects.into(), ..self.beside(self.event.clone()) })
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
            arrived: self.arrived,
            surroundings: Arc::clone(&self.surroundings),
            workspace: self.workspace.clone(),
            effects: OnceLock::new(),
            tool: self.tool.clone(),
            masking: Arc::clone(&self.masking),
            stakes: Stakes::default(),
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

    /// Whether the user has said where the tool keeps its command or path, and the call has it there.
    pub(crate) fn is_tool_explained(&self) -> bool {
        self.tool.end_guessing && !self.effects().lacks_a_field
    }

    /// Whether anybody has said what the tool does.
    pub(crate) fn is_tool_described(&self) -> bool {
        !self.tool.all.is_empty()
    }

    pub(crate) fn work() -> Work {
        Work::until(Instant::now() + LOOKING_TIME)
    }

    /// What each command that discards work would discard, by its index.
    pub(crate) fn losses(&self) -> &BTreeMap<usize, Loss> {
        self.stakes.losses.get_or_init(|| {
            let (work, effects) = (Self::work(), self.effects());
            (0..effects.commands.len()).filter_map(|at| Some((at, work.discarded_by(effects, at)?))).collect()
        })
    }

    /// None if it can't be known.
    pub(super) fn status(&self, file: usize) -> Option<Status> {
        let statuses = self.stakes.statuses.get_or_init(|| {
            let (work, files) = (Self::work(), self.effects().files.iter());
            files.map(|file| work.status(self.local_path(file)?).ok()).collect()
        });
        *statuses.get(file)?
    }

    pub(super) fn is_saved(&self, file: &File) -> bool {
        let is_replaced = file.access != Access::Read && !file.quiet;
        self.local_path(file).filter(|_| is_replaced).is_some_and(|path| {
            let unsaved = self.stakes.unsaved.get_or_init(|| self.surroundings.unsaved(self)).as_ref();
            unsaved.is_some_and(|unsaved| !unsaved.iter().any(|gap| gap.starts_with(path) || path.starts_with(gap)))
        })
    }

    fn local_path<'a>(&self, file: &'a File) -> Option<&'a Path> {
        let is_remote =
            file.command.and_then(|at| self.effects().commands.get(at)).is_some_and(|it| it.remote.is_some());
        Some(Path::new(&file.path.text)).filter(|path| file.path.is_literal() && path.has_root() && !is_remote)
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

    pub(crate) fn fact(&self, name: &str) -> Option<Value> {
        self.surroundings.fact(self, name)
    }
}
