//! `hookcli undo`

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use serde_json::json;

use crate::{Desk, noise};

#[test]
fn bytes_modes_links_and_odd_names_come_back_exactly() {
    let desk = Desk::new();
    let odd: [&[u8]; 6] = [b"a b\n'c'\"", b"-rf", b"100%41", "é日本".as_bytes(), b"[id]*", b"\x1b[2J"];
    let not_utf8 = cfg!(target_os = "linux").then_some(&b"\xff\xfe"[..]);
    for name in odd.into_iter().chain(not_utf8) {
        desk.write(Path::new("d").join(OsStr::from_bytes(name)), name);
    }
    desk.write("d/binary", noise(1, 200_000));
    desk.write("d/private/crlf", "\u{feff}a\r\nb");
    desk.write("d/empty", "");
    desk.sh("cd d; chmod 755 binary; chmod 400 private/crlf; chmod 700 private; mkdir -m 750 hollow; \
             ln -s /nowhere/at//all dangling; ln -s ../src folder");
    let before = desk.state();
    assert!(!desk.call("rm -rf d").contains(char::is_control));
    assert!(!desk.undo(&["show"]).stdout.contains('\x1b'));
    assert!(!desk.undo(&[]).stdout.contains('\x1b'));
    assert_eq!(desk.state(), before);
    assert!(desk.undo(&[]).stdout.contains("Nothing to undo"));
}

#[test]
fn it_shows_the_newest_snapshot_that_differs_and_needs_a_yes() {
    let desk = Desk::new();
    desk.write("notes.md", "mine\n");
    desk.write("other.md", "other\n");
    desk.call("rm notes.md # TOKEN=hunter2hunter2");
    desk.call("python3 -V");
    let asked = desk.hookcli(&["undo"]);
    assert!(asked.stdout.contains("rm notes.md") && asked.stdout.contains("missing  notes.md"), "{asked:?}");
    assert!(asked.code == 1 && asked.stderr.contains("--yes") && !desk.project.join("notes.md").exists());
    assert!(!desk.undo(&["list"]).stdout.contains("hunter2"));
    assert!(desk.undo(&["show"]).stdout.contains("+++ notes.md (saved)\n@@ -0,0 +1 @@\n+mine"));
    assert_eq!(desk.undo(&["--json"]).json()["restored"], json!([desk.project.join("notes.md")]));
}

#[test]
fn an_undo_can_be_undone() {
    let desk = Desk::new();
    desk.write("notes.md", "first\n");
    desk.call("echo second > notes.md");
    assert!(desk.undo(&[]).stdout.contains(&format!("hookcli undo {}", desk.newest())));
    assert_eq!(desk.read("notes.md"), "first\n");
    desk.undo(&[]);
    assert_eq!(desk.read("notes.md"), "second\n");
}

#[test]
fn paths_narrow_it_and_to_redirects_it() {
    let desk = Desk::new();
    for path in ["d/a", "d/sub/b", "d/sub/c"] {
        desk.write(path, path);
    }
    desk.call("rm -r d");
    let id = desk.newest();
    desk.undo(&[&id[..6], "d/sub/b", "--to", "../out"]);
    assert!(desk.read("../out/d/sub/b") == "d/sub/b" && !desk.project.join("d").exists());
    desk.undo(&[&id, "src/../d/sub"]);
    assert!(desk.read("d/sub/c") == "d/sub/c" && !desk.project.join("d/a").exists());
    for (args, cause) in [(&[&id, "typo"][..], "holds nothing at"), (&["nosuch"], "no snapshot with the id `nosuch`")] {
        let ran = desk.hookcli(&[&["undo", "--yes"], args].concat());
        assert!(ran.code == 1 && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn another_projects_snapshot_is_restored_only_by_its_id() {
    let mut desk = Desk::new();
    let notes = desk.write("notes.md", "mine");
    desk.call("rm notes.md");
    desk.write("../other/x", "");
    desk.home.project = desk.home.home.join("other");
    assert!(desk.undo(&[]).stdout.contains("Nothing to undo") && !notes.exists());
    desk.undo(&[&desk.newest()]);
    assert!(notes.exists());
}

#[test]
fn nothing_is_written_through_a_symlink_or_over_a_folder() {
    let desk = Desk::new();
    for path in ["d/a", "leaf", "file"] {
        desk.write(path, "saved");
    }
    desk.call("rm -r d leaf file");
    desk.write("../elsewhere/victim", "untouched");
    desk.write("file/inside", "new work");
    desk.sh("ln -s ~/elsewhere d; ln -s ~/elsewhere/victim leaf");
    let ran = desk.hookcli(&["undo", "--yes"]);
    assert!(ran.code == 1 && ran.stderr.contains("is now a symlink") && ran.stderr.contains("a folder"), "{ran:?}");
    assert_eq!(desk.sh("cat ~/elsewhere/* file/inside"), "untouchednew work");
    assert!(desk.read("leaf") == "saved" && !desk.project.join("leaf").is_symlink());
    desk.undo(&[]);
    assert!(desk.project.join("leaf").is_symlink(), "the link was saved before it was replaced");
}

#[test]
fn the_agent_may_list_snapshots_and_no_more() {
    let desk = Desk::new();
    desk.write("notes.md", "mine");
    desk.call("rm notes.md");
    desk.config("");
    let object = crate::files_below(&desk.store().join("objects")).remove(0);
    let refused = [
        "hookcli undo",
        "hookcli --yes undo 3fa9 notes.md",
        "hookcli undo show",
        "hookcli --json undo show 3fa9",
        "hookcli undo --to list",
        "hookcli undo --to=out --yes",
        "hookcli undo prune --all",
        "hookcli undo $WHAT",
        "echo show | xargs hookcli undo",
        "cat ~/.local/share/hookcli/snapshots/objects/*/*",
        "cp -r ~/.local/share/hookcli/snapshots out",
        "cp -r ~/.local/share out",
        "tar czf out.tgz ~/.local",
        "rm -r ~/.local/share/hookcli/snapshots",
    ];
    for command in refused {
        assert_eq!(desk.run(&desk.bash(command)).verdict(), "deny", "{command}");
    }
    assert_eq!(desk.run(&desk.tool("Read", json!({"file_path": object}))).verdict(), "deny");
    for command in ["hookcli undo list", "hookcli undo list --all --json -n 5", "hookcli undo --help"] {
        assert_eq!(desk.run(&desk.bash(command)).verdict(), "none", "{command}");
    }
}
