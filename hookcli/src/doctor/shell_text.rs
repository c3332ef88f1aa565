//! Mistakes in a hook's own code: variables that no agent sets, and bash where the shell is not bash.

use std::path::Path;

use hookcore::engine::{Action, Shell};

use super::{Finding, Patient, Rule};

/// Blog posts and models have made these up. The event is on standard input.
const NEVER_SET: [&str; 9] = [
    "CLAUDE_TOOL_",
    "CLAUDE_FILE",
    "CLAUDE_EDITED_",
    "CLAUDE_BASH_COMMAND",
    "CLAUDE_COMMAND",
    "CLAUDE_USER_PROMPT",
    "CLAUDE_NOTIFICATION",
    "TOOL_INPUT",
    "TOOL_NAME",
];
const BASH_ONLY: [&str; 5] = ["[[ ", "<<<", " source ", "< <(", "-o pipefail"];

pub(super) fn check(patient: Patient, scripts: &[String]) -> Vec<Finding> {
    let Action::Command { command, args, shell, .. } = &patient.handler.hook.action else { return Vec::new() };
    if patient.survey.settings.is_none() {
        return Vec::new();
    }
    let line = (args.is_none() && *shell == Shell::Bash).then_some(command);
    let own = patient.handler.hook.action.to_string();
    let all = scripts.iter().fold(own, |all, script| all + "\n" + &without_comments(script));
    let under_sh = scripts.iter().filter(|script| script.starts_with("#!/bin/sh") && !command.contains("bash "));
    let needs_bash = line.into_iter().chain(under_sh).find_map(|code| needs_bash(patient, code));
    unset_variable(patient, &all).into_iter().chain(needs_bash).collect()
}

fn without_comments(script: &str) -> String {
    script.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n")
}

fn unset_variable(patient: Patient, code: &str) -> Option<Finding> {
    let is_read = |before: &str| {
        let before = before.trim_end_matches(['"', '\'', '\\']);
        ["$", "${", "env.", "env[", "environ[", "environ.get(", "getenv(", "$env:"]
            .iter()
            .any(|way| before.ends_with(way))
    };
    let uses = NEVER_SET.iter().flat_map(|start| code.match_indices(start)).filter_map(|(at, _)| {
        let (before, rest) = code.split_at_checked(at)?;
        rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().filter(|_| is_read(before))
    });
    let in_settings =
        |name: &str| patient.survey.settings.as_ref().is_some_and(|settings| settings.env().contains_key(name));
    let is_assigned = |name: &str| {
        code.contains(&format!("{name}="))
            || code.lines().any(|it| it.contains("read ") && it.contains(&format!(" {name}")))
    };
    let name = uses.into_iter().find(|name| !is_assigned(name) && !in_settings(name))?;
    let message = format!("it reads ${name}, which the agent never sets, so it always sees nothing there.");
    let fix = "Read the event from standard input, as in: jq -r .tool_input.file_path";
    let has_fallback = ["stdin", "$(cat)", "$(cat -)"].iter().any(|sign| code.contains(sign));
    Some(patient.problem(Rule::UnsetVariable, "command", message, fix).warning_if(has_fallback))
}

fn needs_bash(patient: Patient, code: &str) -> Option<Finding> {
    let bare = format!(" {}", unquoted(&without_comments(code)).replace(['\n', ';', '&'], " "));
    let found = BASH_ONLY.iter().find(|syntax| bare.contains(*syntax))?.trim();
    let is_dash = Path::new("/bin/sh").canonicalize().is_ok_and(|shell| shell.ends_with("dash"));
    let place = if is_dash { "here" } else { "on Debian and Ubuntu" };
    let message = format!("`{found}` is bash's, and this runs under /bin/sh, which {place} is dash and fails on it.");
    let fix = "Wrap the command in bash -c '…', or start the script with #!/usr/bin/env bash.";
    Some(patient.problem(Rule::NeedsBash, "command", message, fix).warning_if(!is_dash))
}

/// What is in quotes is text, or another shell's code.
fn unquoted(code: &str) -> String {
    let (mut bare, mut quote, mut characters) = (String::new(), None, code.chars());
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None | Some('"'), '\\') => drop(characters.next()),
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (None, _) => bare.push(character),
            _ => {}
        }
    }
    bare
}
