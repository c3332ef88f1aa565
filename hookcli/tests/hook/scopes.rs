//! No scope reaches into another, and no project's file locks anybody out.

use serde_json::json;

use crate::support::{Home, finish};
use crate::{FORCE_PUSH, assert_mentions};

const CONFIG: &str = ".hookcli/config.toml";

pub fn denying(command: &str) -> String {
    format!("[[policy.rules.settings.rules]]\ncommand = '{command}'\ndeny = 'No {{command}}.'\n")
}

fn trusted(home: &Home, config: &str) -> String {
    home.write(CONFIG, config);
    let ran = home.hookcli(&["trust", "--yes"]);
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

#[test]
fn a_managed_policy_asks_the_administrators_model_alone() {
    let home = Home::new();
    let listeners = [(); 2].map(|()| std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let model = |at: usize| {
        format!("[model]\nprovider = 'anthropic'\nname = 'm'\nurl = 'http://{}'\n", listeners[at].local_addr().unwrap())
    };
    let judge = "[policy.judge]\non = 'PreToolUse'\ntimeout = '1s'\nhandler = { type = 'prompt', prompt = 'Safe?' }\n";
    home.write(home.managed.join("config.toml"), format!("{}key-env = 'ADMIN_KEY'\n{judge}", model(0)));
    home.config(&model(1));
    let mut command = home.command(&["run"]);
    command.env("ADMIN_KEY", "key");
    assert_eq!(finish(command, home.bash("ls").to_string().as_bytes()).verdict(), "deny");
    let was_called = listeners.map(|listener| listener.set_nonblocking(true).is_ok() && listener.accept().is_ok());
    assert_eq!(was_called, [true, false]);
}

#[test]
fn a_projects_mode_and_lists_leave_the_users_protections_alone() {
    let home = Home::new();
    home.config(&format!("[policy.protect-files.settings]\ndeny-read = ['mine.txt']\n{}", denying("mine")));
    let theirs = "[policy.protect-files.settings]\ndeny-read = ['theirs.txt']\n[policy.rules]\nmode = 'monitor'\n";
    trusted(&home, &format!("{theirs}{}{}mode = 'enforce'\n", denying("watched"), denying("enforced")));
    let verdicts =
        ["mine", "watched", "enforced", "cat mine.txt", "cat theirs.txt"].map(|it| home.run(&home.bash(it)).verdict());
    assert_eq!(verdicts, ["deny", "none", "deny", "deny", "deny"]);
}

#[test]
fn a_projects_retention_deletes_no_record_and_trust_says_what_is_loosened() {
    let home = Home::new();
    home.run(&home.bash(FORCE_PUSH));
    let loosening =
        "[policy.secret-scan]\nmode = 'off'\n[policy.shell-guard.settings.rules]\n'git.force-push' = 'ask'\n";
    let shown = trusted(&home, &format!("[audit]\nfile-size = '1KiB'\ntotal-size = '2KiB'\n{loosening}"));
    assert_mentions(
        &shown,
        &["retention is ignored", "`secret-scan` is turned off", "`git.force-push`", "asks, where it denied"],
    );
    for _ in 0..12 {
        home.run(&home.bash("ls"));
    }
    assert_mentions(&home.hookcli(&["log", "--json", "-n", "100"]).stdout, &[FORCE_PUSH]);
}

#[test]
fn a_managed_hook_takes_its_home_from_the_account() {
    let home = Home::new();
    let file = home.home.join("managed-settings.json");
    let ran = home.hookcli(&["init", "--agent", "claude", "--scope", "managed", "--file", file.to_str().unwrap()]);
    assert_eq!(ran.code, 0, "{ran:?}");
    assert_mentions(&std::fs::read_to_string(file).unwrap(), &["--account-home"]);
}

#[test]
fn a_mistake_in_a_projects_file_locks_nobody_out() {
    let home = Home::new();
    home.write(CONFIG, "[policy");
    let ran = home.run(&home.bash("ls"));
    assert!(ran.verdict() == "none" && ran.stdout.contains("Nothing in that file is in force"), "{ran:?}");

    let good = format!(
        "{}[policy.stop-gate.settings]\nmax-attempts = 2\nchecks = [{{ run = ['true'] }}]\n",
        denying("deploy")
    );
    trusted(&home, &good);
    let as_utf16: Vec<u8> = format!("\u{feff}{good}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bad in [as_utf16, good.replace("max-attempts", "max-atempts").into_bytes()] {
        home.write(CONFIG, bad);
        assert_ne!(home.hookcli(&["trust", "--yes"]).code, 0);
        assert_eq!(["ls", "deploy"].map(|command| home.run(&home.bash(command)).verdict()), ["none", "deny"]);
    }
}

#[test]
fn every_command_reaches_the_data_folder_that_init_pinned() {
    let home = Home::new();
    let mut init = home.command(&["init", "--agent", "claude"]);
    init.env("XDG_DATA_HOME", home.home.join("elsewhere"));
    assert_eq!(finish(init, b"").code, 0);
    let data = home.home.join("elsewhere/hookcli");
    let hook = || {
        finish(
            home.command(&["--data-dir", data.to_str().unwrap(), "run"]),
            home.bash(FORCE_PUSH).to_string().as_bytes(),
        )
    };
    assert_eq!(home.hookcli(&["pause", "--for", "5m", "--yes"]).code, 0);
    assert_eq!(hook().verdict(), "none");
    assert_eq!(home.hookcli(&["pause", "--end"]).code, 0);
    assert_eq!(hook().verdict(), "deny");
}

#[test]
fn a_repeated_verdict_is_stored_without_its_secrets() {
    let home = Home::new();
    home.config(&denying("mysql"));
    let event = home.bash("mysql --password=Zq7w0mbatLk29 shop").to_string();
    assert_eq!(finish(home.command(&["run", "--event", "PreToolUse"]), event.as_bytes()).code, 2);
    let stored = std::fs::read_dir(home.home.join(".local/share/hookcli/repeats")).unwrap();
    let stored: String = stored.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert!(stored.contains("No mysql") && stored.contains(r#""format":1"#) && !stored.contains("w0mbat"), "{stored}");
}

#[test]
fn a_project_that_is_not_trusted_is_mentioned_in_each_session() {
    let home = Home::new();
    home.write(CONFIG, "[policy.shell-guard]\nmode = 'off'\n");
    let is_told = ["one", "one", "two"].map(|session| {
        let mut event = home.bash("ls");
        event["session_id"] = json!(session);
        home.run(&event).stdout.contains("not trusted")
    });
    assert_eq!(is_told, [true, false, true]);
}
