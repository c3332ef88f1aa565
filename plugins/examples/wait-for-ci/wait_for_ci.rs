//! Holds `gh pr merge` until the checks of that pull request have passed.
//!
//! Nobody has to approve: the policy stops deferring by itself, so resuming the session later is enough.

use std::time::Duration;

use hookpolicy::process::Job;
use hookpolicy::{Command, Decision, Event, Kind, Manifest, OptionValue, Policy, Result, abstain, defer, deny, serde_json};
use serde::Deserialize;

/// The options of `gh pr merge` that take a value.
const VALUED: &[&str] =
    &["--repo", "-R", "--body", "-b", "--body-file", "-F", "--subject", "-t", "--author-email", "-A", "--match-head-commit"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WaitForCi {}

#[derive(Deserialize)]
struct Check {
    name: String,
    /// `pass`, `fail`, `pending`, `skipping` or `cancel`.
    bucket: String,
}

hookpolicy::export!(WaitForCi);

impl Policy for WaitForCi {
    fn manifest(&self) -> Result<Manifest> {
        Ok(Manifest::new("wait-for-ci")
            .on_matching(Kind::PreToolUse, "Bash")
            .grant_process(["gh", "pr", "checks"])
            .grant_env("GH_TOKEN")
            .timeout(Duration::from_secs(15)))
    }

    fn evaluate(&self, event: &Event) -> Result<Decision> {
        let commands = event.commands();
        let Some(last) = commands.iter().rposition(is_merge) else { return Ok(abstain()) };
        // A push, a checkout or another merge first would change what was checked.
        if commands[..last].iter().any(|command| ["git", "gh"].contains(&command.program().as_str())) {
            return Ok(deny("Run `gh pr merge` on its own, so that the checks of what it merges can be looked up."));
        }
        let Some(job) = checks_of(&commands[last]) else {
            return Ok(deny("Spell out the pull request and its repository, so that its checks can be looked up."));
        };
        let output = job.run()?;
        let checks: Vec<Check> = match serde_json::from_str(&output.stdout) {
            Ok(checks) => checks,
            Err(_) if output.stderr.contains("no checks reported") => Vec::new(),
            // An error is a failure, which blocks: a merge never goes ahead because CI couldn't be asked.
            Err(_) => return Err(format!("`gh pr checks` failed: {}", output.stderr).into()),
        };
        let is_red = |check: &&Check| !["pass", "skipping", "pending"].contains(&check.bucket.as_str());
        Ok(match checks.iter().find(is_red) {
            Some(check) => deny(format!("The check `{}` did not pass. Fix it before merging.", check.name)),
            None if checks.is_empty() || checks.iter().any(|check| check.bucket == "pending") => {
                defer("CI has not finished on this pull request.")
            }
            None => abstain(),
        })
    }
}

fn is_merge(command: &Command) -> bool {
    command.program() == "gh" && command.operands(VALUED).iter().map(|word| word.as_str()).take(2).eq(["pr", "merge"])
}

/// Asks about the same pull request, named in the same way from the same folder. `None` if that isn't known yet.
fn checks_of(merge: &Command) -> Option<Job> {
    let mut argv = vec!["gh", "pr", "checks", "--json", "name,bucket"];
    let variables = merge.env();
    match (merge.option(&["--repo", "-R"]), variables.iter().find(|(name, _)| name == "GH_REPO")) {
        (OptionValue::Absent, None) => {}
        (OptionValue::Absent, Some((_, repository))) => argv.extend(["--repo", repository.literal()?]),
        (repository, _) => argv.extend(["--repo", repository.known()?]),
    }
    if let Some(pull_request) = merge.operands(VALUED).get(2) {
        argv.extend(["--", pull_request.literal()?]);
    }
    Some(Job::new(argv).cwd(merge.cwd().literal()?))
}
