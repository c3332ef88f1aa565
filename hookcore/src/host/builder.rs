//! Puts a [`Host`] together.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, RwLock};

use super::facts::Environment;
use super::once::Once;
use super::oversight::Asked;
use super::plan::{Base, Plan, Services, Site, builtins};
use super::{Failure, Host, Policy};
use crate::config::{Layer, ProjectLayers, Scope};
use crate::effects::{ToolEffects, ToolFields};
use crate::engine::McpClient;
use crate::sandbox::{Cache, SandboxOptions};
use crate::services::model::Model;
use crate::store::approvals::ApprovalStore;
use crate::store::snapshots::Snapshots;

/// Why [`HostBuilder::build`] gave no host: a config that can't be used, or a policy that won't load.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{}", .failures.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
pub struct BuildError {
    pub(super) failures: Vec<Failure>,
}

impl BuildError {
    /// Everything that is wrong.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }
}

/// Says what a [`Host`] runs and may touch. By default it has no policies, reads no config and writes nothing.
#[derive(Clone, Default)]
#[must_use]
pub struct HostBuilder {
    default_policies: bool,
    policies: Vec<Policy>,
    configs: Vec<(Scope, PathBuf, Option<String>)>,
    project_config: bool,
    home_dir: Option<PathBuf>,
    cache_dir: Option<PathBuf>,
    data_dir: Option<PathBuf>,
    own_paths: Vec<PathBuf>,
    tool_effects: Vec<Arc<dyn ToolEffects>>,
    tools: BTreeMap<String, ToolFields>,
    services: Services,
    sandbox: SandboxOptions,
    asked: Asked,
    snapshots: bool,
}

impl HostBuilder {
    /// Adds `shell-guard`, `protect-files` and `secret-scan`, and masks secrets in tools' output. To set one of them
    /// up, add it with [`Policy::builtin`] too.
    pub fn default_policies(mut self) -> Self {
        self.default_policies = true;
        self
    }

    /// Adds a policy.
    pub fn policy(mut self, policy: Policy) -> Self {
        self.policies.push(policy);
        self
    }

    /// Adds the component in a file, with the default limits and no grants.
    pub fn policy_file(self, path: impl Into<PathBuf>) -> Self {
        self.policy(Policy::file(path))
    }

    /// Reads a config file once, when the host is built, and trusts it. A missing file is an empty one.
    pub fn config_file(mut self, scope: Scope, path: impl Into<PathBuf>) -> Self {
        self.configs.push((scope, path.into(), None));
        self
    }

    /// The same with the text at hand. `path` is for messages, and is what components are relative to.
    pub fn config_text(mut self, scope: Scope, path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        self.configs.push((scope, path.into(), Some(text.into())));
        self
    }

    /// Whether to read `.hookcli/` in each event's project. Default: no. It counts as far as it has been
    /// [trusted](crate::config::Trust) in the [data folder](Self::data_dir).
    pub fn project_config(mut self, read: bool) -> Self {
        self.project_config = read;
        self
    }

    /// Sets what `~` means in commands and config. Default: this process's home folder.
    pub fn home_dir(mut self, path: impl Into<PathBuf>) -> Self {
        self.home_dir = Some(path.into());
        self
    }

    /// Keeps compiled policies here. Without it, each host compiles its own: half a second for a policy in
    /// Rust, and 10 to 20 for one in Python or JavaScript.
    ///
    /// Loading from this folder is running native code, so it must never be inside a project. One that others
    /// can write to is not used.
    pub fn cache_dir(mut self, path: impl Into<PathBuf>) -> Self {
        self.cache_dir = Some(path.into());
        self
    }

    /// Keeps trust and policies' state here.
    pub fn data_dir(mut self, path: impl Into<PathBuf>) -> Self {
        self.data_dir = Some(path.into());
        self
    }

    /// Whether to log each decision in the [data folder](Self::data_dir), unless the config's `[audit]` table says
    /// otherwise. Default: no.
    pub fn audit(mut self, log: bool) -> Self {
        self.asked.audit = log;
        self
    }

    /// Whether to keep requests for approval in the [data folder](Self::data_dir), and to obey a pause there.
    /// Default: no, so that a `defer` is passed on and nothing settles it. See [`Host::oversight`].
    pub fn approvals(mut self, keep: bool) -> Self {
        self.asked.approvals = keep;
        self
    }

    /// Whether to save in the [data folder](Self::data_dir) what a call would destroy, for `hookcli undo`, unless the
    /// config's `[undo]` table says otherwise. Default: no.
    pub fn snapshots(mut self, save: bool) -> Self {
        self.snapshots = save;
        self
    }

    /// Keeps requests for approval in this store, whatever the config says.
    pub fn approval_store(mut self, store: impl Into<Arc<dyn ApprovalStore>>) -> Self {
        self.asked.store = Some(store.into());
        self
    }

    /// Names a file or folder of the embedding program, for `protect-files` to keep the agent from changing.
    /// The config files, the cache and the data folder are always among these.
    pub fn own_path(mut self, path: impl Into<PathBuf>) -> Self {
        self.own_paths.push(path.into());
        self
    }

