//! The audit log, the approvals and policies' state, which the canary doesn't touch because it is a dry run.

use std::path::Path;

use hookcore::{Host, Trouble};

use super::{Finding, Rule};

pub(super) fn check(host: &Host, project: &Path) -> Vec<Finding> {
    // A config that can't be used is reported by itself.
    host.oversight(Some(project)).iter().flat_map(|oversight| oversight.check()).map(finding).collect()
}

fn finding(trouble: Trouble) -> Finding {
    const MEND_FOLDER: &str = "Free some disk space, or mend the folder's owner and permissions.";
    let move_aside = |lost| format!("{MEND_FOLDER} If the file is damaged, move it aside, which loses {lost}.");
    match trouble {
        Trouble::RequiredLog(error) => {
            let message = format!("the audit log is required and can't be written, so calls are blocked: {error}.");
            Finding::problem(Rule::AuditLog, message, MEND_FOLDER)
        }
        Trouble::Log(error) => {
            Finding::problem(Rule::AuditLog, format!("decisions are not being logged: {error}."), MEND_FOLDER).warning()
        }
        Trouble::LocalApprovals(error) => {
            let message = format!("held calls are blocked, and no block can be lifted: {error}.");
            Finding::problem(Rule::Approvals, message, move_aside("the requests that wait"))
        }
        Trouble::RemoteApprovals(error) => {
            let message = format!("held calls are blocked, and no block can be lifted: {error}.");
            let fix =
                "Check `url` under [approvals]. A server takes the token that `hookcli serve token ask` prints there.";
            Finding::problem(Rule::Approvals, message, fix)
        }
        Trouble::State(error) => {
            let message = format!("policies that keep state fail: {error}.");
            Finding::problem(Rule::State, message, move_aside("what they have stored"))
        }
        other => Finding::problem(Rule::Config, other.to_string(), "Mend what it names."),
    }
}
