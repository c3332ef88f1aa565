//! Whether the programs that `after-edit` and `stop-gate` would run are installed.

use std::collections::BTreeSet;
use std::path::Path;

use hookcore::PolicyInfo;
use hookcore::agents::Places;
use hookcore::effects::Workspace;
use serde_json::Value;

use super::{Finding, Rule};

const TOOL_FOLDERS: [&str; 4] = ["", ".venv/bin", "venv/bin", "node_modules/.bin"];
/// How deep in a monorepo a package's own tools are looked for.
const MAX_DEPTH: usize = 3;

pub(super) fn check(policy: &PolicyInfo, places: &Places) -> Vec<Finding> {
    let (consequence, is_skipped) = match policy.name.as_str() {
        "after-edit" if policy.builtin => ("it is skipped", true),
        "stop-gate" if policy.builtin => ("that check always fails", false),
        _ => return Vec::new(),
    };
    let list = |key| policy.settings.as_ref().and_then(|settings| settings.get(key)?.as_array()).into_iter().flatten();
    let programs: BTreeSet<_> = list("checks").chain(list("tests")).filter_map(program).collect();
    let workspace = Workspace::discover(places.project(), None, places.home());
    let missing = programs.into_iter().filter(|program| !is_installed(program, &workspace));
    let finding = |program| {
        let message = format!(
            "`{}` runs `{program}`, which is neither in this project nor on PATH, so {consequence}.",
            policy.name
        );
        Finding::problem(Rule::MissingTool, message, "Install it, or take the check out.").warning_if(is_skipped)
    };
    missing.map(finding).collect()
}

fn program(check: &Value) -> Option<&str> {
    match check.get("run") {
        Some(Value::Array(words)) => {
            words.iter().filter_map(Value::as_str).find(|word| *word != "env" && !word.contains('='))
        }
        Some(only) => only.as_str(),
        None => check.get("preset")?.as_str(),
    }
}

fn is_installed(program: &str, workspace: &Workspace) -> bool {
    let program = program.trim_start_matches("{project}/");
    let has_it =
        |package: &Path| TOOL_FOLDERS.iter().any(|folder| which::which(package.join(folder).join(program)).is_ok());
    let packages = |root| {
        ignore::WalkBuilder::new(root)
            .max_depth(Some(MAX_DEPTH))
            .filter_entry(|it| it.file_name() != "node_modules")
            .build()
    };
    which::which(program).is_ok()
        || [workspace.project(), workspace.repository()]
            .into_iter()
            .flat_map(packages)
            .flatten()
            .any(|it| it.path().is_dir() && has_it(it.path()))
}