    /// Describes a tool by its fields, as a config's `[tools.NAME]` does. The name may have `*` in it.
    pub fn tool(mut self, name: impl Into<String>, fields: ToolFields) -> Self {
        self.tools.insert(name.into(), fields);
        self
    }

    /// Tells policies what the embedder's own tools would run and touch, where fields can't say it.
    pub fn tool_effects(mut self, effects: impl ToolEffects + 'static) -> Self {
        self.tool_effects.push(Arc::new(effects));
        self
    }

    /// Sets the model to ask, in place of the config's `[model]`.
    pub fn model(mut self, model: impl Model + 'static) -> Self {
        self.services.model = Some(Arc::new(model));
        self
    }

    /// Sets the connections that `mcp_tool` handlers use, in place of the config's `[mcp-servers]`.
    pub fn mcp(mut self, client: impl McpClient + 'static) -> Self {
        self.services.mcp = Some(Arc::new(client));
        self
    }

    /// Whether to take instances from a pool. Default: yes for [`Self::build`], and no for [`Self::build_lazy`], since it
    /// makes each call faster and the first some milliseconds slower. Instances are as fresh either way. With a pool, 64
    /// policies run at once, and any more wait within their timeouts.
    pub fn pooled(mut self, pooled: bool) -> Self {
        self.sandbox.pooled = Some(pooled);
        self
    }

    /// Whether the sandbox may install signal handlers, by which it catches a policy's traps. Default: yes. Without
    /// them policies run somewhat slower, and nothing that the process does with signals can turn a trap into a crash.
    pub fn signal_handlers(mut self, install: bool) -> Self {
        self.sandbox.no_signals = !install;
        self
    }

    /// Names a command that compiles the file given as its last argument into the same cache. For a host that
    /// lives for one event: a large policy is then compiled by a process that outlasts the event's deadline.
    pub fn background_compiler(mut self, argv: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.sandbox.background_compiler = Some(argv.into_iter().map(Into::into).collect());
        self
    }

    /// Reads the config and loads every policy, so that mistakes show before an agent is waiting on an answer.
    pub fn build(mut self) -> Result<Host, BuildError> {
        self.sandbox.pooled.get_or_insert(true);
        let host = self.build_lazy();
        let failures = host.load_all(&host.base_plan);
        if failures.is_empty() { Ok(host) } else { Err(BuildError { failures }) }
    }

    /// Loads each policy only when an event needs it. Whatever [`Self::build`] would refuse then fails closed
    /// on the events that it affects.
    pub fn build_lazy(mut self) -> Host {
        let given = |name: &str| self.policies.iter().any(|policy| policy.name == name);
        let defaults = builtins::DEFAULTS.iter().filter(|(name, _)| self.default_policies && !given(name));
        let defaults: Vec<_> = defaults.map(|(name, _)| Policy::builtin(*name)).collect();
        self.policies.extend(defaults);

        let (policies, services, masks) = (self.policies, self.services, self.default_policies);
        let mut base = Base { policies, layers: Vec::new(), problems: Vec::new(), services, masks };
        self.configs.sort_by_key(|(scope, ..)| *scope);
        for (scope, path, text) in self.configs {
            let path = std::path::absolute(&path).unwrap_or(path);
            match text.map_or_else(|| Layer::read(scope, &path), |text| Layer::parse(scope, &path, text).map(Some)) {
                Ok(layer) => base.layers.extend(layer.map(Arc::new)),
                Err(error) => base.problems.push(error),
            }
            self.own_paths.push(path);
        }
        base.layers.extend((!self.tools.is_empty()).then(|| Arc::new(Layer::of_tools(self.tools))));
        base.layers.sort_by_key(|layer| layer.scope);
        self.own_paths.extend(self.cache_dir.iter().chain(&self.data_dir).cloned());

        let home = self.home_dir.or_else(std::env::home_dir).unwrap_or_default();
        for layer in &base.layers {
            let components = layer.file.policy.values().filter_map(|table| table.component.as_ref());
            self.own_paths.extend(components.map(|written| layer.resolve(written, &home)));
        }
        let base_plan = Arc::new(Plan::new(&base, ProjectLayers::default(), Site::outside_projects(&home)));
        let undo = &base_plan.config.undo;
        let store = self.data_dir.as_deref().filter(|_| undo.enabled.unwrap_or(self.snapshots));
        let snapshots = store.map(|data_dir| Snapshots::in_data_dir(data_dir, undo.limits()));
        Host {
            base_plan,
            base,
            project_plans: self.project_config.then(RwLock::default),
            cache: Arc::new(Cache::new(self.cache_dir.as_deref())),
            sandbox: OnceLock::new(),
            sandbox_options: self.sandbox,
            asked: self.asked,
            once: Once::new(self.data_dir.as_deref()),
            environment: Arc::new(Environment {
                home,
                data_dir: self.data_dir,
                own_paths: self.own_paths,
                tool_effects: self.tool_effects,
                snapshots,
            }),
        }
    }
}
