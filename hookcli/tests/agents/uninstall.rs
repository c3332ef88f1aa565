use serde_json::json;

use crate::init::hand_written;
use crate::support::Home;
use crate::*;

#[test]
fn the_file_is_restored_byte_for_byte() {
    let home = Home::new();
    for wiring in AGENTS {
        let saved_on_windows = format!("\u{feff}{}", hand_written(&wiring).replace('\n', "\r\n"));
        for before in [saved_on_windows.as_str(), "{\"hooks\":{}}", ""] {
            let file = home.write(wiring.file(&home), before);
            wiring.init(&home);
            assert_mentions(&wiring.uninstall(&home).stdout, &["removed"]);
            assert_eq!(read(&file), before, "{}", wiring.agent);
        }
    }
}

#[test]
fn files_and_folders_that_init_made_are_removed() {
    let home = Home::new();
    for scope in ["user", "project"] {
        succeed(&home, &["init", "--agent", "claude,codex,gemini,cursor,copilot", "--scope", scope]);
    }
    assert_mentions(&succeed(&home, &["uninstall"]).stdout, &["still has hooks", "--scope project"]);
    succeed(&home, &["uninstall", "--scope", "project"]);
    for wiring in AGENTS {
        let folder = |file: &str| file.split('/').next().unwrap().to_owned();
        assert!(!home.home.join(folder(wiring.user)).exists(), "{}", wiring.agent);
        assert!(!home.project.join(folder(wiring.project)).exists(), "{}", wiring.agent);
    }
    assert_mentions(&succeed(&home, &["uninstall"]).stdout, &["No agent's user settings hold hooks"]);
}

#[test]
fn edits_made_since_init_are_kept() {
    for wiring in AGENTS {
        let home = Home::new();
        let versioned = hand_written(&wiring).replace("\"zebra\"", "\"version\": 1,\n    \"zebra\"");
        let file = home.write(wiring.file(&home), &versioned);
        wiring.init(&home);
        home.write(&file, read(&file).replace("zebra", "zebu"));
        wiring.uninstall(&home);
        assert_eq!(read(&file), versioned.replace("zebra", "zebu"), "{}", wiring.agent);
    }
}

#[test]
fn a_hook_that_shares_our_group_stays() {
    let home = Home::new();
    let theirs = json!({"type": "command", "command": "npm run lint"});
    let ours = json!({"type": "command", "command": "/usr/bin/hookcli", "args": ["run"]});
    let settings = json!({"hooks": {"Stop": [{"hooks": [ours, theirs]}], "Setup": [{"hooks": [ours]}]}});
    let file = home.write(CLAUDE.file(&home), settings.to_string());
    CLAUDE.uninstall(&home);
    assert_eq!(read_json(&file), json!({"hooks": {"Stop": [{"hooks": [theirs]}]}}));
}

#[test]
fn it_works_with_a_broken_config_and_no_data_folder() {
    let home = Home::new();
    let file = home.write(CLAUDE.file(&home), "{\n  \"model\": \"opus\"\n}\n");
    CLAUDE.init(&home);
    home.config("not TOML");
    std::fs::remove_dir_all(home.home.join(".local")).unwrap();
    home.write(home.home.join(".local"), "a file where the data folder was");
    CLAUDE.uninstall(&home);
    assert_eq!(read(&file), "{\n  \"model\": \"opus\"\n}\n");
}

#[test]
fn a_dry_run_or_an_unparsable_file_changes_nothing() {
    let home = Home::new();
    CLAUDE.init(&home);
    let file = CLAUDE.file(&home);
    let installed = read(&file);
    assert_mentions(&succeed(&home, &["uninstall", "--dry-run"]).stdout, &["would remove", "-    \"Stop\": ["]);
    assert_eq!(read(&file), installed);

    home.write(&file, format!("{installed}}}"));
    let ran = hookcli(&home, &["uninstall"]);
    assert_mentions(&ran.stderr, &["not valid JSON"]);
    assert_eq!((ran.code, read(&file)), (1, format!("{installed}}}")));
}

#[test]
fn bytes_that_are_not_utf8_and_half_an_emoji_stay_as_they_are() {
    let settings =
        |name: &[u8]| [b"{\n  \"name\": \"", name, "\",\n  \"é\": \"\u{10ffe9} \\ud83d\"\n}\n".as_bytes()].concat();
    let windows_1252 = settings(b"Ren\xe9 \x93x\x94");
    for wiring in [CLAUDE, GEMINI] {
        let home = Home::new();
        let file = home.write(wiring.file(&home), settings(b"NAME"));
        wiring.init(&home);
        let installed = read(&file);
        let (before, after) = installed.split_once("NAME").unwrap();
        home.write(&file, [before.as_bytes(), b"Ren\xe9 \x93x\x94", after.as_bytes()].concat());
        assert!(!succeed(&home, &["list"]).stdout.contains("None calls hookcli"));
        wiring.uninstall(&home);
        assert_eq!(std::fs::read(&file).unwrap(), windows_1252, "{}", wiring.agent);

        wiring.init(&home);
        assert!(std::fs::read(&file).unwrap().windows(4).any(|bytes| bytes == b"Ren\xe9"));
        wiring.uninstall(&home);
        assert_eq!(std::fs::read(&file).unwrap(), windows_1252, "{}", wiring.agent);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a user namespace, to mount a small disk"]
fn it_works_on_a_full_disk() {
    let home = Home::new();
    let disk = home.home.join("small");
    std::fs::create_dir(&disk).unwrap();
    let script = r#"set -e; mount -t tmpfs -o size=256k none "$HOME"; mkdir ~/.claude
        echo '{"model": "opus"}' > ~/.claude/settings.json
        "$@" init --agent claude >&2; grep -q hookcli ~/.claude/settings.json
        cat /dev/zero > ~/filling || "$@" uninstall >&2
        cat ~/.claude/settings.json; ls -A ~/.claude"#;
    let hookcli = home.command(&[]);
    let mut shell = std::process::Command::new("unshare");
    shell.args(["-rm", "sh", "-c", script, "sh"]).arg(hookcli.get_program()).args(hookcli.get_args());
    shell.env_clear().env("HOME", &disk).env("PATH", "/usr/bin:/bin").current_dir(&home.project);
    let ran = finish(shell, b"");
    assert_eq!(ran.stdout, "{\"model\": \"opus\"}\nsettings.json\n", "{ran:?}");
}
