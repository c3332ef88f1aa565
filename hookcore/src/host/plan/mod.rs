//! Resolves the defaults and the config scopes, once, into the policies in force. No stage compares scopes to learn
//! what a policy may use: each [`Entry`] carries that.

pub(super) mod builtins;
mod classic;
mod concerns;
mod entry;
mod instances;
mod means;
mod neighbours;
mod notice;
mod projects;
pub(super) mod protections;
mod rule_modes;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub(super) use self::concerns::Concerns;
pub(super) use self::entry::{Described, Entry, config_error};
use self::instances::Instance;
use self::means::Means;
pub(super) use self::means::Services;
use self::notice::Notice;
pub(super) use self::projects::ProjectPlans;
use super::Oversight;
use super::policy::{Code, Policy};
use crate::config::{
    ConfigError, ConfigFile, Layer, PolicyTable, ProjectLayers, Scope, Signing, masking, merged_tables, nearest,
};
use crate::mask;
use crate::sandbox::Source;

/// What every project starts from.
pub(super) struct Base {
    pub(super) policies: Vec<Policy>,
    pub(super) layers: Vec<Arc<Layer>>,
    pub(super) problems: Vec<ConfigError>,
    pub(super) services: Services,
    /// Whether to mask where no config says.
    pub(super) masks: bool,
}

/// Where a plan applies.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    home: &'a Path,
    /// The project that its policies see, and the repository whose trust they have.
    project: &'a Path,
    repository: &'a Path,
    /// The call starts in another project, whose plan has the user's policies. This one only adds to that.
    is_neighbour: bool,
}

impl<'a> Site<'a> {
    pub(super) fn outside_projects(home: &'a Path) -> Self {
        Self { home, project: home, repository: Path::new(""), is_neighbour: false }
    }
}

/// The policies in force for an event.
#[derive(Clone, Default)]
pub(super) struct Plan {
    /// Managed ones first, then by name, so that no outcome depends on the order of a file.
    pub(super) entries: Vec<Arc<Entry>>,
    /// The tables other than `policy`, merged.
    pub(super) config: Arc<ConfigFile>,
    /// The files that are in force, weakest first.
    pub(super) layers: Vec<Arc<Layer>>,
    pub(super) signing: Arc<Signing>,
    /// None if masking is off.
    pub(super) masking: Option<Arc<mask::Settings>>,
    /// What is wrong with config that is in force. It fails closed.
    pub(super) problems: Vec<ConfigError>,
    /// What is wrong with config that nobody has accepted.
    pub(super) mistakes: Vec<ConfigError>,
    /// What of the projects' config is not in force.
    pub(super) notices: Vec<Notice>,
    pub(super) oversight: Arc<OnceLock<Oversight>>,
}

impl Plan {
    pub(super) fn new(base: &Base, project: ProjectLayers, site: Site<'_>) -> Self {
        let notices = notice::about(&project);
        let problems = base.problems.iter().cloned().chain(project.problems).collect();
        let mut plan = Self { notices, problems, mistakes: project.mistakes, ..Self::default() };

        let layers: Vec<_> = base.layers.iter().cloned().chain(project.trusted).collect();
        let [managed, users, projects] = [Scope::Managed, Scope::User, Scope::Local].map(|last| {
            let within: Vec<_> = layers.iter().filter(|layer| layer.scope <= last).cloned().collect();
            let config = merged_tables(&within).unwrap_or_else(|error| {
                plan.refuse(ConfigError::new(within.last().map(|layer| &*layer.path), None, error));
                ConfigFile::default()
            });
            Means::new(config, &base.services, if last == Scope::Local { site.project } else { site.home })
        });
        plan.config = Arc::clone(&projects.config);
        plan.masking = masking(&layers, base.masks, site.home);
        plan.signing = Arc::new(Signing::of(&layers));
        plan.layers.clone_from(&layers);

        let (administrators, others): (Vec<_>, Vec<_>) =
            layers.iter().cloned().partition(|layer| layer.scope == Scope::Managed);
        for (given, layers) in [(&[][..], administrators), (&base.policies[..], others)] {
            for (name, instance) in plan.instances(given, &layers, site) {
                let means = match instance.scope() {
                    Scope::Managed => &managed,
                    Scope::Default | Scope::User => &users,
                    Scope::Project | Scope::Local => &projects,
                };
                plan.add(name, instance, means, site);
            }
        }
        for layer in &project.untrusted {
            match rule_modes::untrusted(layer) {
                Ok(instances) => {
                    instances.into_iter().for_each(|instance| plan.add(builtins::RULES, instance, &users, site));
                }
                Err(error) => {
                    plan.notices.push(Notice::of_mistake(&error, false));
                    plan.mistakes.push(error);
                }
            }
        }
        plan
    }

