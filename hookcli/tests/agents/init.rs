use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::Command;

use hookcore::EventKind;
use serde_json::{Value, json};

use crate::support::{HOOKCLI, Home, finish};
use crate::*;

/// Odd spacing, unsorted keys, escapes and numbers that a parser would spell another way.
pub fn hand_written(wiring: &Wiring) -> String {
    let theirs = r#"{"type": "command", "command": "lint --caf\u00e9", "timeout": 1.50}"#;
    let entry = match wiring.agent {
        "cursor" | "copilot" => theirs.to_owned(),
        _ => format!(r#"{{"matcher": "Edit", "hooks": [{theirs}]}}"#),
    };
    let gate = wiring.gate;
    format!(
        "{{\n    \"zebra\": 12345678901234567890123,\n    \"hooks\": {{\n        \"{gate}\": [\n            {entry}\n        \
         ],\n        \"Later\": []\n    }},\n    \"apple\" : {{\"b\": 1, \"a\": 2}}\n}}\n"
    )
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn claude_code_gets_every_event_that_is_harmless_to_listen_to() {
    let home = Home::new();
    CLAUDE.init(&home);
    let file = CLAUDE.file(&home);
    let settings = read_json(&file);
    let left_out = EventKind::ALL.iter().map(|kind| kind.name()).filter(|name| settings["hooks"].get(name).is_none());
    assert_eq!(left_out.collect::<Vec<_>>(), ["MessageDisplay", "WorktreeCreate", "WorktreeRemove"]);
    for event in keys(&settings["hooks"]) {
        let hook = handler(&file, event);
        let arguments = format!("--event {event} --timeout {} --home-dir {}", hook["timeout"], home.home.display());
        assert_mentions(&crate::command_line(&hook), &[&arguments]);
        let is_tool_gate = ["PreToolUse", "PermissionRequest", "PreSkillShellCommand"].contains(&event);
        assert_eq!(hook["onFailure"] == "block", is_tool_gate, "{event}");
    }
    for may_run_tests in ["Stop", "SubagentStop", "TaskCompleted", "PostToolUse"] {
        assert_eq!(handler(&file, may_run_tests)["timeout"], 1800);
    }
}

#[test]
fn timeouts_are_in_each_agents_units_with_its_fail_closed_switch_on() {
    let home = Home::new();
    let cases = [
        (CODEX, &["hooks"][..], json!({"timeout": 600, "onFailure": "block"})),
        (GEMINI, &["hooks"], json!({"timeout": 600_000})),
        (CURSOR, &["version", "hooks"], json!({"timeout": 600, "failClosed": true})),
        (COPILOT, &["version", "hooks"], json!({"timeoutSec": 600})),
    ];
    for (wiring, root_keys, fields) in cases {
        wiring.init(&home);
        assert_eq!(keys(&read_json(&wiring.file(&home))), root_keys);
        let hook = handler(&wiring.file(&home), wiring.gate);
        assert_mentions(&crate::command_line(&hook), &[&format!("--agent {}", wiring.agent), "--timeout 600 "]);
        for (key, value) in fields.as_object().unwrap() {
            assert_eq!(&hook[key], value, "{}", wiring.agent);
        }
    }
    assert!(!read(&CURSOR.file(&home)).contains("//"), "Cursor would take it for a comment");
}

#[test]
fn everything_else_stays_as_it_was_written_and_in_its_order() {
    for wiring in AGENTS {
        let home = Home::new();
        let before = hand_written(&wiring);
        let file = home.write(wiring.file(&home), &before);
        wiring.init(&home);
        let after = read(&file);
        let mut lines = after.lines().map(|line| line.trim_end_matches(','));
        for line in before.lines().map(|line| line.trim_end_matches(',')) {
            assert!(lines.any(|kept| kept == line), "{}: lost or moved {line:?} in {after}", wiring.agent);
        }
        assert_eq!(read_json(&file)["hooks"][wiring.gate].as_array().unwrap().len(), 2);
    }
}

#[test]
fn a_second_run_changes_nothing() {
    for wiring in AGENTS {
        let home = Home::new();
        let file = home.write(wiring.file(&home), hand_written(&wiring));
        wiring.init(&home);
        let first = (read(&file), file.metadata().unwrap().ino());
        assert_mentions(&wiring.init(&home).stdout, &["already"]);
        assert_eq!((read(&file), file.metadata().unwrap().ino()), first, "{}", wiring.agent);
    }
}

#[test]
fn an_older_hook_of_ours_is_replaced_where_it_stands() {
    let home = Home::new();
    let group = |command: &str| json!({"hooks": [{"type": "command", "command": command}]});
    let groups = [group("first"), group("/old/place/hookcli run"), group("last"), group("hookcli run")];
    let file = home.write(CLAUDE.file(&home), format!("{:#}", json!({"hooks": {"Stop": groups}})));
    assert_mentions(&CLAUDE.init(&home).stdout, &["updated"]);
    let stop = read_json(&file)["hooks"]["Stop"].clone();
    assert_eq!((&stop[0], &stop[2], stop.get(3)), (&groups[0], &groups[2], None));
    assert_mentions(&crate::command_line(&stop[1]["hooks"][0]), &["--event Stop"]);
}

#[test]
fn the_file_is_replaced_in_one_step_behind_its_link_and_keeps_its_permissions() {
    let home = Home::new();
    let real = home.write(home.home.join("dotfiles/claude.json"), "{\"model\": \"opus\"}\n");
    fs::set_permissions(&real, Permissions::from_mode(0o600)).unwrap();
    fs::create_dir(home.home.join(".claude")).unwrap();
    symlink("../dotfiles/claude.json", CLAUDE.file(&home)).unwrap();
    let reader = fs::File::open(&real).unwrap();
    CLAUDE.init(&home);

    assert_eq!(std::io::read_to_string(reader).unwrap(), "{\"model\": \"opus\"}\n", "it was written in place");
    assert!(CLAUDE.file(&home).is_symlink());
    assert_eq!(keys(&read_json(&real)), ["model", "hooks", "env"]);
    assert_eq!(real.metadata().unwrap().mode() & 0o777, 0o600);
    assert_eq!(fs::read_dir(real.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_write_that_fails_halfway_leaves_the_old_file() {
    let home = Home::new();
    // Fills the cache, which could not be written under the limit either.
    GEMINI.init(&home);
    let file = home.write(CLAUDE.file(&home), "{\"model\": \"opus\"}\n");
    let init = home.command(&["init", "--agent", "claude"]);
    let mut limited = Command::new("/bin/sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 4; exec \"$@\"", "sh", HOOKCLI]).args(init.get_args());
    limited.env_clear().env("HOME", &home.home).current_dir(&home.project);
    let ran = finish(limited, b"");
    assert_eq!((ran.code, read(&file).as_str()), (1, "{\"model\": \"opus\"}\n"), "{ran:?}");
    assert_mentions(&ran.stderr, &["settings.json as it was", "too large"]);
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    let home = Home::new();
    for wiring in AGENTS {
        let not_a_list = format!("{{\"hooks\": {{\"{}\": {{}}}}}}", wiring.gate);
        let cases: [(&[u8], &str); 8] = [
            (b"{\n  \"model\": opus\n}", "line 2"),
            (b"{\"model\": \"opus\",}", "not valid JSON"),
            (b"{\"hooks\": {", "not valid JSON"),
            (b"[]", "not a JSON object"),
            (b"{\"hooks\": []}", "`hooks` is not an object"),
            (not_a_list.as_bytes(), "not a list"),
            (b"{\"hooks\": {}, \"hooks\": {}}", "twice"),
            (b"\xff\xfe{\0}\0", "UTF-8"),
        ];
        for (bytes, cause) in cases {
            let file = home.write(wiring.file(&home), bytes);
            let ran = hookcli(&home, &["init", "--agent", wiring.agent, "--dry-run"]);
            assert_eq!(ran.code, 1, "{} {cause}: {ran:?}", wiring.agent);
            assert_mentions(&ran.stderr, &[file.to_str().unwrap(), cause]);
        }
        let file = home.write(wiring.file(&home), "{\"hooks\": {");
        assert_eq!(hookcli(&home, &["init", "--agent", wiring.agent]).code, 1);
        assert_eq!(read(&file), "{\"hooks\": {");
    }
}

#[test]
fn comments_are_kept_for_an_agent_that_reads_them_and_refused_for_one_that_does_not() {
    let home = Home::new();
    let commented = "{\n  // Dark is easier.\n  \"theme\": \"dark\"\n}\n";
    let file = home.write(GEMINI.file(&home), commented);
    GEMINI.init(&home);
    assert_mentions(&read(&file), &["  // Dark is easier.\n", "BeforeTool"]);

    let file = home.write(CLAUDE.file(&home), commented);
    assert_mentions(&hookcli(&home, &["init", "--agent", "claude"]).stderr, &["comments", "line 2"]);
    assert_eq!(read(&file), commented);
}

#[test]
fn a_file_as_people_save_it_gives_the_same_settings() {
    let home = Home::new();
    let installed = |text: &str| {
        let file = home.write(CLAUDE.file(&home), text);
        CLAUDE.init(&home);
        (read_json(&file), read(&file))
    };
    let clean = hand_written(&CLAUDE);
    let (settings, text) = installed(&format!("\u{feff}{}", clean.replace('\n', "\r\n")));
    assert_eq!(settings, installed(&clean).0);
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    assert_eq!(installed(" \n").0, installed("{}").0);
}

#[test]
fn a_project_file_holds_nothing_of_this_machine() {
    let home = Home::new();
    for wiring in AGENTS {
        let mut init = Command::new(HOOKCLI);
        home.write("src/main.rs", "");
        init.args(home.command(&["init", "--agent", wiring.agent, "--scope", "project"]).get_args());
        init.env_clear().env("HOME", &home.home).current_dir(home.project.join("src"));
        assert_mentions(&finish(init, b"").stdout, &["PATH"]);
        let file = home.project.join(wiring.project);
        let command = format!("hookcli run --agent {} --event {} --timeout 600", wiring.agent, wiring.gate);
        assert_eq!(crate::command_line(&handler(&file, wiring.gate)), command);
        assert!(!read(&file).contains('/') && !wiring.file(&home).exists(), "{}", wiring.agent);
    }
}

#[test]
fn the_other_scopes_have_files_of_their_own() {
    let home = Home::new();
    succeed(&home, &["init", "--agent", "claude", "--scope", "local"]);
    assert_mentions(&read(&home.project.join(".claude/settings.local.json")), &["--home-dir"]);

    succeed(&home, &["init", "--agent", "claude", "--scope", "managed", "--file", "managed.json"]);
    assert!(!read(&home.project.join("managed.json")).contains("--home-dir"), "it serves every user");

    assert_mentions(&hookcli(&home, &["init", "--agent", "gemini", "--scope", "local"]).stderr, &["no local settings"]);
    assert_mentions(&hookcli(&home, &["init", "--agent", "vscode"]).stderr, &["--agent copilot"]);
}

#[test]
fn the_registered_path_survives_an_upgrade_and_a_missing_program_blocks_only_tool_calls() {
    let home = Home::new();
    let (bin, cellar) = (home.home.join("it's my bin"), home.home.join("cellar"));
    let link = bin.join("hookcli");
    let install = |version: &str| {
        fs::remove_dir_all(&cellar).ok();
        fs::remove_file(&link).ok();
        fs::create_dir_all(cellar.join(version)).and(fs::create_dir_all(&bin)).unwrap();
        fs::hard_link(HOOKCLI, cellar.join(version).join("hookcli")).unwrap();
        symlink(cellar.join(version).join("hookcli"), &link).unwrap();
    };
    install("1.0");
    let mut init = Command::new(&link);
    init.args(home.command(&["init", "--agent", "claude,gemini"]).get_args());
    init.env_clear().env("HOME", &home.home).env("PATH", &bin).current_dir(&home.project);
    assert_eq!(finish(init, b"").code, 0);

    install("1.1");
    let (claude, gemini) = (CLAUDE.file(&home), GEMINI.file(&home));
    let ordinary = home.bash("git status").to_string();
    assert_eq!(fire(&home, &claude, "PreToolUse", &ordinary).verdict(), "none");
    let listed = succeed(&home, &["list", "--json"]).json();
    assert_eq!(listed["agents"][0]["problems"], json!([]));

    fs::remove_dir_all(&cellar).unwrap();
    let ran = fire(&home, &claude, "PreToolUse", &ordinary);
    assert_eq!(ran.code, 2);
    assert_mentions(&ran.stderr, &["bin/hookcli", "not found"]);
    assert_mentions(&succeed(&home, &["list"]).stdout, &["it's my bin/hookcli is missing"]);
    assert_ne!(fire(&home, &claude, "UserPromptSubmit", "{}").code, 2);
    // To Gemini CLI, every code but 0 and 1 is a denial.
    assert!(fire(&home, &gemini, "BeforeTool", "{}").code > 1);
    assert_eq!(fire(&home, &gemini, "BeforeAgent", "{}").code, 1);
}

#[test]
fn a_bare_init_finds_the_installed_agents_and_says_what_is_left_to_do() {
    let home = Home::new();
    fs::create_dir(home.home.join(".cursor")).unwrap();
    let codex = home.write(home.home.join("bin/codex"), "#!/bin/sh\n");
    fs::set_permissions(codex, Permissions::from_mode(0o755)).unwrap();
    assert_mentions(&succeed(&home, &["init"]).stdout, &["Codex", "approve", "/hooks", "Cursor"]);
    let wired: Vec<_> = AGENTS.iter().filter(|wiring| wiring.file(&home).exists()).map(|wiring| wiring.agent).collect();
    assert_eq!(wired, ["codex", "cursor"]);
}

#[test]
fn with_no_agent_in_sight_claude_code_is_wired_and_the_cache_warmed() {
    let home = Home::with_cold_cache();
    home.config("[policy.protect-files]\nmode = 'off'\n[policy.secret-scan]\nmode = 'off'\n");
    assert_mentions(&succeed(&home, &["init"]).stdout, &["No agent was found"]);
    assert!(CLAUDE.file(&home).exists());
    assert!(fs::read_dir(&home.cache).unwrap().count() > 0);
}

#[test]
fn one_bad_file_does_not_keep_the_other_agents_unguarded() {
    let home = Home::new();
    home.write(CLAUDE.file(&home), "{");
    let ran = hookcli(&home, &["init", "--agent", "claude,codex", "--json"]);
    let changes = [0, 1].map(|index| ran.json()["files"][index]["change"].clone());
    assert_eq!((ran.code, changes), (1, [json!("failed"), json!("added")]));
}

#[test]
fn a_broken_config_is_not_wired_in() {
    let home = Home::new();
    home.config("[policy.shell-guard]\nfule = 1\n");
    let ran = hookcli(&home, &["init"]);
    assert_mentions(&ran.stderr, &["nothing was changed", "fule"]);
    assert!(ran.code == 1 && !CLAUDE.file(&home).exists());
}

#[test]
fn a_dry_run_shows_the_change_and_writes_nothing() {
    let home = Home::with_cold_cache();
    assert_mentions(&succeed(&home, &["init", "--dry-run"]).stdout, &["would add", "+    \"PreToolUse\": ["]);
    assert_eq!(fs::read_dir(&home.home).unwrap().count(), 1, "only the project");
}

#[test]
fn a_moved_agent_folder_is_followed() {
    let home = Home::new();
    let mut init = home.command(&["init", "--agent", "claude"]);
    init.env("CLAUDE_CONFIG_DIR", home.home.join("work"));
    assert_eq!(finish(init, b"").code, 0);
    assert!(home.home.join("work/settings.json").exists() && !CLAUDE.file(&home).exists());
}
