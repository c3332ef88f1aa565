//! Whoever gets a component can read its sources, so none may hold a credential.

use std::path::Path;

use anyhow::ensure;
use hookcore::{Host, Policy, ToolCall, Verdict};
use serde_json::json;

use super::tool;
use crate::context::Context;

/// Asks `secret-scan` about each file as if it were being written.
pub fn refuse_any(root: &Path, files: &[String], context: &Context) -> anyhow::Result<()> {
    let scan = Policy::builtin("secret-scan").timeout(std::time::Duration::from_secs(60)).fuel(u64::MAX);
    let host = Host::builder().cache_dir(&context.dirs.cache).policy(scan).build()?;
    let mut found = Vec::new();
    for file in files {
        let content = String::from_utf8_lossy(&tool::read(&root.join(file))?).into_owned();
        // Elsewhere than in the project, where the scan would pass over what the file holds already.
        let outcome =
            host.before(&ToolCall::new("Write", json!({"file_path": file, "content": content})).cwd("/policy"));
        let reason = outcome.decision().reason.as_deref().filter(|_| outcome.verdict() >= Verdict::Ask);
        found.extend(reason.map(|reason| reason.split(". ").next().unwrap_or(reason).replace("/policy/", "") + "."));
    }
    ensure!(
        found.is_empty(),
        "nothing was written, since the component would give away a credential:\n  {}\nAsk for grants.secrets and write \
         {{{{secret:NAME}}}} in the request. In an example, use a placeholder that holds EXAMPLE.",
        found.join("\n  ")
    );
    Ok(())
}
