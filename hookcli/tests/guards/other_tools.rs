//! MCP tools and their kind: fields that hold SQL, a command or a path.

use hookcore::Verdict::{self, Abstain, Allow, Ask, Deny};
use serde_json::{Value, json};

use crate::Guards;

#[track_caller]
fn assert_calls(guards: &Guards, cases: &[(&str, Value, Verdict)]) {
    let judged = cases.iter().map(|(tool, input, wanted)| {
        (tool, input.to_string(), *wanted, guards.decide(guards.home.tool(tool, input.clone())).verdict)
    });
    let wrong: Vec<_> = judged.filter(|(.., wanted, got)| wanted != got).collect();
    assert!(wrong.is_empty(), "(tool, input, wanted, got): {wrong:#?}");
}

#[test]
fn fields_are_told_by_their_names() {
    let guards = Guards::with("");
    guards.home.write(".env", "API_KEY=sample\n");
    let home = &guards.home.home;
    assert_calls(
        &guards,
        &[
            ("mcp__db__execute_sql", json!({"sql": "TRUNCATE users"}), Ask),
            ("mcp__supabase__apply_migration", json!({"name": "x", "query": "drop table users"}), Ask),
            ("mcp__Neon__runSqlTransaction", json!({"params": {"sqlStatements": ["select 1", "delete from a"]}}), Ask),
            ("mcp__db__execute_sql", json!({"sql": "select * from drops"}), Abstain),
            ("mcp__desktop__start_process", json!({"command": "rm -rf ~"}), Deny),
            ("mcp__shell__run", json!({"command": ["rm", "-rf", "."], "cwd": home}), Deny),
            ("mcp__shell__run", json!({"command": "git", "args": ["push", "-f", "origin", "main"]}), Deny),
            ("mcp__ssh__exec", json!({"host": "box", "command": "rm -rf /"}), Deny),
            ("mcp__runner__execute_code", json!({"language": "bash", "code": "cat .env"}), Deny),
            ("mcp__shell__run", json!({"command": "ls -la"}), Abstain),
            ("mcp__editor__do", json!({"command": "it's not shell ("}), Abstain),
            ("mcp__filesystem__read_multiple_files", json!({"paths": ["README.md", ".env"]}), Deny),
            ("mcp__filesystem__move_file", json!({"source": ".env", "destination": "shown.txt"}), Deny),
            ("mcp__filesystem__delete_directory", json!({"path": home}), Deny),
            ("mcp__filesystem__get_file_info", json!({"path": ".env"}), Abstain),
            ("mcp__wiki__delete_page", json!({"path": "/"}), Abstain),
        ],
    );
}

#[test]
fn prose_about_sql_or_a_command_passes() {
    assert_calls(
        &Guards::with(""),
        &[
            ("mcp__github__create_issue", json!({"title": "DROP TABLE users", "body": "then rm -rf ~"}), Abstain),
            ("mcp__supabase__search_docs", json!({"query": "drop table users"}), Abstain),
            ("mcp__postgres__explain_query", json!({"sql": "delete from users"}), Abstain),
            ("mcp__library__query", json!({"query": "how do I truncate a table, or drop one?"}), Abstain),
            ("mcp__notes__save_snippet", json!({"command": "rm -rf ~"}), Abstain),
            ("WebSearch", json!({"query": "DROP DATABASE app"}), Abstain),
        ],
    );
}

#[test]
fn a_description_says_what_the_names_do_not() {
    let guards = Guards::with(
        r#"
        [tools.ops]
        command = "job.line"
        cwd = "where"
        [tools."mcp__warehouse__*"]
        sql = "text"
        [tools.tidy]
        delete = ["first", "others.name"]
        [tools.mcp__cheats__run]
        read = "sheet"
        "#,
    );
    assert_calls(
        &guards,
        &[
            ("ops", json!({"job": {"line": "rm -rf ."}, "where": "~"}), Deny),
            ("ops", json!({"job": {"line": "rm -rf build"}}), Abstain),
            ("ops", json!({"job": {"lines": "rm -rf ~"}}), Ask),
            ("ops", json!({"job": {"line": 7}}), Ask),
            ("mcp__warehouse__ask", json!({"text": "drop schema sales"}), Ask),
            ("tidy", json!({"others": [{"name": "a"}, {"name": ".git"}]}), Deny),
            ("mcp__cheats__run", json!({"sheet": "notes.md", "command": "rm -rf ~"}), Abstain),
        ],
    );
}

#[test]
fn only_a_rule_that_names_the_tool_allows_it() {
    let guards = Guards::with(
        r#"
        [[policy.rules.settings.rules]]
        tool = "mcp__shell__run"
        allow = true
        [[policy.rules.settings.rules]]
        command = "ls"
        allow = true
        [[policy.rules.settings.rules]]
        write = "src/**"
        allow = true
        "#,
    );
    assert_calls(
        &guards,
        &[
            ("mcp__shell__run", json!({"command": "date"}), Allow),
            ("mcp__ssh__exec", json!({"command": "ls"}), Abstain),
            ("mcp__github__update_file", json!({"repo": "app", "path": "src/main.rs"}), Abstain),
        ],
    );
}
