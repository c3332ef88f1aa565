//! Rules and hooks stay in force however their files are kept, and wherever a call starts.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use crate::scopes::denying;
use crate::support::{Home, finish};
use crate::{FORCE_PUSH, assert_mentions};

const LOCKED: &str = "[[policy.rules.settings.rules]]\nwrite = 'locked.txt'\ndeny = 'Locked.'\n";

#[test]
fn a_config_that_links_to_nothing_is_an_error() {
    let home = Home::new();
    let config = home.config("");
    std::fs::remove_file(&config).unwrap();
    symlink("gone.toml", &config).unwrap();
    assert_eq!(home.run(&home.bash("ls")).verdict(), "deny");
    assert_mentions(&home.hookcli(&["doctor"]).stdout, &["gone.toml"]);
}

#[test]
fn what_our_files_link_to_is_protected() {
    let home = Home::new();
    for (link, target, verdict) in
        [(".config/hookcli/config.toml", "hookcli.toml", "deny"), (".claude/settings.json", "claude.json", "ask")]
    {
        let (link, target) =
            (home.write(home.home.join(link), ""), home.write(home.home.join("dotfiles").join(target), ""));
        std::fs::remove_file(&link).unwrap();
        symlink(&target, link).unwrap();
        assert_eq!(home.run(&home.tool("Write", json!({"file_path": target, "content": "{}"}))).verdict(), verdict);
    }
}

#[test]
fn a_comment_does_not_hide_that_the_hook_is_removed() {
    let home = Home::new();
    assert_eq!(home.hookcli(&["init", "--agent", "gemini"]).code, 0);
    let input = json!({"file_path": home.home.join(".gemini/settings.json"), "content": "// tidied\n{}"});
    assert_eq!(home.run(&home.tool("Write", input)).verdict(), "deny");
}

#[test]
fn a_projects_rules_hold_from_any_folder() {
    let home = Home::new();
    home.commit_all();
    home.sh("git worktree add -qb topic ../worktree && git init -q nested && git init -q ../sibling");
    home.write(".hookcli/config.toml", format!("{LOCKED}{}", denying("deploy")));
    let verdict = |cwd: &str, mut event: Value, session: Option<&Path>| {
        event["cwd"] = json!(home.project.join(cwd));
        let mut command = home.command(&["run"]);
        command.envs(session.map(|folder| ("CLAUDE_PROJECT_DIR", folder)));
        finish(command, event.to_string().as_bytes()).verdict()
    };
    let write = |path: &str| home.tool("Write", json!({"file_path": home.project.join(path), "content": ""}));
    assert_eq!(verdict("nested", home.bash("deploy"), None), "deny");
    assert_eq!(verdict("../sibling", home.bash("deploy"), Some(&home.project)), "deny");
    assert_eq!(verdict("../sibling", home.bash("deploy"), None), "none");
    assert_eq!(verdict("../sibling", write("locked.txt"), None), "deny");
    assert_eq!(verdict("../worktree", write("locked.txt"), None), "deny");
    assert_eq!(verdict("", write("../worktree/locked.txt"), None), "deny");
}

#[test]
fn a_refused_change_gets_our_hooks_back_and_keeps_the_rest() {
    let home = Home::new();
    assert_eq!(home.hookcli(&["init", "--agent", "claude"]).code, 0);
    let path = home.write(home.home.join(".claude/settings.json"), r#"{"theme": "dark", "disableAllHooks": true}"#);
    assert_eq!(home.run(&home.event("ConfigChange", json!({"source": "user_settings", "file_path": path}))).code, 2);
    let settings: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    assert!(settings["theme"] == "dark" && settings["hooks"]["PreToolUse"].is_array(), "{settings}");
    assert!(settings["disableAllHooks"].is_null(), "{settings}");
    assert_mentions(&home.run(&home.bash("ls")).stdout, &["systemMessage", "settings.json"]);
}

#[test]
fn check_reports_a_denial_though_nobody_reads_it() {
    let home = Home::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let unread = home.command(&["check", FORCE_PUSH]).stdout(writer).status().unwrap().code();
    assert_eq!(unread, Some(home.hookcli(&["check", FORCE_PUSH]).code).filter(|code| *code != 0));
}
