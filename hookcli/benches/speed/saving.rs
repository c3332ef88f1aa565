//! What saving the uncommitted work adds before a program that can't be read, beside `git status` there.

use anyhow::ensure;

use crate::process::{Row, compare};
use crate::scratch::Scratch;

const CHANGED: usize = 20;

pub fn unreadable_programs() -> anyhow::Result<()> {
    for (files, rounds) in [(10_000, 100), (100_000, 20)] {
        let scratch = repository(files)?;
        let mut status = scratch.command("git");
        status.env("PATH", std::env::var_os("PATH").unwrap_or_default()).args(["status", "--porcelain"]);
        let mut rows = [
            Row::program(&format!("git status, {files} files with {CHANGED} changed"), status),
            Row::hook("run, an unreadable program", &scratch, &scratch.bash("python3 tool.py"))?,
            Row::hook("run, a call that only reads", &scratch, &scratch.bash("cat README.md"))?,
        ];
        compare(&mut rows, rounds)?;
        let listed = scratch.hookcli(&["undo", "list", "--json"]).output()?;
        let listed: serde_json::Value = serde_json::from_slice(&listed.stdout)?;
        ensure!(listed.pointer("/0/files") == Some(&CHANGED.into()), "the work was not saved: {listed}");
    }
    Ok(())
}

/// Twenty files to a folder, and twenty-five of those to a package.
fn repository(files: usize) -> anyhow::Result<Scratch> {
    let scratch = Scratch::new()?;
    let write = |file: usize, version: &str| {
        let path = format!("project/package{}/module{}/file{file}.py", file / 500, file / 20);
        scratch.write(&path, &format!("print({file}, '{version}')\n").repeat(40))
    };
    (0..files).try_for_each(|file| write(file, "committed"))?;
    // Git reads a file again and again for as long as it is no older than the index.
    std::thread::sleep(std::time::Duration::from_secs(1));
    let commit =
        "git init -q && git add -A && git -c user.name=dev -c user.email=dev@example.com -c gc.auto=0 commit -qm all";
    let mut shell = scratch.command("/bin/sh");
    ensure!(shell.env("PATH", std::env::var_os("PATH").unwrap_or_default()).args(["-c", commit]).status()?.success());
    (0..files).step_by(files / CHANGED).try_for_each(|file| write(file, "changed"))?;
    Ok(scratch)
}
