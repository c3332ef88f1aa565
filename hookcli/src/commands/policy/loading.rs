//! Loads a policy on its own, away from any config, to learn its manifest.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use anyhow::{Context as _, anyhow, bail};
use hookcore::config::Manifest;
use hookcore::{Failure, FailureKind, Host, Policy};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

use super::fetch::{self, Component};
use crate::context::Context;
use crate::terminal::line;

/// Settings on the command line. A manifest can depend on them, and a policy can refuse to load without.
#[derive(Debug, Default, clap::Args)]
pub struct SettingFlags {
    /// One of the policy's settings, such as namespace=prod or 'hosts=["a", "b"]'
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = setting)]
    pub settings: Vec<(String, toml_edit::Value)>,
}

fn setting(text: &str) -> anyhow::Result<(String, toml_edit::Value)> {
    let (key, value) = text.split_once('=').context("write it as KEY=VALUE")?;
    let value = value.trim();
    // A bare word is a string, since shells eat its quotes.
    let parsed =
        if value.starts_with(['[', '{', '"', '\'']) { value.parse()? } else { value.parse().unwrap_or(value.into()) };
    Ok((key.trim().to_owned(), parsed))
}

impl SettingFlags {
    /// These on top of `earlier`.
    pub fn over(&self, earlier: Option<Value>) -> anyhow::Result<Value> {
        let mut all = earlier.and_then(|earlier| earlier.as_object().cloned()).unwrap_or_default();
        let given: toml_edit::Table = self.settings.iter().cloned().collect();
        all.extend(toml::from_str::<serde_json::Map<_, _>>(&given.to_string())?);
        Ok(all.into())
    }
}

/// The manifest of a component that came from `source`.
pub fn manifest_of(
    component: &Component,
    settings: Value,
    source: &str,
    context: &Context,
) -> anyhow::Result<Manifest> {
    let policy = Policy::bytes("component", component.bytes.as_slice()).settings(settings);
    manifest(policy, context).map_err(|error| {
        let is_settings = error.downcast_ref::<Failure>().is_some_and(|failure| failure.kind() == FailureKind::Config);
        let cause =
            error.downcast_ref::<Failure>().map_or_else(|| error.to_string(), |failure| failure.cause().to_owned());
        let hint = if is_settings { "\nGive its settings with --set KEY=VALUE." } else { "" };
        anyhow!("cannot load {}: {cause}{hint}", fetch::shown(source))
    })
}

/// Compiles the policy into the cache, and asks it to describe itself.
pub fn manifest(policy: Policy, context: &Context) -> anyhow::Result<Manifest> {
    let host = Host::builder().cache_dir(&context.dirs.cache).home_dir(&context.dirs.home).policy(policy).build_lazy();
    if let Some(error) = host.config_errors(&context.dirs.home).first() {
        bail!("{error}");
    }
    let message = "Compiling to native code, once; Python and JavaScript take 10 to 20 seconds";
    let loaded = with_progress(message, || host.policies(&context.dirs.home)).pop().context("there is no policy")?;
    match loaded.failure {
        Some(failure) => Err(failure.into()),
        None => loaded.manifest.context("it has no manifest"),
    }
}

/// Shows a spinner on a terminal, and elsewhere one line, if the work turns out to be slow.
pub fn with_progress<T>(message: &str, work: impl FnOnce() -> T) -> T {
    const PATIENCE: Duration = Duration::from_millis(1500);
    let message = line(message);
    if std::io::stderr().is_terminal() {
        let style =
            ProgressStyle::with_template("{spinner} {msg} ({elapsed})").unwrap_or(ProgressStyle::default_spinner());
        let spinner = ProgressBar::new_spinner().with_style(style).with_message(message);
        spinner.enable_steady_tick(Duration::from_millis(100));
        let result = work();
        spinner.finish_and_clear();
        return result;
    }
    let (working, finished) = std::sync::mpsc::channel::<()>();
    std::thread::spawn(move || {
        if finished.recv_timeout(PATIENCE) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
            writeln!(std::io::stderr(), "{message}...").ok();
        }
    });
    let result = work();
    drop(working);
    result
}
