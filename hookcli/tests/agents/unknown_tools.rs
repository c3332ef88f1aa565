//! Tools that the guards can't read are named, with the config that would describe them.

use serde_json::json;

use crate::support::Home;
use crate::{CLAUDE, FORCE_PUSH, assert_mentions, hookcli};

#[test]
fn the_suggested_table_makes_the_guards_see_the_tool() {
    let calls = [
        ("frobnicate", json!({"line": FORCE_PUSH, "tries": 1}), "command = \"line\""),
        ("mcp__box__terminal", json!({"keys": FORCE_PUSH}), "command = \"keys\""),
        ("put.text", json!({"body": "A=1", "outFile": ".claude/settings.json"}), "write = \"outFile\""),
        ("Read", json!({"location": ".env"}), "read = \"location\""),
    ];
    for (tool, input, line) in calls {
        let home = Home::new();
        CLAUDE.init(&home);
        home.run(&home.tool(tool, input.clone()));
        assert_mentions(&hookcli(&home, &["log"]).stdout, &["not understood", line]);
        assert_mentions(&hookcli(&home, &["doctor"]).stdout, &["[unknown-tool]", tool, line]);

        home.config(hookcli(&home, &["log", "--json"]).json()["unknown_tool"].as_str().unwrap());
        let ran = home.run(&home.tool(tool, input));
        assert!(ran.verdict() != "none" && !ran.stdout.contains("unreadable"), "{tool}: {ran:?}");
        assert!(!hookcli(&home, &["doctor"]).stdout.contains("unknown-tool"));
    }
}

#[test]
fn tools_that_are_understood_or_unrelated_are_not_named() {
    let home = Home::new();
    home.run(&home.bash("ls"));
    home.run(&home.tool("TaskCreate", json!({"subject": "Tidy up"})));
    home.run(&home.tool("mcp__issues__search", json!({"query": "crash"})));
    home.run(&home.tool("mcp__fs__read_file", json!({"path": "a.txt"})));
    assert!(!hookcli(&home, &["log"]).stdout.contains("not understood"));
}
