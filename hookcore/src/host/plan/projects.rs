//! Finds the plan for an event's project, and notices when its config changes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

use super::Plan;
use crate::config::{ProjectFiles, Trust};
use crate::effects::Workspace;
use crate::host::Host;
use crate::sandbox::Source;

/// A host that has seen more projects than this starts over.
const MAX_PROJECTS: usize = 1024;

pub(in crate::host) type ProjectPlans = HashMap<PathBuf, (ProjectFiles, Arc<Plan>)>;

impl Host {
    pub(in crate::host) fn plan<'a>(&self, workspace: impl FnOnce() -> &'a Workspace) -> Arc<Plan> {
        let Some(plans) = &self.project_plans else { return Arc::clone(&self.base_plan) };
        let workspace = workspace();
        let trust = self.environment.data_dir.as_ref().map(|data_dir| Trust::new(data_dir, workspace));
        let Some(files) = ProjectFiles::read(workspace, trust.as_ref()) else { return Arc::clone(&self.base_plan) };
        if let Some((known, plan)) = plans.read().unwrap_or_else(PoisonError::into_inner).get(workspace.project())
            && *known == files
        {
            return Arc::clone(plan);
        }

        let home = &self.environment.home;
        let digest_of = |path: &Path| Source::File { path: path.to_owned(), pinned: None }.digest(&self.cache).ok();
        let layers = files.layers(trust.as_ref(), home, digest_of);
        let plan = Arc::new(Plan::new(&self.base, layers, workspace.repository(), home));
        let mut plans = plans.write().unwrap_or_else(PoisonError::into_inner);
        if plans.len() >= MAX_PROJECTS {
            plans.clear();
        }
        plans.insert(workspace.project().to_owned(), (files, Arc::clone(&plan)));
        plan
    }
}
