//! Each agent's settings for its own sandbox.

use anyhow::{Context as _, bail};
use hookcore::agents::{Agent, SettingsScope};
use serde_json::{Map, Value, json};

use super::Profile;
use super::bounds::{Bounds, Place};
use super::edits::Edit;
use crate::context::Context;
use crate::wiring::Target;

const ON: &str =
    "Its sandbox is on: commands can't read secrets files, and write only in the project, temp and tool caches.";
const BREAKS: &str = "A program that loads `.env`, or logs in with ~/.ssh or ~/.aws, now fails. To let one through, list \
    the path under `allow-paths` in [policy.protect-files.settings] and run `hookcli init --sandbox` again.";
const CODEX_PROFILE: &str = "hookcli";
const CODEX_SCAN_DEPTH: u32 = 4;

pub fn is_supported(agent: Agent) -> bool {
    [Agent::CLAUDE, Agent::CODEX, Agent::GEMINI].contains(&agent)
}

/// What the agent's sandbox is made of and isn't on `PATH`. macOS has its own, and Codex brings its own.
pub fn missing_programs(agent: Agent) -> Vec<&'static str> {
    let needed: &[_] = match agent {
        _ if !cfg!(target_os = "linux") => &[],
        _ if agent == Agent::CLAUDE => &["bwrap", "socat"],
        _ if agent == Agent::GEMINI => &["bwrap"],
        _ => &[],
    };
    needed.iter().copied().filter(|program| which::which(program).is_err()).collect()
}

pub(super) fn of(target: &Target, bounds: &Bounds, context: &Context) -> anyhow::Result<Profile> {
    let mut profile = match target.agent {
        agent if agent == Agent::CLAUDE => claude(bounds),
        agent if agent == Agent::CODEX => codex(target, bounds, context)?,
        agent if agent == Agent::GEMINI => gemini(target, bounds, context)?,
        agent => bail!("--sandbox knows only {}, not {}", super::supported_titles(), agent.title()),
    };
    profile.notes.splice(..0, [ON.into(), BREAKS.into()]);
    let missing = missing_programs(target.agent);
    if !missing.is_empty() {
        profile.notes.push(format!("No command will run until you install: {}.", missing.join(", ")));
    }
    Ok(profile)
}

/// A relative path under `sandbox` would start at `~/.claude`. One in a permission rule starts at the project, and
/// Claude Code adds those to its sandbox.
fn claude(bounds: &Bounds) -> Profile {
    let mut edits = vec![
        Edit::set("sandbox.enabled", true),
        Edit::set("sandbox.failIfUnavailable", true),
        Edit::set("sandbox.allowUnsandboxedCommands", false),
        // Otherwise turning the sandbox on would end the user's prompts.
        Edit::Default("sandbox.autoAllowBashIfSandboxed".into(), false.into()),
    ];
    for (places, tool, key) in [(&bounds.unreadable, "Read", "denyRead"), (&bounds.unwritable, "Edit", "denyWrite")] {
        edits.extend(places.iter().map(|place| match place {
            Place::InProject(glob) => Edit::item("permissions.deny", format!("{tool}(./{glob})")),
            Place::Fixed(glob) => Edit::item(&format!("sandbox.filesystem.{key}"), glob.clone()),
        }));
    }
    edits.extend(bounds.writable.iter().map(|path| Edit::item("sandbox.filesystem.allowWrite", path.clone())));
    let note = "Claude Code asks before a command reaches a new host. Its `sandbox.excludedCommands` run outside.";
    Profile { beside_hooks: edits, other: None, notes: vec![note.into()] }
}

fn codex(target: &Target, bounds: &Bounds, context: &Context) -> anyhow::Result<Profile> {
    let (mut fixed, mut in_project) = (Map::new(), Map::new());
    let real = |path: &str| path.strip_prefix("~/").map_or_else(|| path.into(), |rest| context.dirs.home.join(rest));
    fixed.insert("glob_scan_max_depth".into(), CODEX_SCAN_DEPTH.into());
    fixed.extend(bounds.writable.iter().map(|path| (path.clone(), "write".into())));
    let mut notes =
        vec!["Commands have no network, and `codex --sandbox` or a `sandbox_mode` switches all this off.".into()];
    for (places, access) in [(&bounds.unwritable, "read"), (&bounds.unreadable, "deny")] {
        for place in places {
            let (table, glob) = match place {
                Place::InProject(glob) => (&mut in_project, glob),
                Place::Fixed(glob) if real(glob).starts_with(&context.dirs.data) => {
                    (&mut fixed, &glob.trim_end_matches("/snapshots").to_owned())
                }
                // On Linux, Codex won't start if it has to cover paths in a folder that is missing.
                Place::Fixed(glob) if !glob.contains(['*', '?', '[']) && !real(glob).exists() => continue,
                Place::Fixed(glob) => (&mut fixed, glob),
            };
            if access == "read" && glob.contains(['*', '?', '[']) {
                notes.push(format!("Codex takes no glob for what is read-only, so only the hook protects `{glob}`."));
            } else {
                table.insert(glob.clone(), access.into());
            }
        }
    }
    fixed.insert(":workspace_roots".into(), in_project.into());
    let edits = vec![
        Edit::Set("sandbox_mode".into(), Value::Null),
        Edit::set("default_permissions", CODEX_PROFILE),
        Edit::set(&format!("permissions.{CODEX_PROFILE}"), json!({"extends": ":workspace", "filesystem": fixed})),
    ];
    let file = target.file.parent().context("its settings are in no folder")?.join("config.toml");
    Ok(Profile { beside_hooks: Vec::new(), other: Some((file, edits)), notes })
}

/// It hides `.env` by itself, and otherwise only what a project's `.geminiignore` lists.
fn gemini(target: &Target, bounds: &Bounds, context: &Context) -> anyhow::Result<Profile> {
    let mut edits = vec![Edit::set("security.toolSandboxing", true)];
    let mut profile = Profile { beside_hooks: Vec::new(), other: None, notes: Vec::new() };
    if target.scope == SettingsScope::Project {
        let lines = bounds.unreadable.iter().filter_map(|place| match place {
            Place::InProject(glob) => Some(Edit::item("", format!("/{glob}"))),
            Place::Fixed(_) => None,
        });
        profile.other = Some((crate::wiring::places(context)?.project().join(".geminiignore"), lines.collect()));
    } else {
        let caches = bounds.writable.iter().filter_map(|path| Some(context.dirs.home.join(path.strip_prefix("~/")?)));
        let caches = caches.filter(|path| path.is_dir()).map(|path| path.to_string_lossy().into_owned());
        edits.extend(caches.map(|path| Edit::item("tools.sandboxAllowedPaths", path)));
        profile
            .notes
            .push("To hide more of a project than its `.env` files, run this there with --scope project.".into());
    }
    profile.notes.push("Gemini CLI can hide nothing outside the project, and its commands have no network.".into());
    Ok(Profile { beside_hooks: edits, ..profile })
}
