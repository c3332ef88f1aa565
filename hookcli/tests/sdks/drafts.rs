//! An author's day with Python and TypeScript: what is shipped, what the language's own calls do, and quick reruns.

use crate::support::{Home, finish};
use crate::{assert_says, toolchains};

/// Put together here, so that no scanner takes this file for a leak.
pub fn token() -> String {
    format!("ghp_{}", "x7Kq9Lm2Pw4Rt6Yv8Bn1Cd3Fg5Hj0Zs2AeQu")
}

const PYTHON: &str = r#"
import importlib, os
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo
from hookpolicy import context, policy
import wording

@policy(on="UserPromptSubmit", grants={"files": {"read": ["{project}/docs"]}, "env": ["STAGE"]}, include=["data"])
def judge(event):
    return context(f"{wording.START}{eval(event.prompt)}")
"#;

fn cases(rows: &[(&str, &str, &str)]) -> String {
    let case = |(code, expect, text): &(&str, &str, &str)| {
        let key = if *expect == "failure" { "reason" } else { "context" };
        format!(
            "[[case]]\nprompt = {code:?}\nexpect = {expect:?}\n{key} = {text:?}\nfiles = {{ 'docs/a.md' = 'frozen' }}\n\
             stand-ins.env = {{ STAGE = 'prod' }}\n"
        )
    };
    rows.iter().map(case).collect()
}

fn test(home: &Home) -> crate::support::Ran {
    toolchains::shell(home, "TZ=Asia/Tokyo hookcli policy test")
}

#[test]
#[ignore = "needs componentize-py"]
fn python() {
    let home = Home::new();
    home.write("policy.py", PYTHON);
    home.write("wording.py", "START = '='");
    home.write("data/hosts.txt", "example.com");
    home.write("deploy_keys.py", format!("KEY = '{}'", token()));
    let rows = [
        ("os.path.exists('docs/a.md'), os.path.exists('docs/b.md')", "abstain", "(True, False)"),
        ("[path.name for path in Path('docs').resolve().glob('*.md')]", "abstain", "['a.md']"),
        ("Path(event.project_dir, 'docs/a.md').read_text()", "abstain", "frozen"),
        ("os.path.exists('FREEZE')", "failure", "grants.files.read"),
        ("list(Path('.').glob('*.lock'))", "failure", "grants.files.read"),
        ("open('docs/a.md', 'w')", "failure", "grants.files.write"),
        ("os.environ.get('STAGE')", "abstain", "prod"),
        ("os.getenv('CI')", "failure", "grants.env"),
        ("datetime.fromtimestamp(0).hour, datetime.now().astimezone().strftime('%z')", "abstain", "(9, '+0900')"),
        ("datetime(2026, 7, 1, tzinfo=ZoneInfo('Europe/Berlin')).isoformat()", "abstain", "+02:00"),
        ("(Path(__file__).parent / 'data/hosts.txt').read_text()", "abstain", "example.com"),
    ];
    home.write("cases.toml", cases(&rows));
    let first = test(&home);
    assert_says(&first, 0, &["11 passed"]);
    assert!(!first.stdout.contains("draft"));

    let listed = toolchains::shell(&home, "hookcli policy build --json").json();
    assert_eq!(listed["shipped"], serde_json::json!(["data/hosts.txt", "policy.py", "wording.py"]));
    home.write(
        "unshipped.toml",
        cases(&[("importlib.import_module('deploy_keys')", "failure", "ModuleNotFoundError")]),
    );
    assert_says(&toolchains::shell(&home, "hookcli policy test policy.wasm --cases unshipped.toml"), 0, &["1 passed"]);

    home.write("wording.py", "START = 1 +");
    assert_says(&test(&home), 1, &["SyntaxError", "wording.py:1"]);
    home.write("wording.py", format!("START = 'new'\nKEY = '{}'", token()));
    home.write("cases.toml", cases(&rows) + &cases(&[("1", "abstain", "new1")]));
    assert_says(&test(&home), 0, &["12 passed", "This was a draft"]);
    assert_says(
        &toolchains::shell(&home, "hookcli policy add policy.wasm"),
        1,
        &["credential", "line 2 of", "wording.py"],
    );
}

#[test]
#[ignore = "needs Node.js and npm"]
fn typescript() {
    let home = Home::new();
    let start = "hookcli policy new made --lang ts && cp -R made/. . && rm -r made && npm install --silent && npm test";
    assert_says(&toolchains::shell(&home, &format!("{start} && hookcli policy test")), 0, &["5 passed"]);

    let source = r#"import { context, policy } from "hookpolicy";
        export default policy({ name: "made", on: "UserPromptSubmit", grants: { env: ["STAGE"] } }, (event) => {
            if (event.prompt === "throw") throw new Error("mine");
            return context(String(new Function("event", `return ${event.prompt}`)(event)));
        });"#;
    // Sources that an earlier run has built would be found in the shared cache.
    home.write("policy.ts", format!("{source}\nconsole.log({:?});", home.home));
    let rows = [
        ("throw", "failure", "policy.ts:3"),
        ("[new Date(0).getHours(), new Date(1970, 0, 1, 9).getTime()]", "abstain", "9,0"),
        ("event.env('STAGE')", "abstain", "prod"),
        ("process.env.CI", "failure", "grants.env"),
    ];
    home.write("cases.toml", cases(&rows));
    assert_says(&test(&home), 0, &["4 passed", "This was a draft"]);
    assert_says(
        &toolchains::shell(&home, "TZ=Asia/Tokyo hookcli policy add policy.wasm"),
        0,
        &["4 cases that ran on a draft pass"],
    );
    let prompt = home.event("UserPromptSubmit", serde_json::json!({"prompt": "6 * 7"}));
    assert_says(&finish(home.command(&["run"]), prompt.to_string().as_bytes()), 0, &["42"]);
}
