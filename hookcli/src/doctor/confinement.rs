//! The agents' own sandboxes and Claude Code's shell prefix, where `init` has set them up.

use hookcore::agents::{Agent, Places};
use serde::Serialize;

use super::{Finding, Rule};
use crate::context::Context;
use crate::wiring::{self, Target, sandbox, shell_prefix};

/// Whether `init --sandbox` is in force for an agent that has our hooks.
#[derive(Serialize)]
pub struct Sandbox {
    pub agent: Agent,
    pub on: bool,
}

pub fn check(agents: &[Agent], places: &Places, context: &Context, findings: &mut Vec<Finding>) -> Vec<Sandbox> {
    let mut sandboxes: Vec<Sandbox> = Vec::new();
    for (target, _) in wiring::installed(agents, places) {
        let agent = target.agent;
        if shell_prefix::named_in(&target.file).is_some_and(|script| !script.is_file()) {
            let message = "the shell prefix that it names is gone, so every command and hook fails.";
            let finding = Finding::problem(Rule::MissingScript, message, format!("Run `{}`.", init(&target)));
            findings.push(finding.of(agent).at(&target.file, "/env/CLAUDE_CODE_SHELL_PREFIX"));
        }
        if sandbox::is_supported(agent) {
            let on = check_sandbox(&target, context, findings);
            match sandboxes.iter_mut().find(|known| known.agent == agent) {
                Some(known) => known.on |= on,
                None => sandboxes.push(Sandbox { agent, on }),
            }
        }
    }
    sandboxes
}

fn init(target: &Target) -> String {
    format!("hookcli init --agent {} --scope {}", target.agent, target.scope)
}

fn check_sandbox(target: &Target, context: &Context, findings: &mut Vec<Finding>) -> bool {
    const SWITCHES: [&str; 4] = ["sandbox.enabled", "security.toolSandboxing", "default_permissions", "sandbox_mode"];
    let again = format!("Run `{} --sandbox`, or the same with --no-sandbox.", init(target));
    let mut report =
        |message: String, fix: &str| findings.push(Finding::problem(Rule::Sandbox, message, fix).of(target.agent));
    let drifted = match sandbox::drift(target, context) {
        Ok(Some(drifted)) => drifted,
        Ok(None) => return false,
        Err(error) => {
            report(format!("its sandbox can't be checked: {error:#}."), &again);
            return false;
        }
    };
    if !drifted.is_empty() {
        report(format!("its sandbox has drifted from the config, at {}.", drifted.join(", ")), &again);
    }
    let missing = sandbox::missing_programs(target.agent).join(" and ");
    if !missing.is_empty() {
        report(
            format!("its sandbox needs {missing}, so no command runs."),
            "Install the packages `bubblewrap` and `socat`.",
        );
    }
    !drifted.iter().any(|key| SWITCHES.contains(&key.as_str()))
}
