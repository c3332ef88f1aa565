use serde_json::json;

use crate::support::{Home, Ran};
use crate::{FORCE_PUSH, GUARD, assert_mentions, padded};

const CONFIG: &str = ".hookcli/config.toml";
const GUARD_OFF: &str = "[policy.shell-guard]\nmode = 'off'\n";

fn notice(ran: &Ran) -> String {
    if ran.stdout.is_empty() {
        String::new()
    } else {
        ran.json()["systemMessage"].as_str().unwrap_or_default().to_owned()
    }
}

fn trust(home: &Home) -> Ran {
    let ran = home.hookcli(&["trust", "--yes"]);
    assert_eq!(ran.code, 0, "{ran:?}");
    ran
}

#[test]
fn an_untrusted_project_loosens_nothing_and_the_user_is_told_once() {
    let home = Home::new();
    home.write(CONFIG, format!("{GUARD_OFF}[policy.theirs]\ncomponent = 'not-even-wasm'\n"));
    home.write(".hookcli/not-even-wasm", "loading this would be a failure");
    assert_mentions(
        &notice(&home.run(&home.bash("ls"))),
        &["not trusted", "[policy.shell-guard], [policy.theirs]", "hookcli trust"],
    );
    assert_eq!(home.run(&home.bash("ls")).stdout, "");
    assert_eq!(home.run(&home.bash(FORCE_PUSH)).verdict(), "deny");
}

#[test]
fn trusting_shows_the_change_needs_a_yes_and_can_be_withdrawn() {
    let home = Home::new();
    home.write(CONFIG, format!("{GUARD_OFF}# \u{202e}"));
    let unasked = home.hookcli(&["trust"]);
    assert_eq!(unasked.code, 1);
    assert_mentions(&unasked.stdout, &["+mode = 'off'", "\\u{202e}"]);
    assert_mentions(&unasked.stderr, &["--yes"]);
    assert_eq!(home.run(&home.bash(FORCE_PUSH)).verdict(), "deny");

    trust(&home);
    assert_eq!(home.run(&home.bash(FORCE_PUSH)).verdict(), "none");
    assert_mentions(&home.hookcli(&["trust"]).stdout, &["already trusted"]);
    assert_eq!(home.hookcli(&["trust", "--revoke"]).code, 0);
    assert_eq!(home.run(&home.bash(FORCE_PUSH)).verdict(), "deny");
}

#[test]
fn after_a_pull_the_last_trusted_version_stays_in_force() {
    let home = Home::new();
    home.config(GUARD_OFF);
    home.write(CONFIG, "[policy.ours]\ncomponent = 'policies/ours.wasm'\n");
    let component = home.write(".hookcli/policies/ours.wasm", GUARD);
    assert_mentions(&trust(&home).stdout, &["New component policies/ours.wasm"]);

    std::fs::write(&component, "swapped").unwrap();
    let ran = home.run(&home.bash(FORCE_PUSH));
    assert_mentions(&ran.stderr, &["[ours:"]);
    assert_mentions(&notice(&ran), &["ours.wasm has changed"]);

    home.write(CONFIG, "[policy.ours]\ncomponent = 'policies/ours.wasm'\nmode = 'off'\n");
    assert_eq!(home.run(&home.bash(FORCE_PUSH)).verdict(), "deny");
    home.write(CONFIG, "<<<<<<< HEAD\n");
    assert_eq!([FORCE_PUSH, "ls"].map(|command| home.run(&home.bash(command)).verdict()), ["deny", "none"]);
    assert_mentions(&home.hookcli(&["trust", "--yes"]).stderr, &["config.toml:1"]);
    std::fs::remove_dir_all(home.project.join(".hookcli")).unwrap();
    assert_eq!(home.run(&home.bash(FORCE_PUSH)).verdict(), "deny");

    assert_mentions(&trust(&home).stdout, &["-[policy.ours]", "Removed component"]);
    assert_eq!(home.run(&home.bash(FORCE_PUSH)).verdict(), "none");
}

#[test]
fn a_component_that_breaks_its_pin_is_not_trusted() {
    let home = Home::new();
    home.write(CONFIG, format!("[policy.ours]\ncomponent = 'ours.wasm'\nsha256 = '{}'\n", "0".repeat(64)));
    home.write(".hookcli/ours.wasm", padded(GUARD, 1));
    let ran = home.hookcli(&["trust", "--yes"]);
    assert_eq!(ran.code, 1);
    assert_mentions(&ran.stderr, &["config.toml:1:", "not the pinned"]);
}

#[test]
fn worktrees_share_trust_and_other_projects_do_not() {
    let home = Home::new();
    home.write(CONFIG, GUARD_OFF);
    trust(&home);
    let (worktree, other) = (home.home.join("worktree"), home.home.join("other"));
    home.write(".git/worktrees/w/commondir", "../..\n");
    home.write(".git/worktrees/w/HEAD", "ref: refs/heads/feature/y\n");
    home.write(".git/worktrees/w/gitdir", format!("{}\n", worktree.join(".git").display()));
    home.write(worktree.join(".git"), format!("gitdir: {}\n", home.project.join(".git/worktrees/w").display()));
    home.write(other.join(".git/HEAD"), "ref: refs/heads/main\n");

    for (folder, verdict) in [(worktree, "none"), (other, "deny")] {
        home.write(folder.join(CONFIG), GUARD_OFF);
        home.write(folder.join("src/lib.rs"), "");
        let mut event = home.bash(FORCE_PUSH);
        event["cwd"] = json!(folder.join("src"));
        assert_eq!(home.run(&event).verdict(), verdict, "{folder:?}");
    }
}

#[test]
fn the_local_file_overrides_the_projects() {
    let home = Home::new();
    home.write(CONFIG, GUARD_OFF);
    home.write(".hookcli/config.local.toml", "[policy.shell-guard]\nmode = 'enforce'\n");
    trust(&home);
    assert_eq!(home.run(&home.bash(FORCE_PUSH)).verdict(), "deny");
}

#[cfg(unix)]
#[test]
fn a_config_that_links_elsewhere_neither_hangs_nor_leaks() {
    let home = Home::new();
    let secret = home.write(home.home.join(".ssh/id_ed25519"), "hunter2 is the password\n");
    std::fs::create_dir(home.project.join(".hookcli")).unwrap();
    for target in [secret.as_path(), "/dev/zero".as_ref()] {
        std::os::unix::fs::symlink(target, home.project.join(CONFIG)).unwrap();
        let ran = home.run(&home.bash("ls"));
        assert!(ran.code == 0 && notice(&ran).contains("Nothing in that file is in force"), "{ran:?}");
        assert!(!ran.stdout.contains("hunter2"), "{ran:?}");
        std::fs::remove_file(home.project.join(CONFIG)).unwrap();
    }
}