    fn instances<'a>(
        &mut self,
        given: &'a [Policy],
        layers: &'a [Arc<Layer>],
        site: Site<'_>,
    ) -> Vec<(&'a str, Instance)> {
        let mut names = BTreeSet::new();
        for policy in given.iter().filter(|policy| !names.insert(policy.name.as_str())) {
            self.refuse(config_error(&[], &policy.name, "two policies have this name"));
        }
        names.extend(layers.iter().flat_map(|layer| layer.file.policy.keys().map(String::as_str)));
        let mut all = Vec::new();
        for name in names {
            let mut tables = Vec::new();
            for (layer, table) in layers.iter().filter_map(|layer| Some((layer, layer.file.policy.get(name)?))) {
                match check_name(name, table) {
                    Ok(()) => tables.push((layer, table)),
                    Err(message) => self.refuse(config_error(&[Arc::clone(layer)], name, message)),
                }
            }
            match instances::of(name, given.iter().find(|policy| policy.name == name), &tables, site) {
                Ok(instances) => all.extend(instances.into_iter().map(|instance| (name, instance))),
                Err(error) => self.refuse(error),
            }
        }
        all
    }

    fn add(&mut self, name: &str, instance: Instance, means: &Means, site: Site<'_>) {
        let scope = instance.scope();
        let Instance { code, component, identity, mut table, layers, untrusted } = instance;
        let mut code = match classic::code(&mut table, means) {
            Ok(handler) => match handler.or(code).or_else(|| builtins::source(name).map(Code::Component)) {
                Some(code) => code,
                None => return self.refuse(config_error(&layers, name, &unknown_name(name))),
            },
            Err(message) => return self.refuse(config_error(&layers, name, message)),
        };
        if let (Code::Component(Source::File { pinned, .. }), Some(digest)) = (&mut code, &table.sha256) {
            *pinned = Some(digest.clone());
        }
        let identity = identity.unwrap_or_else(|| match &code {
            Code::Component(Source::Embedded { .. }) => "built-in".into(),
            Code::Component(Source::File { path, .. }) => path.display().to_string(),
            Code::Component(Source::Bytes(_)) | Code::Native(_) => "embedded".into(),
        });
        let managed = if scope == Scope::Managed { "managed " } else { "" };
        self.entries.push(Arc::new(Entry {
            name: name.to_owned(),
            code,
            table,
            layers,
            identity: format!("{managed}{name} {identity}"),
            untrusted,
            signed: component.filter(|_| self.signing.is_required()).map(|path| (path, Arc::clone(&self.signing))),
            model: means.model.clone(),
            proxy: means.config.network.proxy.clone(),
            neighbour: site.is_neighbour.then(|| site.project.to_owned()),
            described: OnceLock::new(),
            guest: OnceLock::new(),
        }));
    }

    fn refuse(&mut self, error: ConfigError) {
        if !self.problems.contains(&error) {
            self.problems.push(error);
        }
    }
}

fn unknown_name(name: &str) -> String {
    let hint = nearest(name, builtins::names()).map(|name| format!(" Did you mean `{name}`?"));
    format!("no built-in has this name, and no component or handler is given.{}", hint.unwrap_or_default())
}

fn check_name(name: &str, table: &PolicyTable) -> Result<(), &'static str> {
    if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter)) {
        return Err("a name may hold only letters, digits, dots, hyphens and underscores");
    }
    if (table.component.is_some() || table.sha256.is_some()) && builtins::source(name).is_some() {
        return Err("this name belongs to a built-in; give the `component` a name of its own");
    }
    if table.handler.is_some() && table.component.is_some() {
        return Err("a policy has a `handler` or a component, not both");
    }
    if table.handler.is_some() && builtins::source(name).is_some() {
        return Err("this name belongs to a built-in; give the `handler` a name of its own");
    }
    Ok(())
}
