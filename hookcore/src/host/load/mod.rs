//! Gets a policy's manifest and code, starting the sandbox only when something has to run.

mod examples;

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::plan::{Concerns, Described, Entry, config_error};
use super::policy::Code;
use super::{Failure, Host};
use crate::config::{Grants, Limits, Manifest, Signature, check_event_name, sha256_hex};
use crate::engine::Matcher;
use crate::sandbox::{Budget, Fault, Guest, Permissions, Sandbox, Source};

/// How much of a manifest is wanted. Most of one is for people, and no event should wait for that to be read.
#[derive(Debug, Clone, Copy)]
enum Part {
    Brief,
    Whole,
}

/// Failures aren't kept, so a host recovers as soon as a missing file is back.
fn get_or_try<T, E>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

impl Host {
    pub(super) fn sandbox(&self) -> Result<&Sandbox, Fault> {
        get_or_try(&self.sandbox, || Sandbox::start(Arc::clone(&self.cache), &self.sandbox_options))
    }

    pub(super) fn guest<'a>(
        &self,
        entry: &'a Entry,
        source: &Source,
        digest: &str,
        deadline: Option<Instant>,
    ) -> Result<&'a Guest, Fault> {
        get_or_try(&entry.guest, || self.sandbox()?.load(source, digest, deadline))
    }

    pub(super) fn describe<'a>(&self, entry: &'a Entry, deadline: Option<Instant>) -> Result<&'a Described, Failure> {
        get_or_try(&entry.described, || {
            let settings = entry.settings();
            let (manifest, digest) = match &entry.code {
                Code::Component(source) => self.manifest(entry, source, &settings, deadline, Part::Brief)?,
                Code::Native(_) => (Manifest { name: entry.name.clone(), ..Manifest::default() }, String::new()),
            };
            Ok(self.combine(entry, manifest, digest, settings))
        })
    }

    /// With its rules and its schema, for a person to look at. None if it won't load.
    pub(super) fn whole_manifest(&self, entry: &Entry) -> Option<Manifest> {
        let described = self.describe(entry, None).ok()?;
        match &entry.code {
            Code::Component(source) => {
                Some(self.manifest(entry, source, &described.settings, None, Part::Whole).ok()?.0)
            }
            Code::Native(_) => Some(described.manifest.clone()),
        }
    }

    fn manifest(
        &self,
        entry: &Entry,
        source: &Source,
        settings: &str,
        deadline: Option<Instant>,
        part: Part,
    ) -> Result<(Manifest, String), Failure> {
        // Lowering fuel or time to hold a policy short on events shouldn't keep it from loading.
        let (default, configured) = (Limits::default(), Limits::default().overridden_by(entry.table.limits()));
        let limits = Limits {
            fuel: configured.fuel.max(default.fuel),
            timeout: configured.timeout.max(default.timeout),
            ..configured
        };
        let failure = |fault: Fault| Failure::of_policy(entry, &fault, limits, "");

        let digest = source.digest(&self.cache).map_err(failure)?;
        if let Some((file, signing)) = &entry.signed
            && signing.signer(&Signature::stored_for(file), &digest).is_none()
        {
            return Err(failure(Fault::Unsigned));
        }
        let cached = |part: Part| format!("{digest}-{:.32}.{part:?}.json", sha256_hex(settings));
        if let Some(manifest) = self.cache.read(&cached(part)).and_then(|json| serde_json::from_slice(&json).ok()) {
            return Ok((manifest, digest));
        }

        let guest = self.guest(entry, source, &digest, deadline).map_err(failure)?;
        let budget = Budget { fuel: limits.fuel, memory: limits.memory, deadline: Instant::now() + limits.timeout };
        let run = self.sandbox().map_err(failure)?.describe(guest, settings, budget);
        let refusal = |fault| match fault {
            Fault::Error(message) => {
                Failure::of_config(Some(&entry.name), &config_error(&entry.layers, &entry.name, &message))
            }
            fault => Failure::of_policy(entry, &fault, limits, &run.log),
        };
        let json = run.answer.map_err(refusal)?;
        let manifest =
            parse_manifest(&json).map_err(|cause| failure(Fault::Malformed(format!("its manifest: {cause}"))))?;
        self.try_examples(guest, &manifest.examples, settings, budget).map_err(refusal)?;
        let brief = Manifest { settings_schema: None, rules: Vec::new(), examples: Vec::new(), ..manifest.clone() };
        self.cache.write(&cached(Part::Brief), serde_json::to_vec(&brief).unwrap_or_default());
        self.cache.write(&cached(Part::Whole), json.into_bytes());
        Ok((manifest, digest))
    }

    fn combine(&self, entry: &Entry, manifest: Manifest, digest: String, settings: String) -> Described {
        // The user's own settings are what a built-in derives its needs from, so they imply the grants and limits.
        let implied = entry.is_builtin() && !entry.untrusted;
        let limits = if implied { Limits::default().overridden_by(manifest.limits) } else { Limits::default() };
        let granted =
            entry.table.grants().unwrap_or_else(|| if implied { manifest.grants.clone() } else { Grants::default() });
        let matcher = |text: &Option<String>| Matcher::new(text.as_deref().unwrap_or_default());
        let subscriptions = match &entry.table.on {
            Some(events) => events.iter().map(|event| (event.clone(), matcher(&None))).collect(),
            None => manifest.on.iter().map(|on| (on.event.clone(), matcher(&on.matcher))).collect(),
        };
        let set = limits.overridden_by(entry.table.limits());
        // A guard whose limits are too low should fail at once, and not only on the first dangerous call.
        let is_held_short = set.fuel < limits.fuel || set.timeout < limits.timeout || set.memory < limits.memory;
        let concerns = Concerns::of(&manifest).ok().filter(|_| !(entry.is_builtin() && is_held_short));
        Described {
            digest,
            settings,
            limits: set,
            has_side_effects: match &entry.code {
                Code::Component(_) => granted.has_side_effects() && manifest.grants.has_side_effects(),
                Code::Native(handler) => handler.has_side_effects(),
            },
            permissions: Arc::new(Permissions {
                policy: entry.name.clone(),
                identity: entry.identity.clone(),
                requested: manifest.grants.clone(),
                granted,
                data_dir: self.environment.data_dir.clone(),
                model: entry.model.clone(),
                proxy: entry.proxy.clone(),
            }),
            subscriptions,
            matcher: matcher(&entry.table.matcher),
            concerns: concerns.unwrap_or_default(),
            manifest,
        }
    }
}

fn parse_manifest(json: &str) -> Result<Manifest, String> {
    let manifest: Manifest = serde_json::from_str(json).map_err(|error| error.to_string())?;
    for subscription in &manifest.on {
        check_event_name(&subscription.event)?;
        let matcher = Matcher::new(subscription.matcher.as_deref().unwrap_or_default());
        if let Some(error) = matcher.error() {
            return Err(format!("the matcher `{}` is not a valid regular expression: {error}", matcher.as_str()));
        }
    }
    Concerns::of(&manifest).map_err(|error| format!("in `paths`: {error}"))?;
    Ok(manifest)
}
