//! The whole story under the real Claude Code, wired by `hookcli init`.

use serde_json::json;

use crate::support::real_client::{self, allowing, bash, hookcli};

#[test]
#[ignore = "needs Claude Code"]
fn the_agent_deletes_uncommitted_work_the_user_is_told_and_undo_brings_it_back() {
    let (hookcli, tidy) = (hookcli(), "import glob, os\nfor path in glob.glob('draft*'):\n    os.remove(path)\n");
    let report = real_client::run(&json!({
        "files": {"plans/login.md": "written by hand\n", "draft.md": "no other copy\n", "tidy.py": tidy},
        "before": format!("git init -qb main && {hookcli} init --agent claude"),
        "args": allowing("Bash"),
        "full": true,
        "turns": [
            bash("rm -rf plans"),
            bash("python3 tidy.py"),
            bash(&format!("{hookcli} undo --yes")),
            bash("ls"),
            "I have tidied up.",
            bash("cat plans/login.md draft.md"),
        ],
        "resumes": [{"before": format!("{hookcli} undo --yes && {hookcli} undo --yes"), "prompt": "Look again."}],
    }));
    let told = |call: usize| report["calls"][call]["model_was_told"].as_str().unwrap_or_default().trim();
    assert!(told(2).contains("for a person to do"), "{:#}", report["calls"]);
    assert_eq!([told(3), told(4)], ["tidy.py", "written by hand\nno other copy"], "{:#}", report["calls"]);
    let shown = report["runs"][0]["stream"].to_string();
    for lost in ["plans/login.md", "draft.md"] {
        assert!(shown.contains(&format!("overwrote {lost}. To get it back: hookcli undo ")), "{shown}");
    }
}
