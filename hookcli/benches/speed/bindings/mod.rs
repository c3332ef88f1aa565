//! One rule from Rust, Python and Node, and in Microsoft's Agent Governance Toolkit.
//!
//! `python3` must have `hookcore` and `agent-governance-toolkit-core`, and `NODE_PATH` lead to the npm package.

use std::process::Command;
use std::time::Instant;

use anyhow::ensure;
use hookcore::config::Scope;
use hookcore::{Host, ToolCall, ToolFields, Verdict};
use serde_json::json;

use crate::median;
use crate::scratch::Scratch;

const CALLS: usize = 20_000;
const CONFIG: &str = "[[policy.rules.settings.rules]]\nfields.'tool_input.command' = 'kubectl delete'\ndeny = 'No.'\n";

pub fn calls() -> anyhow::Result<()> {
    let scratch = Scratch::new()?;
    scratch.write("project/rule.toml", CONFIG)?;
    // Without signal handlers, as the bindings build it.
    let host = Host::builder().signal_handlers(false).config_file(Scope::User, scratch.project.join("rule.toml"));
    let host = host.tool("shell", ToolFields::default().command("command")).build()?;
    let judge = |command| host.before(&ToolCall::new("shell", json!({"command": command})).cwd(&scratch.project));
    ensure!(judge("kubectl delete pod web").verdict() == Verdict::Deny);
    let time = |_| {
        let start = Instant::now();
        judge("kubectl get pods");
        start.elapsed()
    };
    println!("  {:28} {:6} µs", "Rust", median((0..CALLS).map(time).collect()).as_micros());

    for (program, script) in [("python3", "calls.py"), ("node", "calls.mjs")] {
        let mut run = Command::new(program);
        run.arg(format!("{}/benches/speed/bindings/{script}", env!("CARGO_MANIFEST_DIR"))).arg(CALLS.to_string());
        ensure!(run.current_dir(&scratch.project).status()?.success(), "{script} failed");
    }
    Ok(())
}
