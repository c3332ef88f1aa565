//! One configured policy, and what is learnt about it as it loads.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::{Concerns, builtins};
use crate::config::{ConfigError, Layer, Limits, Manifest, Mode, OnFailure, PolicyTable, Scope, Signing, tools};
use crate::engine::Matcher;
use crate::host::policy::Code;
use crate::host::{Failure, FailureKind, Report};
use crate::protocol::Event;
use crate::sandbox::{Guest, Permissions, Source};
use crate::services::model::Model;

pub(in crate::host) struct Entry {
    pub(in crate::host) name: String,
    pub(in crate::host) code: Code,
    pub(in crate::host) table: PolicyTable,
    /// The files that configure it, weakest first.
    pub(in crate::host) layers: Vec<Arc<Layer>>,
    /// Tells its state from that of another component under the same name.
    pub(in crate::host) identity: String,
    /// From a project that the user hasn't trusted, so that it can only ask or deny on gates.
    pub(in crate::host) untrusted: bool,
    /// If it must be signed: the file beside which its signatures are, and by whom.
    pub(in crate::host) signed: Option<(PathBuf, Arc<Signing>)>,
    /// What the `model` and `http` capabilities use.
    pub(in crate::host) model: Option<Arc<dyn Model>>,
    pub(in crate::host) proxy: Option<String>,
    /// The project that it sees, if that isn't the one that the call starts in. It can't `allow` then.
    pub(in crate::host) neighbour: Option<PathBuf>,
    pub(in crate::host) described: OnceLock<Described>,
    pub(in crate::host) guest: OnceLock<Guest>,
}

/// What follows from a policy's manifest and its config together.
pub(in crate::host) struct Described {
    /// It may lack its rules, its examples and its schema.
    pub(in crate::host) manifest: Manifest,
    /// Empty for native code.
    pub(in crate::host) digest: String,
    pub(in crate::host) settings: String,
    pub(in crate::host) limits: Limits,
    pub(in crate::host) permissions: Arc<Permissions>,
    pub(in crate::host) has_side_effects: bool,
    pub(in crate::host) subscriptions: Vec<(String, Matcher)>,
    pub(in crate::host) matcher: Matcher,
    pub(in crate::host) concerns: Concerns,
}

impl Entry {
    pub(in crate::host) fn scope(&self) -> Scope {
        self.layers.last().map_or(Scope::Default, |layer| layer.scope)
    }

    pub(in crate::host) fn mode(&self) -> Mode {
        self.table.mode.unwrap_or_default()
    }

    pub(in crate::host) fn is_builtin(&self) -> bool {
        matches!(self.code, Code::Component(Source::Embedded { .. }))
    }

    pub(in crate::host) fn on_failure(&self) -> OnFailure {
        let lenient = self.is_builtin() && builtins::INFORMING.contains(&self.name.as_str());
        self.table.on_failure.unwrap_or(if lenient { OnFailure::Warn } else { OnFailure::Block })
    }

    pub(in crate::host) fn settings(&self) -> String {
        self.table.settings.as_ref().map_or_else(|| "{}".into(), Value::to_string)
    }

    /// Whether the event is certainly none of its business, as far as that is known without its manifest.
    pub(in crate::host) fn rules_out(&self, event: &Event) -> bool {
        if self.mode() == Mode::Off || (self.untrusted && event.kind().role() != crate::protocol::Role::Gate) {
            return true;
        }
        if let Some(events) = &self.table.on {
            return !events.iter().any(|name| name == event.name());
        }
        let unconfigured = self.is_builtin() && self.table.settings.is_none();
        let default = builtins::DEFAULTS.iter().find(|(name, _)| unconfigured && *name == self.name);
        default.is_some_and(|(_, events)| !events.contains(&event.kind()))
    }

    /// Where a person would change it.
    pub(in crate::host) fn place(&self) -> String {
        match self.layers.last() {
            Some(layer) => format!("[policy.{}] in {}", self.name, layer.path.display()),
            None => format!("[policy.{}] in the config", self.name),
        }
    }

    /// The report for a policy that won't load. Nobody is locked out by a file that they never accepted.
    pub(in crate::host) fn unloadable(&self, failure: Failure) -> Report {
        let is_ours = matches!(failure.kind(), FailureKind::Timeout | FailureKind::Compiling | FailureKind::Host);
        let on_failure = if self.untrusted && !is_ours { OnFailure::Warn } else { self.on_failure() };
        Report { failure: Some(failure), undescribed: true, on_failure, ..self.report() }
    }

    /// A report with no answer in it yet.
    pub(in crate::host) fn report(&self) -> Report {
        Report {
            policy: self.name.clone(),
            scope: self.scope(),
            mode: self.mode(),
            on_failure: self.on_failure(),
            decision: None,
            failure: None,
            not_evaluated: None,
            on_rewritten_input: false,
            waived: false,
            fuel: 0,
            memory: 0,
            elapsed: std::time::Duration::ZERO,
            limits: self.described.get().map_or_else(Limits::default, |described| described.limits),
            log: String::new(),
            undescribed: false,
        }
    }
}

/// Places a message about a policy at the key that it quotes, or else at the policy's table.
pub(in crate::host) fn config_error(layers: &[Arc<Layer>], policy: &str, message: &str) -> ConfigError {
    let quoted = layers.iter().rev().find_map(|layer| Some((layer, layer.line_quoted_by(policy, message)?)));
    let place = quoted.or_else(|| layers.last().and_then(|layer| Some((layer, layer.line_of_policy(policy)?))));
    let (path, line) = place.map(|(layer, line)| (layer.path.as_path(), line)).unzip();
    ConfigError::new(path, line, format!("policy \"{policy}\": {message}"))
}

impl Described {
    pub(in crate::host) fn wants(&self, event: &Event) -> bool {
        let matches = |matcher: &Matcher| tools::selects(matcher, event);
        self.subscriptions.iter().any(|(name, matcher)| name == event.name() && matches(matcher))
            && matches(&self.matcher)
    }
}
