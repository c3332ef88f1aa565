//! Puts an event's plan together from its projects' own, and notices when their config changes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use super::{Entry, Plan, Site, neighbours};
use crate::config::{ProjectFiles, Trust};
use crate::effects::Workspace;
use crate::host::Host;
use crate::sandbox::{Source, Subject};

/// A host that has more plans than this starts over.
const MAX_PLANS: usize = 1024;

/// By the project that has the config and, for a neighbour, the project that it is applied to.
pub(in crate::host) type ProjectPlans = HashMap<(PathBuf, Option<PathBuf>), (ProjectFiles, Arc<Plan>)>;

/// A project and its config, if it has any.
struct Project {
    workspace: Workspace,
    trust: Option<Trust>,
    files: Option<ProjectFiles>,
}

impl Host {
    pub(in crate::host) fn plan_for(&self, subject: &Subject) -> Arc<Plan> {
        let Some(plans) = &self.project_plans else { return Arc::clone(&self.base_plan) };
        let (here, origin) = (subject.workspace(), subject.event.origin());
        let effects = subject.event.tool_name().filter(|_| !origin.remote).map(|_| subject.effects());
        self.plan(plans, here, neighbours::of(here, origin.session_dir.as_deref(), effects))
    }

    /// For a call from this folder that touches nothing.
    pub(in crate::host) fn plan_in(&self, cwd: &Path) -> Arc<Plan> {
        let Some(plans) = &self.project_plans else { return Arc::clone(&self.base_plan) };
        let here = Workspace::discover(cwd, None, &self.environment.home);
        self.plan(plans, &here, neighbours::of(&here, None, None))
    }

    fn plan(&self, plans: &RwLock<ProjectPlans>, here: &Workspace, neighbours: Vec<Workspace>) -> Arc<Plan> {
        let here = self.read(here.clone());
        let neighbours: Vec<_> = neighbours.into_iter().map(|workspace| self.read(workspace)).collect();
        let mut plan = self.plan_of(plans, &here, None).unwrap_or_else(|| Arc::clone(&self.base_plan));
        let all = || [&here].into_iter().chain(&neighbours);
        let own = neighbours.iter().map(|neighbour| (neighbour, neighbour));
        // A rule that one worktree has for a path holds for that path in the others too.
        let lent = all().flat_map(|from| all().filter(|to| from.lends_to(to)).map(move |to| (from, to)));
        for (from, to) in own.chain(lent) {
            if let Some(added) = self.plan_of(plans, from, Some(to.workspace.project())) {
                // Worktrees share what is trusted, so a lender has only its untrusted rules to add.
                let is_lent = !std::ptr::eq(from, to);
                Arc::make_mut(&mut plan).add_neighbour(&added, |entry| entry.untrusted || !is_lent);
            }
        }
        plan
    }

    fn read(&self, workspace: Workspace) -> Project {
        let trust = self.environment.data_dir.as_ref().map(|data_dir| Trust::new(data_dir, &workspace));
        Project { files: ProjectFiles::read(&workspace, trust.as_ref()), trust, workspace }
    }

    fn plan_of(&self, plans: &RwLock<ProjectPlans>, from: &Project, neighbour: Option<&Path>) -> Option<Arc<Plan>> {
        let (files, workspace) = (from.files.as_ref()?, &from.workspace);
        let key = (workspace.project().to_owned(), neighbour.map(Path::to_owned));
        if let Some((known, plan)) = plans.read().unwrap_or_else(PoisonError::into_inner).get(&key)
            && known == files
        {
            return Some(Arc::clone(plan));
        }

        let home = &self.environment.home;
        let digest_of = |path: &Path| Source::File { path: path.to_owned(), pinned: None }.digest(&self.cache).ok();
        let project = neighbour.unwrap_or(workspace.project());
        let site = Site { home, project, repository: workspace.repository(), is_neighbour: neighbour.is_some() };
        let plan = Arc::new(Plan::new(&self.base, files.layers(from.trust.as_ref(), home, digest_of), site));
        let mut plans = plans.write().unwrap_or_else(PoisonError::into_inner);
        if plans.len() >= MAX_PLANS {
            plans.clear();
        }
        plans.insert(key, (files.clone(), Arc::clone(&plan)));
        Some(plan)
    }
}

impl Project {
    fn lends_to(&self, other: &Self) -> bool {
        let differs = |ours: &ProjectFiles| other.files.as_ref().is_none_or(|theirs| !ours.reads_as(theirs));
        self.workspace.repository() == other.workspace.repository() && self.files.as_ref().is_some_and(differs)
    }
}

impl Plan {
    /// Takes what protects from a neighbour's plan. What that loosens stays in its own project.
    fn add_neighbour(&mut self, other: &Self, takes: impl Fn(&Entry) -> bool) {
        self.entries.extend(other.entries.iter().filter(|entry| takes(entry)).cloned());
        add_new(&mut self.problems, &other.problems);
        add_new(&mut self.mistakes, &other.mistakes);
        add_new(&mut self.notices, &other.notices);

        let (ours, theirs) = (&self.config, &other.config);
        let required = ours.audit.required || theirs.audit.required;
        let overrides = ours.approvals.allow_override && theirs.approvals.allow_override;
        let pauses = ours.approvals.allow_pause && theirs.approvals.allow_pause;
        if (required, overrides, pauses)
            != (ours.audit.required, ours.approvals.allow_override, ours.approvals.allow_pause)
        {
            let config = Arc::make_mut(&mut self.config);
            (config.audit.required, config.approvals.allow_override, config.approvals.allow_pause) =
                (required, overrides, pauses);
            self.oversight = Arc::default();
        }
    }
}

fn add_new<T: Clone + PartialEq>(known: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !known.contains(item) {
            known.push(item.clone());
        }
    }
}
