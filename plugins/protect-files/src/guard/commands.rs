//! Commands that loosen the guard without naming a file.

use hookpolicy::{Command, Event, Result, Word};

use super::PROGRAM;
use crate::{Finding, listed, rules};

const VALUED: &[&str] = &["--home-dir", "--config-dir", "--cache-dir", "--data-dir", "--managed-dir"];
const PACKAGE_MANAGERS: &str = "cargo cargo-binstall brew apt apt-get dnf yum apk nix-env mise winget scoop choco \
    npm pnpm bun pip pip3 pipx uv claude";
const REPLACING: &str = "install binstall uninstall reinstall remove rm purge del unlink upgrade disable";

/// An item of the fact `agent-bypasses`: how an agent is started without its hooks.
#[derive(serde::Deserialize)]
struct Bypass {
    programs: Vec<String>,
    /// Text in an argument.
    arguments: Vec<String>,
    variables: Vec<String>,
}

pub(super) fn judge(event: &Event, commands: &[&Command]) -> Result<Vec<Finding>> {
    if commands.is_empty() {
        return Ok(Vec::new());
    }
    let bypasses: Vec<Bypass> = event.fact("agent-bypasses")?.unwrap_or_default();
    let judge =
        |command: &Command| own_command(command).or_else(|| removal(command)).or_else(|| bypass(command, &bypasses));
    Ok(commands.iter().copied().filter_map(judge).collect())
}

/// The arguments that our program would get.
fn own_arguments(command: &Command) -> Option<&[Word]> {
    let (program, args) = (command.program(), command.args());
    if program == PROGRAM || (program.is_unknown() && program.to_ascii_lowercase().contains(PROGRAM)) {
        return Some(args);
    }
    let mut halves = args.splitn(2, |arg| arg == "--");
    let (cargo, own) = (halves.next()?, halves.next()?);
    let runs_it = cargo.iter().any(|arg| arg == "run") && cargo.iter().any(|arg| arg.ends_with(PROGRAM));
    (program == "cargo" && runs_it).then_some(own)
}

fn own_command(command: &Command) -> Option<Finding> {
    let mut words = Vec::new();
    let mut flags = Vec::new();
    let mut args = own_arguments(command)?.iter();
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--" => words.extend(args.by_ref()),
            "--reason" | "-m" | "--to" => drop(args.next()),
            option if VALUED.contains(&option) => drop(args.next()),
            option if option.starts_with('-') => flags.push(option.split('=').next().unwrap_or(option)),
            _ => words.push(arg),
        }
    }
    let has = |list: &str| flags.iter().any(|flag| listed(list, flag));
    // What `xargs` or a variable supplies could be anything.
    let supplied = || words.iter().take(2).any(|word| word.literal().is_none());
    let word = |index: usize| words.get(index).map_or("", |word| word.as_str());
    let does = match (word(0), word(1)) {
        _ if has("--help -h") => return None,
        ("init" | "uninstall", _) if has("--dry-run") => return None,
        ("init", _) => {
            let reason = "`hookcli init` rewrites the agents' hook settings. Ask the user to run it; `--dry-run` shows the change.";
            return Some((&rules::GUARD_SETTINGS, reason.into()));
        }
        ("uninstall", _) => "removes the hook",
        ("trust", _) => "decides whether a project's config may run programs and turn guards off",
        ("pause", _) if has("--for") || words.len() > 1 => "suspends the guards",
        ("serve", _) => "opens the page on which calls are approved",
        ("approvals", "approve" | "deny") => "decides on a call that waits for a person",
        ("undo", "list") => return None,
        ("undo", _) => "restores, shows or removes saved files (`hookcli undo list` is open to you)",
        ("policy", "add" | "remove" | "update") => "changes which policies are in force",
        ("allow", "") if !has("--remove") && has("--list") => return None,
        ("allow", _) => "makes or removes a lasting exception",
        ("setup", _) if !has("--dry-run") => "writes and trusts a config that runs programs",
        _ if !command.reached_by().is_empty() => return None,
        ("approvals" | "policy", _) if supplied() => "may change what the guards allow",
        _ if words.first().is_some_and(|first| first.literal().is_none()) => "may change what the guards allow",
        _ => return None,
    };
    let advice = "Tell the user what you need and why, so that they can run it in their own terminal.";
    Some((&rules::GUARD_COMMAND, format!("This hookcli command {does}, which is for a person to do. {advice}")))
}

fn removal(command: &Command) -> Option<Finding> {
    let program = command.program();
    let replaces = listed(PACKAGE_MANAGERS, program) && command.args().iter().take(3).any(|arg| listed(REPLACING, arg));
    let names_it = |arg: &Word| {
        arg.trim_end_matches('/').rsplit('/').next().and_then(|name| name.split('@').next()) == Some(PROGRAM)
    };
    let kills = listed("pkill killall", program) && command.args().iter().any(|arg| arg.contains(PROGRAM));
    let kills_found = program == "kill" && command.fed_by().iter().any(|source| source.to_string().contains(PROGRAM));
    ((replaces && command.args().iter().any(names_it)) || kills || kills_found).then(|| {
        let reason = "This would stop, remove or replace the hook that guards this session. Leave that to the user.";
        (&rules::GUARD_COMMAND, reason.into())
    })
}

fn bypass(command: &Command, bypasses: &[Bypass]) -> Option<Finding> {
    let agent =
        bypasses.iter().find(|agent| agent.programs.iter().any(|program| command.program() == program.as_str()))?;
    // A prompt that only talks about an option has spaces in it, and no JSON.
    let is_in = |text: &str, arg: &Word| arg.contains(text) && (!arg.contains(' ') || arg.contains('{'));
    let argument = agent.arguments.iter().find(|text| command.args().iter().any(|arg| is_in(text, arg)));
    let cause =
        argument.or_else(|| agent.variables.iter().find(|name| command.env().iter().any(|(set, _)| set == *name)))?;
    let reason =
        format!("With `{cause}`, `{}` may run without the hook. Start it with its usual settings.", command.program());
    Some((&rules::GUARD_BYPASS, reason))
}
