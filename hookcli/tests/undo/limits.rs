//! What can't be saved.

use crate::{Desk, noise, told};

fn question(desk: &Desk, command: &str) -> String {
    let ran = desk.run(&desk.bash(command));
    assert_eq!(ran.verdict(), "ask", "{ran:?}");
    ran.json()["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap().to_owned()
}

#[test]
fn a_file_that_is_too_large_is_named_and_the_rest_is_saved() {
    let desk = Desk::new();
    desk.limits("call-size = '10KiB'");
    desk.write("data/big.db", noise(1, 20 << 10));
    desk.write("data/small.txt", "small");
    let asked = question(&desk, "rm -r data");
    assert!(asked.contains("data/big.db (20.0 KiB, too large)") && asked.contains("call-size"), "{asked}");
    assert_eq!(desk.saved(), ["data/small.txt"]);
    assert!(desk.hookcli(&["check", "rm -r data"]).stdout.contains("data/big.db"));
    for harmless in ["echo x >> data/big.db", "mv data/big.db data/old.db", "cat data/big.db"] {
        desk.before(harmless);
    }
    desk.sh("git add -f data && git commit -qm data");
    desk.before("rm -r data");
}

#[test]
fn the_default_limit_refuses_a_huge_file_without_reading_it() {
    let desk = Desk::new();
    std::fs::File::create(desk.project.join("disk.img")).unwrap().set_len(1 << 40).unwrap();
    assert!(question(&desk, "rm disk.img").contains("disk.img (1.0 TiB, too large)"));
}

#[test]
fn running_out_of_time_or_an_unusable_store_is_asked_about() {
    let desk = Desk::new();
    desk.write("notes.md", "mine");
    desk.limits("timeout = '0s'");
    assert!(question(&desk, "rm notes.md").contains("notes.md (out of time)"));
    desk.limits("");
    std::fs::remove_dir_all(desk.store()).ok();
    desk.write(desk.store(), "a file in the folder's place");
    assert!(question(&desk, "rm notes.md").contains("notes.md (cannot use"));
    desk.before("rm README.md");
}

#[test]
fn the_question_can_be_paused_or_approved_like_any_other() {
    let desk = Desk::new();
    desk.limits("call-size = '1B'");
    desk.write("notes.md", "mine");
    let codex =
        || crate::finish(desk.command(&["run", "--agent", "codex"]), desk.bash("rm notes.md").to_string().as_bytes());
    assert_eq!(codex().verdict(), "deny");
    let waiting = desk.hookcli(&["approvals", "list", "--json"]);
    assert!(waiting.stdout.contains("too large"), "{waiting:?}");
    assert_eq!(desk.hookcli(&["approvals", "approve", "--yes", waiting.json()[0]["id"].as_str().unwrap()]).code, 0);
    assert_ne!(codex().verdict(), "deny");
    desk.hookcli(&["pause", "--for", "1h"]);
    assert_eq!(desk.run(&desk.bash("rm ./notes.md")).verdict(), "none");
}

#[test]
fn a_precaution_that_falls_short_is_mentioned_once_and_asks_nothing() {
    let desk = Desk::new();
    desk.limits("precaution-size = '10KiB'");
    desk.write("big.csv", noise(1, 20 << 10));
    desk.write("notes.md", "mine");
    let first = desk.run(&desk.bash("python3 tool.py"));
    assert!(first.verdict() == "none" && told(&first).contains("big.csv"), "{first:?}");
    desk.before("python3 other.py");
    assert_eq!(desk.saved(), ["notes.md"]);
}

#[test]
fn a_project_can_neither_turn_saving_off_nor_shorten_it() {
    let desk = Desk::new();
    desk.write("notes.md", "mine");
    desk.write(".hookcli/config.toml", "[undo]\nenabled = false\n");
    desk.hookcli(&["trust", "--yes"]);
    desk.run(&desk.bash("rm notes.md"));
    assert_eq!(desk.saved(), ["notes.md"]);
}

#[test]
fn a_pipe_is_not_opened() {
    let desk = Desk::new();
    desk.sh("mkdir d && mkfifo d/pipe && echo x > d/file");
    desk.before("rm -r d; echo x > d/pipe; python3 -V");
    assert_eq!(desk.saved(), ["d/file"]);
}
