//! Generated scripts run in real bash, and every command that ran must be covered by one that the analysis reported.
//!
//! The only programs on their `PATH` are bash and stand-ins that write down how they were called.
//! `SCRIPTS=5000` tries more than the usual number.

use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use hookcore::effects::{self, Effects, Word, Workspace};

use crate::generator::Generator;

/// `coin` fails or succeeds by the bits of `$COINS`, and always fails in the end so that loops do.
const STAND_IN: &str = r#"#!/bin/sh
line="${0##*/}|$PWD"
for word; do line="$line|$word"; done
printf '%s\036\n' "$line" >> "$LOG"
case $0 in
*/coin) n=0; while read -r _; do n=$((n + 1)); done < "$LOG"; exit $((n > 30 || COINS >> n % 30 & 1)) ;;
*/emit) echo "made$((COINS % 3))" ;;
esac
"#;

struct Ran {
    program: String,
    cwd: String,
    args: Vec<String>,
}

struct Stage {
    _root: tempfile::TempDir,
    root: PathBuf,
    project: PathBuf,
}

impl Stage {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let project = root.join("home/work/project");
        for folder in [root.join("bin"), project.join("a/a"), project.join("b")] {
            fs::create_dir_all(folder).unwrap();
        }
        fs::write(root.join("home/list"), "one\n\ntwo words\n").unwrap();
        fs::write(root.join("stand-in"), STAND_IN).unwrap();
        fs::set_permissions(root.join("stand-in"), fs::Permissions::from_mode(0o755)).unwrap();
        let bash = env::split_paths(&env::var_os("PATH").unwrap())
            .map(|folder| folder.join("bash"))
            .find(|path| path.exists());
        std::os::unix::fs::symlink(bash.expect("bash is installed"), root.join("bin/bash")).unwrap();
        for name in ["note", "touch", "coin", "emit", "f0", "f1", "f2"] {
            std::os::unix::fs::symlink(root.join("stand-in"), root.join("bin").join(name)).unwrap();
        }
        Self { _root: folder, root, project }
    }

    fn run(&self, script: &str, coins: u64) -> Vec<Ran> {
        let log = self.root.join("log");
        fs::write(&log, "").unwrap();
        let mut bash = Command::new(self.root.join("bin/bash"));
        bash.args(["--norc", "-c", script, "script", "first", "second word"]).current_dir(&self.project).env_clear();
        bash.env("PATH", self.root.join("bin")).env("HOME", self.root.join("home")).env("LOG", &log);
        bash.env("COINS", coins.to_string()).envs(coins.is_multiple_of(2).then_some(("A", "inherited")));
        // Waiting for the pipes to close waits for background jobs too.
        bash.stdin(Stdio::null()).output().unwrap();
        let ran = |line: &str| {
            let mut fields = line.split('|').map(String::from);
            Ran { program: fields.next().unwrap(), cwd: fields.next().unwrap(), args: fields.collect() }
        };
        fs::read_to_string(log).unwrap().split_terminator("\x1e\n").map(ran).collect()
    }
}

/// A word that isn't literal stands for any number of arguments.
fn words_cover(reported: &[Word], given: &[String]) -> bool {
    match reported.split_first() {
        None => given.is_empty(),
        Some((word, rest)) if word.is_literal() => given.first() == Some(&word.text) && words_cover(rest, &given[1..]),
        Some((_, rest)) => (0..=given.len()).any(|taken| words_cover(rest, &given[taken..])),
    }
}

fn covers(reported: &effects::Command, ran: &Ran) -> bool {
    let is = |word: &Word, actual: &str| !word.is_literal() || word.text == actual;
    is(&reported.program, &ran.program) && is(&reported.cwd, &ran.cwd) && words_cover(&reported.args, &ran.args)
}

fn is_exact(command: &effects::Command) -> bool {
    command.program.is_literal() && command.cwd.is_literal() && command.args.iter().all(Word::is_literal)
}

fn absolute(cwd: &str, path: &str) -> PathBuf {
    Path::new(cwd).join(path).components().fold(PathBuf::new(), |mut whole, part| {
        if part == Component::ParentDir {
            whole.pop();
        } else {
            whole.push(part)
        }
        whole
    })
}

/// Whether the file that a `touch` was given is listed, or one that is unknown in its place.
fn lists_file(effects: &Effects, ran: &Ran) -> bool {
    let [site, .., last] = ran.args.as_slice() else { return true };
    let is_this_site = |index: usize| effects.commands[index].args.first().is_some_and(|first| first.text == *site);
    let mut files = effects.files.iter().filter(|file| file.command.is_some_and(is_this_site));
    last.is_empty()
        || files.any(|file| !file.path.is_literal() || Path::new(&file.path.text) == absolute(&ran.cwd, last))
}

#[test]
fn every_command_that_bash_runs_is_covered_by_a_reported_one() {
    let stage = Stage::new();
    let workspace = Workspace::discover(&stage.project, None, &stage.root.join("home"));
    let (mut commands, mut exact, mut given_up, mut wrong) = (0, 0, 0, Vec::new());
    let scripts = env::var("SCRIPTS").map_or(250, |count| count.parse().unwrap());
    for seed in 0..scripts {
        let mut generator = Generator::new(seed);
        let script = generator.script();
        let effects = Effects::of_command(&script, &workspace);
        if effects.incomplete.is_some() {
            given_up += 1;
            continue;
        }
        let mut fault = None;
        for ran in
            [generator.below(1 << 30), generator.below(1 << 30)].iter().flat_map(|coins| stage.run(&script, *coins))
        {
            let covering: Vec<_> = effects.commands.iter().filter(|reported| covers(reported, &ran)).collect();
            if covering.is_empty() || ran.program == "touch" && !lists_file(&effects, &ran) {
                let what = if covering.is_empty() { "command" } else { "file" };
                fault.get_or_insert(format!("missed the {what} of {} {:?} in {}", ran.program, ran.args, ran.cwd));
            }
            commands += 1;
            exact += usize::from(covering.into_iter().any(is_exact));
        }
        wrong.extend(fault.map(|fault| format!("seed {seed}: {fault}\n{script}")));
    }
    wrong.sort_by_key(String::len);
    assert!(
        wrong.is_empty(),
        "{} scripts, the shortest first:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(12)].join("\n\n")
    );
    // Giving up, or calling everything unknown, would cover it all too.
    assert!(given_up * 25 <= scripts, "{given_up} of {scripts} scripts were past a limit");
    println!("{exact} of {commands} commands were reported word for word");
    assert!(commands > 1000 && exact * 5 > commands * 2);
}
