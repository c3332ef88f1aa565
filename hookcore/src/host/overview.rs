//! What is in force in a project, for a person to look at.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::plan::{Entry, Plan};
use super::policy::Code;
use super::{Failure, Host};
use crate::config::{ConfigError, Grants, Limits, Manifest, Mode, OnFailure, Scope, Signing, Subscription};
use crate::engine::Action;
use crate::sandbox::Source;
use crate::services::model::ModelConfig;

/// One configured policy.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub struct PolicyInfo {
    /// Its name in the config.
    pub name: String,
    /// Where it was last configured.
    pub scope: Scope,
    /// The files that configure it, weakest first.
    pub config_files: Vec<PathBuf>,
    /// Whether it ships with the library.
    pub builtin: bool,
    /// From a project that isn't trusted, so that it can only ask or deny on gates.
    pub untrusted: bool,
    /// Whether its answers count.
    pub mode: Mode,
    /// What follows when it gives no answer.
    pub on_failure: OnFailure,
    /// The file that runs. For a project, that is the copy made when it was trusted.
    pub component: Option<PathBuf>,
    /// The kind and the target of its classic handler, if it is one.
    pub handler: Option<String>,
    /// That handler in full, which may hold tokens and so isn't serialised.
    #[serde(skip)]
    pub action: Option<Action>,
    /// The component's SHA-256.
    pub sha256: Option<String>,
    /// The events that it runs on.
    pub on: Vec<Subscription>,
    /// Its own settings, which may hold tokens and so aren't serialised.
    #[serde(skip)]
    pub settings: Option<Value>,
    /// What one call may use.
    pub limits: Limits,
    /// What it was granted.
    pub grants: Grants,
    /// What it says about itself. None if it is off or won't load.
    pub manifest: Option<Manifest>,
    /// Why it won't load.
    pub failure: Option<Failure>,
}

impl Host {
    /// The policies for events from this folder. Each one that is on gets loaded, and so compiled and cached.
    pub fn policies(&self, cwd: &Path) -> Vec<PolicyInfo> {
        self.plan_in(cwd).entries.iter().map(|entry| self.info(entry)).collect()
    }

    /// What is wrong with the config for events from this folder, short of loading its policies.
    pub fn config_errors(&self, cwd: &Path) -> Vec<ConfigError> {
        let plan = self.plan_in(cwd);
        plan.problems.iter().chain(&plan.mistakes).cloned().collect()
    }

    /// What of this folder's project config isn't in force until the user trusts it, in a sentence.
    pub fn trust_notice(&self, cwd: &Path) -> Option<String> {
        let plan = self.plan_in(cwd);
        let due = plan.notices.iter().filter(|notice| !notice.on_demand).map(|notice| notice.text.as_str());
        Some(due.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
    }

    /// Whether a `[tools]` table that is in force in this folder describes the tool of this name.
    pub fn describes_tool(&self, tool: &str, cwd: &Path) -> bool {
        let layers = &self.plan_in(cwd).layers;
        layers.iter().flat_map(|layer| layer.file.tools.keys()).any(|name| crate::engine::text::fits(name, tool))
    }

    /// The `[network]` table's proxy that is in force in this folder.
    pub fn proxy(&self, cwd: &Path) -> Option<String> {
        self.plan_in(cwd).config.network.proxy.clone()
    }

    /// The `[signing]` table that is in force in this folder.
    pub fn signing(&self, cwd: &Path) -> Signing {
        Signing::clone(&self.plan_in(cwd).signing)
    }

    /// The `[model]` table that is in force in this folder.
    pub fn model_config(&self, cwd: &Path) -> Option<ModelConfig> {
        self.plan_in(cwd).config.model.clone()
    }

    pub(super) fn load_all(&self, plan: &Plan) -> Vec<Failure> {
        let problems = plan.problems.iter().map(|error| Failure::of_config(None, error));
        problems.chain(plan.entries.iter().filter_map(|entry| self.load(entry).err())).collect()
    }

    pub(super) fn load(&self, entry: &Entry) -> Result<(), Failure> {
        if entry.mode() == Mode::Off {
            return Ok(());
        }
        let described = self.describe(entry, None)?;
        if let Code::Component(source) = &entry.code {
            let guest = self.guest(entry, source, &described.digest, None);
            guest.map_err(|fault| Failure::of_policy(entry, &fault, described.limits, ""))?;
        }
        Ok(())
    }

    fn info(&self, entry: &Entry) -> PolicyInfo {
        let failure = self.load(entry).err();
        let described = entry.described.get();
        let on =
            described.into_iter().flat_map(|described| &described.subscriptions).map(|(event, matcher)| Subscription {
                event: event.clone(),
                matcher: entry
                    .table
                    .matcher
                    .clone()
                    .or_else(|| (!matcher.matches_everything()).then(|| matcher.as_str().to_owned())),
            });
        PolicyInfo {
            name: entry.name.clone(),
            scope: entry.scope(),
            config_files: entry.layers.iter().map(|layer| layer.path.clone()).collect(),
            builtin: entry.is_builtin(),
            untrusted: entry.untrusted,
            mode: entry.mode(),
            on_failure: entry.on_failure(),
            component: match &entry.code {
                Code::Component(Source::File { path, .. }) => Some(path.clone()),
                _ => None,
            },
            handler: entry.table.handler.as_ref().map(|hook| format!("{}: {}", hook.action.kind(), hook.action)),
            action: entry.table.handler.as_ref().map(|hook| hook.action.clone()),
            sha256: described.map(|described| described.digest.clone()).filter(|digest| !digest.is_empty()),
            on: on.collect(),
            settings: entry.table.settings.clone(),
            limits: entry.report().limits,
            grants: described.map(|described| described.permissions.granted.clone()).unwrap_or_default(),
            manifest: described.and_then(|_| self.whole_manifest(entry)),
            failure,
        }
    }
}
