//! The store: private, deduplicated, versioned, bounded, and safe among many processes.

use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;

use crate::{Desk, files_below, noise};

#[test]
fn it_is_private_holds_each_content_once_and_no_secret_in_clear() {
    let desk = Desk::new();
    let secret = "KEY=q8Zr2LkP0aXw7VbN3mYt5HsD9fGh1Jk2LmN3pQ";
    desk.write("a.txt", secret);
    desk.write("b.txt", secret);
    desk.call("rm a.txt b.txt");
    assert_eq!(files_below(&desk.store().join("objects")).len(), 2, "the content, and the list of files");
    for file in files_below(&desk.store()) {
        assert_eq!((file.metadata().unwrap().mode() | file.parent().unwrap().metadata().unwrap().mode()) & 0o77, 0);
        assert!(!String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains(&secret[4..16]));
    }
}

#[test]
fn the_oldest_go_when_it_is_full() {
    let desk = Desk::new();
    desk.limits("total-size = '100KiB'");
    for round in 0..8 {
        desk.write(format!("{round}.bin"), noise(round, 30 << 10));
        desk.call(&format!("rm {round}.bin"));
        let size: u64 = files_below(&desk.store().join("objects")).iter().map(|it| it.metadata().unwrap().len()).sum();
        assert!(size <= 100 << 10, "{size} bytes after round {round}");
    }
    desk.undo(&[]);
    desk.undo(&[]);
    assert_eq!(std::fs::read(desk.project.join("6.bin")).unwrap(), noise(6, 30 << 10));
    assert!(desk.snapshots().iter().all(|snapshot| snapshot["call"] != "rm 0.bin"));
}

#[test]
fn a_person_prunes_by_id_or_all() {
    let desk = Desk::new();
    for name in ["a", "b"] {
        desk.write(name, "the same");
        desk.call(&format!("rm {name}"));
    }
    assert_eq!(desk.hookcli(&["undo", "prune", "--all"]).code, 1, "it needs a yes");
    assert_eq!(desk.undo(&["prune", "--older-than", "1h", "--json"]).json()["removed"], 0);
    desk.undo(&["prune", &desk.newest()]);
    assert_eq!(desk.saved(), ["a"]);
    desk.undo(&["prune", "--all"]);
    assert!(desk.snapshots().is_empty() && files_below(&desk.store().join("objects")).is_empty());
}

#[test]
fn hooks_and_prunings_at_once_lose_nothing() {
    let desk = &Desk::new();
    desk.write("shared", "in every snapshot");
    std::thread::scope(|scope| {
        for hook in 0..6 {
            scope.spawn(move || {
                desk.write(format!("{hook}.bin"), noise(hook, 100_000));
                desk.before(&format!("rm shared {hook}.bin"));
                desk.undo(&["prune"]);
            });
        }
    });
    desk.sh("rm shared *.bin");
    for hook in 0..6 {
        assert!(!desk.undo(&[]).stdout.contains("Nothing"), "{hook}");
    }
    assert!(
        (0..6).all(|hook| std::fs::read(desk.project.join(format!("{hook}.bin"))).unwrap() == noise(hook, 100_000))
    );
}

#[test]
fn after_a_kill_in_mid_save_the_next_one_is_whole() {
    let desk = Desk::new();
    for file in 0..300 {
        desk.write(format!("d/{file}"), noise(file, 2000));
    }
    let before = desk.state();
    for stored in [1, 50, 150] {
        let mut hook = desk.command(&["run"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        hook.stdin.take().unwrap().write_all(desk.bash("rm -r d").to_string().as_bytes()).unwrap();
        while hook.try_wait().unwrap().is_none() && files_below(&desk.store().join("objects")).len() < stored {}
        hook.kill().unwrap();
        hook.wait().unwrap();
        assert!(desk.snapshots().iter().all(|snapshot| snapshot["files"] == 300));
    }
    desk.call("rm -r d");
    desk.undo(&["prune"]);
    assert!(files_below(&desk.store().join("partial")).is_empty());
    desk.undo(&[]);
    assert_eq!(desk.state(), before);
}

#[test]
fn a_damaged_copy_is_never_restored_and_the_next_save_mends_it() {
    let desk = Desk::new();
    desk.write("a.bin", noise(1, 50_000));
    desk.call("echo new > a.bin");
    let objects = files_below(&desk.store().join("objects"));
    let copy = objects.iter().max_by_key(|object| object.metadata().unwrap().len()).unwrap();
    std::fs::File::options().write(true).open(copy).unwrap().set_len(20_000).unwrap();
    let id = desk.newest();
    let ran = desk.hookcli(&["undo", "--yes"]);
    assert!(ran.code == 1 && ran.stderr.contains("damaged") && desk.read("a.bin") == "new\n", "{ran:?}");

    desk.write("b.bin", noise(1, 50_000));
    desk.before("rm b.bin");
    desk.undo(&[&id]);
    assert_eq!(std::fs::read(desk.project.join("a.bin")).unwrap(), noise(1, 50_000));
}

#[test]
fn a_store_from_a_later_release_is_left_alone() {
    let desk = Desk::new();
    desk.write("notes.md", "mine");
    desk.write(desk.store().join("version"), "2");
    assert!(desk.run(&desk.bash("rm notes.md")).stdout.contains("upgrade hookcli"));
    assert!(desk.hookcli(&["undo", "prune", "--all", "--yes"]).stderr.contains("upgrade hookcli"));
    assert_eq!(files_below(&desk.store()).len(), 1);
}

#[test]
fn the_frozen_store_opens_whole() {
    let desk = Desk::without_git();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/1.1/snapshots");
    desk.sh(&format!("mkdir -p ~/.local/share/hookcli && cp -R '{fixture}' ~/.local/share/hookcli/"));
    assert_eq!(desk.snapshots()[0]["call"], "rm -r notes");
    desk.undo(&[&desk.newest(), "--to", "out"]);
    assert_eq!([desk.read("out/notes/100% é.md"), desk.read("out/notes/link")], ["written by hand\n"; 2]);
    let mode = |path| desk.project.join(path).metadata().unwrap().mode() & 0o777;
    assert_eq!([mode("out/notes"), mode("out/notes/run.sh")], [0o700, 0o755]);
}
