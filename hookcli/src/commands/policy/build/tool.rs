//! Running a toolchain's programs.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context as _, ensure};

use crate::terminal::text;

/// Tells the author what is going on, away from the report on stdout.
pub fn note(message: &str) {
    writeln!(std::io::stderr(), "{}", text(message.trim_end())).ok();
}

/// Runs a program and keeps what it prints.
pub fn capture(command: &mut Command) -> anyhow::Result<Output> {
    command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {}", command.get_program().display()))
}

/// What a program answers, if it can be run and succeeds.
pub fn answer(command: &mut Command) -> Option<String> {
    let output = capture(command).ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Runs a compiler, whose diagnostics go straight to the author, and returns its stdout.
pub fn compile(command: &mut Command, source: &Path) -> anyhow::Result<Vec<u8>> {
    let output = capture(command.stderr(Stdio::inherit()))?;
    ensure!(output.status.success(), "cannot build {}: see the errors above", source.display());
    Ok(output.stdout)
}

pub fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_lines(path: &Path) -> anyhow::Result<Vec<String>> {
    Ok(String::from_utf8(read(path)?)?.lines().map(str::to_owned).collect())
}

/// The files under `root` that a compiler's list of dependencies names, by their paths from there.
pub fn dependencies(list: &str, root: &Path) -> Vec<String> {
    let words = list.replace("\\ ", "\0");
    let paths =
        words.split_whitespace().filter(|word| !word.ends_with(':')).map(|word| root.join(word.replace('\0', " ")));
    let own = paths.filter(|path| path.is_file()).filter_map(|path| Some(path.strip_prefix(root).ok()?.to_owned()));
    let mut files: Vec<_> =
        own.filter(|path| !path.starts_with("hookpolicy")).map(|path| path.display().to_string()).collect();
    files.sort();
    files.dedup();
    files
}
