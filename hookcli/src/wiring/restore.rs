//! Puts our hooks back after a change to an agent's settings was refused.
//!
//! A refusal keeps the old settings for the running session only. The file stays changed, and the next session
//! would start unguarded.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};
use hookcore::agents::edits::{self, Accepted};
use hookcore::agents::{Agent, SettingsScope};
use hookcore::engine::{SettingsFile, Source};
use hookcore::store::files::{read_limited, write_atomic, write_new};
use hookcore::{Decision, Event, EventKind, Verdict};

use super::document::Document;
use super::{file, places_in};
use crate::context::Context;
use crate::terminal::{line, text};

/// The rule of `protect-files` that refuses such a change.
const RULE: &str = "guard.config-change";
/// An agent shows nobody the answer to a ConfigChange, so the message waits in this file for an event that it shows.
const UNTOLD: &str = "settings-edits/untold-v1.txt";

/// Mends the file that `decision` refuses, or passes on the word of an earlier mending.
pub fn follow_up(event: &Event, decision: &mut Decision, context: &Context) {
    let untold = context.dirs.data.join(UNTOLD);
    let waiting = || std::fs::read_to_string(&untold).ok();
    let message = match event.kind() {
        EventKind::ConfigChange if is_refused(decision) => {
            let told = changed_file(event, context).and_then(|path| mend(Agent::of(event), &path, context));
            let Some(told) = told else { return };
            let others = waiting().filter(|earlier| *earlier != told);
            write_atomic(
                &untold,
                others.map_or_else(|| told.clone(), |earlier| format!("{earlier}\n{told}")).as_bytes(),
            )
            .ok();
            told
        }
        EventKind::SessionStart | EventKind::UserPromptSubmit | EventKind::PreToolUse => {
            let Some(told) = waiting().filter(|_| std::fs::remove_file(&untold).is_ok()) else { return };
            told
        }
        _ => return,
    };
    let earlier = decision.extra.user_message.take();
    decision.extra.user_message = Some(earlier.into_iter().chain([text(&message)]).collect::<Vec<_>>().join("\n"));
}

/// The decision names only its first rule, and its reason names them all.
fn is_refused(decision: &Decision) -> bool {
    decision.verdict == Verdict::Deny && decision.reason.as_deref().is_some_and(|reason| reason.contains(RULE))
}

fn changed_file(event: &Event, context: &Context) -> Option<PathBuf> {
    if let Some(path) = event.text("file_path") {
        return Some(Path::new(event.cwd()).join(path));
    }
    let scope = event.text("source")?.strip_suffix("_settings")?;
    let scope = SettingsScope::ALL.iter().find(|known| known.name() == scope)?;
    let project = event.origin().session_dir.as_deref().unwrap_or(Path::new(event.cwd()));
    Agent::of(event).settings_file(*scope, &places_in(&context.dirs.home, project))
}

/// What to tell the user. None if another hook has mended it already.
fn mend(agent: Agent, path: &Path, context: &Context) -> Option<String> {
    if edits::is_own(&context.dirs.data, path) {
        return None;
    }
    let harm =
        format!("hookcli: a change to {} would have left the next session unguarded", line(&path.to_string_lossy()));
    let leave = "To turn the hook off, run `hookcli uninstall`.";
    Some(match put_back(agent, path, context) {
        Ok(None) => format!("{harm}, so the hook was put back. The rest of the change is kept. {leave}"),
        Ok(Some(copy)) => format!(
            "{harm}, since {} can't use the file like that. It now holds only the hook: correct {} and move it back.",
            agent.title(),
            line(&copy.to_string_lossy())
        ),
        Err(error) => format!("{harm}, and the hook could not be put back: {error:#}. Run `hookcli init`."),
    })
}

/// Returns where the changed file was set aside, if nothing of it could be kept in place.
fn put_back(agent: Agent, path: &Path, context: &Context) -> anyhow::Result<Option<PathBuf>> {
    let accepted = edits::accepted(&context.dirs.data, path).context("how it was registered is not known")?;
    file::check_writable(path)?;
    let (mended, copy) =
        match file::read_settings(path).and_then(|old| mended(agent, &old.unwrap_or_default(), &accepted)) {
            Ok(mended) => (mended, None),
            Err(error) if accepted.settings.is_none() => return Err(error),
            Err(_) => (mended(agent, "", &accepted)?, Some(set_aside(path)?)),
        };
    super::record(context, path, Some(&mended), None)?;
    file::write(path, super::stray_bytes::encode(&mended))?;
    Ok(copy)
}

fn mended(agent: Agent, old: &str, accepted: &Accepted) -> anyhow::Result<String> {
    let document = Document::parse(old)?;
    document.check_for(agent)?;
    if !accepted.disabled {
        document.remove_key("disableAllHooks");
    }
    let Some(ours) = &accepted.settings else {
        document.uninstall();
        return Ok(document.text());
    };
    document.install(ours)?;
    let text = document.text();
    if SettingsFile::parse(Source::User, "", &text).problems.iter().any(|problem| problem.drops_file) {
        bail!("the agent would ignore it");
    }
    Ok(text)
}

/// Copies the file to a name beside it that no earlier copy has.
fn set_aside(path: &Path) -> anyhow::Result<PathBuf> {
    let content = read_limited(path, file::MAX_BYTES)?;
    let mut copies = (1..1000).map(|number| path.with_extension(format!("json.refused-{number}")));
    let copy = copies.find(|copy| copy.symlink_metadata().is_err()).context("too many copies of it")?;
    write_new(&copy, &content)?;
    Ok(copy)
}
