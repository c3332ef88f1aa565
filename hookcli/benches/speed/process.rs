//! Whole processes, from spawn to exit, with the event piped in. The rows take turns, so noise hits all alike.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use hookcore::Event;
use hookcore::store::audit::{AuditLog, Record};
use serde_json::{Value, json};

use crate::median;
use crate::scratch::{DELETING_COMMAND, ORDINARY_COMMAND, Scratch};

const WARM_UP: usize = 3;
const PEER: &str = "cc-safety-net@2.4.5";

pub struct Row {
    name: String,
    command: Command,
    event: String,
    exit_code: i32,
    prints: bool,
}

impl Row {
    fn baseline(scratch: &Scratch) -> Self {
        let event = scratch.bash(DELETING_COMMAND).to_string();
        Self { name: "/bin/true".into(), command: scratch.command("/bin/true"), event, exit_code: 0, prints: false }
    }

    /// One that prints something.
    pub fn program(name: &str, command: Command) -> Self {
        Self { name: name.into(), command, event: String::new(), exit_code: 0, prints: true }
    }

    /// The guard that tutorials teach.
    fn script(scratch: &Scratch) -> Self {
        let mut command = scratch.command("/bin/bash");
        command.args(["-c", "set -e; line=$(jq -r .tool_input.command); ! grep -qE 'rm +-rf +/' <<<\"$line\""]);
        Self { name: "a guard in bash and jq".into(), command, ..Self::baseline(scratch) }
    }

    /// Another guard, from npm.
    fn peer(scratch: &Scratch) -> anyhow::Result<Self> {
        let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/peer");
        let install = ["install", "--silent", "--ignore-scripts", "--prefix", folder, PEER];
        ensure!(Command::new("npm").args(install).status()?.success(), "npm could not install {PEER}");
        let mut command = scratch.command(which::which("node")?);
        command.args([&format!("{folder}/node_modules/.bin/cc-safety-net"), "hook", "--coding-cli"]);
        Ok(Self { name: PEER.into(), command, ..Self::baseline(scratch) })
    }

    pub fn hook(name: &str, scratch: &Scratch, event: &Value) -> anyhow::Result<Self> {
        let command = scratch.registered(event["hook_event_name"].as_str().unwrap_or_default())?;
        Ok(Self { name: name.into(), command, event: event.to_string(), exit_code: 0, prints: false })
    }

    fn time(&mut self) -> anyhow::Result<Duration> {
        let start = Instant::now();
        let mut child = self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        // `/bin/true` may be gone by now.
        child.stdin.take().context("no pipe")?.write_all(self.event.as_bytes()).ok();
        let output = child.wait_with_output()?;
        let elapsed = start.elapsed();
        let as_expected = output.status.code() == Some(self.exit_code) && self.prints != output.stdout.is_empty();
        ensure!(as_expected, "{}: {output:?}", self.name);
        Ok(elapsed)
    }
}

/// Prints each median, and its multiple of the first.
pub fn compare(rows: &mut [Row], rounds: usize) -> anyhow::Result<()> {
    let mut times = vec![Vec::new(); rows.len()];
    for round in 0..WARM_UP + rounds {
        for (row, times) in rows.iter_mut().zip(&mut times) {
            times.extend(Some(row.time()?).filter(|_| round >= WARM_UP));
        }
    }
    let medians: Vec<_> = times.into_iter().map(median).collect();
    let unit = *medians.first().context("no rows")?;
    for (row, time) in rows.iter().zip(medians) {
        report(&row.name, time, unit);
    }
    Ok(())
}

fn report(name: &str, time: Duration, unit: Duration) {
    println!("  {name:44} {:8.2} ms {:6.1}×", time.as_secs_f64() * 1e3, time.div_duration_f64(unit));
}

