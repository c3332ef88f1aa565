//! `hookcli setup`

use serde_json::json;

use crate::{Project, assert_mentions, assert_silent, objection};

fn monorepo() -> Project {
    let project = Project::new("");
    let web = json!({"scripts": {"test": "vitest"}, "devDependencies": {"prettier": "3", "eslint": "9"}});
    let files = [
        ("api/pyproject.toml", "[tool.ruff]\n[tool.isort]\nprofile = 'black'"),
        ("api/uv.lock", ""),
        ("api/tests/test_a.py", ""),
        ("api/rpc/a_pb2.py", ""),
        ("my web/package.json", &format!("\u{feff}{web}")),
        ("my web/pnpm-lock.yaml", ""),
        ("my web/node_modules/x/package.json", r#"{"scripts": {"test": "x"}}"#),
        ("core/Cargo.toml", "[workspace]"),
        ("core/a/Cargo.toml", "[package]"),
        ("cli/go.mod", "module cli"),
    ];
    files.iter().for_each(|(path, text)| drop(project.home.write(path, text)));
    ["ruff", "pytest", "prettier", "eslint", "pnpm", "cargo", "go"].iter().for_each(|tool| project.spy(tool));
    project
}

#[test]
fn each_package_gets_its_own_tools() {
    let project = monorepo();
    let unasked = project.home.hookcli(&["setup"]);
    assert_mentions(&(unasked.stdout + &unasked.stderr), &["Found Python in api: ruff format", "pass --yes"]);
    assert!(!project.home.project.join(".hookcli").exists());
    assert_mentions(&project.home.hookcli(&["setup", "--yes"]).stdout, &["Written and trusted"]);

    assert_silent(&project.edit("my web/src/a.ts", ""));
    let formatted =
        ["./my web|prettier|--write|--log-level=warn|./my web/src/a.ts", "./my web|eslint|--quiet|./my web/src/a.ts"];
    assert_eq!(project.calls(), formatted);
    assert_silent(&project.stop("done"));
    let tests = [
        "./api|pytest|-q",
        "./my web|pnpm|run|test",
        "./core|cargo|clippy|--quiet|--workspace",
        "./core|cargo|test|--quiet|--workspace",
        "./cli|go|test|./...",
    ];
    assert_eq!(project.calls(), tests);

    let home = &project.home;
    let verdicts = [
        "npm install zod",
        "pip install x",
        "git commit -n",
        "pnpm add zod",
        "uv pip install x",
        "npm i -g x",
        "npm test",
    ]
    .map(|command| home.run(&home.bash(command)).verdict());
    assert_eq!(verdicts, ["deny", "deny", "deny", "none", "none", "none", "none"]);
    for file in ["api/uv.lock", "api/rpc/a_pb2.py"] {
        assert_eq!(home.run(&home.tool("Write", json!({"file_path": file, "content": ""}))).verdict(), "deny");
    }
    assert_mentions(&home.hookcli(&["setup", "--yes"]).stdout, &["nothing to add"]);
}

#[test]
fn what_is_there_is_kept_and_is_not_trusted_on_the_way() {
    let project = monorepo();
    let own = "# Ours.\r\n[policy.stop-gate.settings]\r\nchecks = [{ run = ['false'] }]\r\n";
    project.home.write(".hookcli/config.toml", own);
    assert_mentions(
        &project.home.hookcli(&["setup", "--yes"]).stdout,
        &["Kept your [policy.stop-gate]", "hookcli trust"],
    );
    assert!(project.read(".hookcli/config.toml").starts_with(own));
    assert_eq!(project.stop("done").code, 0);
    assert_eq!(project.home.hookcli(&["trust", "--yes"]).code, 0);
    assert_mentions(&objection(&project.stop("done")), &["`false`"]);
}