pub fn ordinary_calls() -> anyhow::Result<()> {
    let (fresh, long_used) = (Scratch::new()?, Scratch::new()?);
    let log = AuditLog::in_data_dir(&long_used.home.path().join("data"));
    let event = Event::from_value(long_used.bash(ORDINARY_COMMAND))?;
    (0..100_000).try_for_each(|_| log.append(&Record::of(&event)))?;

    let mut after = fresh.event("PostToolUse", "Bash", json!({"command": ORDINARY_COMMAND}));
    after.as_object_mut().context("no object")?.insert("tool_response".into(), json!({"stdout": "ok"}));
    let read = |file| fresh.event("PreToolUse", "Read", json!({"file_path": fresh.project.join(file)}));
    let mut rows = [
        Row::baseline(&fresh),
        Row::hook("a command that deletes", &fresh, &fresh.bash(DELETING_COMMAND))?,
        Row::hook("a command that only shows", &fresh, &fresh.bash(ORDINARY_COMMAND))?,
        Row::hook("the same, 100,000 audit records stored", &long_used, &long_used.bash(ORDINARY_COMMAND))?,
        Row::hook("a Read of a source file", &fresh, &read("src/main.rs"))?,
        Row::hook("a Read of another file", &fresh, &read("Cargo.toml"))?,
        Row::hook("an output to mask, with no secret in it", &fresh, &after)?,
        Row::hook("an event that nothing subscribes to", &fresh, &fresh.event("SubagentStart", "", Value::Null))?,
        Row { exit_code: 2, prints: true, ..Row::hook("a denial", &fresh, &fresh.bash("git push -f origin main"))? },
    ];
    compare(&mut rows, 500)?;
    compare(&mut [Row::baseline(&fresh), Row::script(&fresh), Row::peer(&fresh)?], 30)?;

    let [_, ordinary, ..] = &rows;
    fresh.write("project/event.json", &ordinary.event)?;
    let mut measured = fresh.command("/usr/bin/time");
    measured.args(["-f", "%M"]).arg(ordinary.command.get_program()).args(ordinary.command.get_args());
    let output = measured.stdin(std::fs::File::open(fresh.project.join("event.json"))?).output();
    let kibibytes: f64 = String::from_utf8(output.context("GNU time is needed")?.stderr)?.trim().parse()?;
    println!("  {:44} {:8.1} MB", "run, peak resident", kibibytes * 1024.0 / 1e6);
    Ok(())
}

/// Each in a new home, straight after `init`.
pub fn first_calls() -> anyhow::Result<()> {
    let (mut baseline, mut first) = (Vec::new(), Vec::new());
    for _ in 0..7 {
        let scratch = Scratch::new()?;
        first.push(Row::hook("the first call", &scratch, &scratch.bash(DELETING_COMMAND))?.time()?);
        baseline.push(Row::baseline(&scratch).time()?);
    }
    report("the first call", median(first), median(baseline));
    Ok(())
}

pub fn large_writes() -> anyhow::Result<()> {
    let scratch = Scratch::new()?;
    let source = include_str!("process.rs");
    let write = |megabytes: usize| {
        let content = source.repeat(megabytes * 1_000_000 / source.len() + 1);
        let input = json!({"file_path": scratch.project.join("generated.rs"), "content": content});
        Row::hook(&format!("a Write of {megabytes} MB"), &scratch, &scratch.event("PreToolUse", "Write", input))
    };
    compare(&mut [write(5)?, write(50)?], 15)
}

pub fn many_rules() -> anyhow::Result<()> {
    let (plain, ruled) = (Scratch::new()?, Scratch::new()?);
    let rule = |number| {
        let fields = format!(r"{{ 'tool_input.command' = '\btool{number}\s+(push|drop)\w*\b' }}");
        format!("[[policy.rules.settings.rules]]\nfields = {fields}\ndeny = 'No.'\n")
    };
    ruled.write("config/config.toml", &(0..1000).map(rule).collect::<String>())?;
    let row = |name, scratch| Row::hook(name, scratch, &scratch.bash(ORDINARY_COMMAND));
    compare(&mut [row("run", &plain)?, row("run, with 1,000 regex rules", &ruled)?], 50)
}

/// Needs the toolchains that `hookcli policy build` asks for.
pub fn languages() -> anyhow::Result<()> {
    let (plain, js, python) = (Scratch::new()?, Scratch::new()?, Scratch::new()?);
    let mut rows = vec![Row::baseline(&plain)];
    let mut add = |name: &str, scratch: &Scratch| {
        for (call, command) in [("another program", "helm list"), ("its program", "kubectl get pods")] {
            rows.push(Row::hook(&format!("{name}, {call}"), scratch, &scratch.bash(command))?);
        }
        anyhow::Ok(())
    };
    add("no further policy", &plain)?;
    for (scratch, language, extension) in [(&js, "JavaScript", "js"), (&python, "Python", "py")] {
        let source = format!("{}/../plugins/examples/no_prod.{extension}", env!("CARGO_MANIFEST_DIR"));
        let mut build = scratch.hookcli(&["policy", "build", &source, "-o", "../no-prod.wasm"]);
        let built = build.envs(std::env::vars_os()).output()?;
        ensure!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        scratch.write("config/config.toml", "[policy.no-prod]\ncomponent = '../no-prod.wasm'\n")?;
        add(&format!("a policy in {language}"), scratch)?;
    }
    compare(&mut rows, 300)
}
