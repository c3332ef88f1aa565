//! Each workflow under Claude Code, wired by `hookcli init` and configured afterwards.

use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::notify::EVERY_SERVICE;
use crate::recipes::{recipe, served_by};
use crate::runners::{PYTHON, RUST, Source, TYPESCRIPT, monorepo, search_path, tools};
use crate::server::Server;
use crate::services::{self, CREDENTIALS, SLACK_PATH};
use crate::support::real_client::{self, allowing, bash};
use crate::{NO_GUARDS, assert_mentions};

/// The client has a loopback interface to itself, so this port is free there.
const PORT: u16 = 18081;
const URL: &str = "http://127.0.0.1:18081";
const NOTE: &str = r#"[{"title": "Package manager", "text": "Use pnpm, not npm."}]"#;

fn play(config: &str, mut scenario: Value) -> Value {
    let hookcli = real_client::hookcli();
    let own = scenario["before"].as_str().unwrap_or("true");
    scenario["before"] = format!(
        "set -e; git init -q -b main; mkdir -p ~/.config/hookcli; cp ~/first.toml ~/.config/hookcli/config.toml; \
         {hookcli} init --agent claude; cat ~/later.toml >> ~/.config/hookcli/config.toml; {hookcli} list; {own}"
    )
    .into();
    scenario["files"]["{{HOME}}/first.toml"] = NO_GUARDS.into();
    scenario["files"]["{{HOME}}/later.toml"] = config.into();
    CREDENTIALS.iter().for_each(|(name, value)| scenario["env"][name] = json!(value));
    scenario["env"]["SLACK_WEBHOOK_URL"] = format!("{URL}{SLACK_PATH}").into();
    real_client::run(&scenario)
}

fn in_monorepo(config: &str, present: &[&Source], turns: Value) -> Value {
    let mut files = monorepo();
    present.iter().for_each(|source| files[source.path] = source.broken.into());
    let before = format!("ln -s '{}/node_modules' web/node_modules", tools());
    let env = json!({"PATH": search_path()});
    play(config, json!({"files": files, "before": before, "env": env, "turns": turns, "args": allowing("Write,Bash")}))
}

fn write(path: &str, content: &str) -> Value {
    json!({"tool": "Write", "input": {"file_path": format!("{{{{PROJECT}}}}/{path}"), "content": content}})
}

fn fix(source: &Source) -> Value {
    bash(&format!("sed -i 's/a - b/a + b/' {}", source.path))
}

/// Everything that the model was sent.
fn heard(report: &Value) -> String {
    let results = report["calls"].as_array().unwrap().iter().map(|call| &call["model_was_told"]);
    let texts = results.chain(report["other_text"].as_array().unwrap());
    texts.filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
}

/// The services' stand-ins, inside the client's network namespace. The calling test is started again in there, and
/// in that process this serves until the namespace ends.
struct ServicesInside {
    log: tempfile::NamedTempFile,
}

impl ServicesInside {
    fn new() -> Self {
        if let Some(log) = std::env::var_os("SERVE_AND_LOG_TO").map(PathBuf::from) {
            let append = move |line: Value| {
                let mut file = std::fs::File::options().append(true).open(&log).unwrap();
                file.write_all(format!("{line}\n").as_bytes()).unwrap();
            };
            let ready = append.clone();
            Server::on_port(PORT, move |request| {
                services::serve(request, NOTE, |name, text| append(json!([name, text])))
            });
            ready(json!("ready"));
            loop {
                std::thread::park();
            }
        }
        Self { log: tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap() }
    }

    fn start_line(&self) -> String {
        let (program, thread) = (std::env::current_exe().unwrap(), std::thread::current());
        let (program, test, log) = (program.display(), thread.name().unwrap(), self.log.path().display());
        format!(
            "SERVE_AND_LOG_TO='{log}' '{program}' --ignored --exact {test} >/dev/null 2>&1 & \
             until test -s '{log}'; do kill -0 $!; sleep 0.05; done"
        )
    }

    /// What this service accepted, in order.
    fn accepted(&self, service: &str) -> Vec<String> {
        let log = std::fs::read_to_string(self.log.path()).unwrap();
        let entries = log.lines().skip(1).map(|line| serde_json::from_str::<(String, String)>(line).unwrap());
        entries.filter(|(name, _)| name == service).map(|(_, text)| text).collect()
    }
}

#[test]
#[ignore = "needs the real client"]
fn a_90_second_suite_configured_after_init_just_works() {
    let config = "[policy.after-edit.settings]\nchecks = [{ files = '*.py', run = ['./suite'] }]";
    let files = json!({"suite": "#!/bin/sh\nsleep 90; echo the last test failed; exit 1"});
    let report = play(config, json!({"files": files, "turns": [write("a.py", "")], "args": allowing("Write")}));
    assert_mentions(&heard(&report), &["the last test failed"]);
}

fn a_failure_reaches_the_model_and_a_fix_is_silent(config: &str, source: &Source) {
    let report =
        in_monorepo(config, &[], json!([write(source.path, source.broken), write(source.path, &source.fixed())]));
    let heard = heard(&report);
    assert_mentions(&heard, &[source.complaint]);
    assert_eq!(report["files_changed"][source.path], source.fixed());
    let hooks = report["runs"][0]["hooks"].as_array().unwrap().iter();
    let after_edits: Vec<_> = hooks.filter(|hook| hook["hook_name"] == "PostToolUse:Write").collect();
    assert_eq!((&after_edits[0]["exit_code"], &after_edits[1]["exit_code"]), (&json!(2), &json!(0)), "{after_edits:?}");
    assert_eq!(after_edits[1]["stdout"], "");
}

#[test]
#[ignore = "needs the real client, ruff and pytest"]
fn after_edit_runs_pytest() {
    a_failure_reaches_the_model_and_a_fix_is_silent(&recipe("Format, lint and test Python"), &PYTHON);
}

#[test]
#[ignore = "needs the real client and vitest"]
fn after_edit_runs_vitest() {
    a_failure_reaches_the_model_and_a_fix_is_silent(&recipe("Test TypeScript and JavaScript"), &TYPESCRIPT);
}

#[test]
#[ignore = "needs the real client"]
fn after_edit_runs_cargo() {
    a_failure_reaches_the_model_and_a_fix_is_silent(&recipe("Test Rust"), &RUST);
}

#[test]
#[ignore = "needs the real client"]
fn stop_gate_holds_the_agent_until_cargo_passes() {
    let config = recipe("Keep working until the tests pass");
    let question = in_monorepo(&config, &[&RUST], json!(["It adds two numbers."]));
    assert_eq!(question["runs"][0]["result"]["result"], "It adds two numbers.");
    assert!(!heard(&question).contains("attempt 1"));

    let report =
        in_monorepo(&config, &[&RUST], json!([write("notes.txt", "A change."), "Done.", fix(&RUST), "Fixed."]));
    assert_mentions(&heard(&report), &["attempt 1 of 3", RUST.complaint]);
    assert_eq!(report["runs"][0]["result"]["result"], "Fixed.");
}

#[test]
#[ignore = "needs the real client, pytest and vitest"]
fn stop_gate_runs_pytest_and_vitest_and_gives_up() {
    let turns = json!([write("notes.txt", "A change."), "Done.", fix(&PYTHON), "Done again.", "I can't."]);
    let report = in_monorepo(&recipe("Gate a monorepo"), &[&PYTHON, &TYPESCRIPT], turns);
    let heard = heard(&report);
    let (first, second) = heard.split_once("attempt 2 of 2").unwrap_or_else(|| panic!("{heard}"));
    assert_mentions(first, &[PYTHON.complaint, TYPESCRIPT.complaint]);
    assert!(second.contains(TYPESCRIPT.complaint) && !second.contains(PYTHON.complaint), "{second}");
    assert_eq!(report["runs"][0]["result"]["result"], "I can't.");
    assert_mentions(&report["runs"][0]["hooks"].to_string(), &["gave up after 2 attempts"]);
}

#[test]
#[ignore = "needs the real client"]
fn notify_sends_each_service_one_message_for_each_event() {
    let inside = ServicesInside::new();
    let turns = ["All done.", "Done again."];
    let scenario = json!({"before": inside.start_line(), "turns": turns, "resumes": [{"prompt": "Again."}]});
    play(&served_by(URL, EVERY_SERVICE), scenario);
    for service in ["telegram", "slack", "wecom", "dingtalk", "webhook"] {
        let accepted = inside.accepted(service);
        assert!(accepted.iter().all(|text| text.starts_with("project [")), "{accepted:?}");
        let count = |part| accepted.iter().filter(|text| text.contains(part)).count();
        let counts = [count("Finished its turn\nAll done."), count("Done again."), count("Session ended")];
        assert_eq!((counts, accepted.len()), ([1, 1, 2], 4), "{service}: {accepted:?}");
    }
}

#[test]
#[ignore = "needs the real client"]
fn a_dead_service_does_not_keep_the_client_from_finishing() {
    let config = "[policy.notify.settings]\nevents = ['Stop', 'SessionEnd']\nchannels = [{ kind = 'webhook', url = '{{MOCK}}/dead' }]";
    let report = play(config, json!({"turns": ["All done."], "endpoints": {"/dead": {"delay": 600}}}));
    let run = &report["runs"][0];
    assert_eq!((&run["exit"], &run["result"]["result"]), (&json!(0), &json!("All done.")), "{run}");
    assert!(!run["stderr"].as_str().unwrap().contains("cancelled"), "{run}");
    assert_mentions(&run["hooks"].to_string(), &["notify: http://127.0.0.1"]);
}

#[test]
#[ignore = "needs the real client"]
fn a_retry_hint_reaches_the_model() {
    // The scripted model is no classifier, so auto mode refuses whatever it would have to ask one about.
    let turns = json!([bash("git push origin main"), bash("git push --force origin main")]);
    let scenario = json!({"turns": turns, "args": ["--permission-mode", "auto"], "full": true});
    let report = play(&recipe("Push to a branch when main is refused"), scenario);
    let latest = |request: usize| report["requests"][request]["messages"].to_string();
    assert_mentions(&latest(1), &["`git push origin main` was refused", "a new feature branch", "one more try"]);
    assert_mentions(&latest(2), &["`git push --force origin main` was refused"]);
    assert_eq!(latest(2).matches("one more try").count(), 1);
}

#[test]
#[ignore = "needs the real client"]
fn memory_notes_a_turn_and_gives_it_back_after_compaction() {
    let inside = ServicesInside::new();
    let scenario = json!({
        "before": inside.start_line(),
        "prompt": "We only ever use pnpm.",
        "turns": ["Understood."],
        "resumes": [{"prompt": "/compact"}, {"prompt": "Go on.", "before": "cp ~/Vault/*/project/*.md ."}],
        "full": true,
    });
    let report = play(&served_by(URL, &recipe("Remember in an Obsidian vault")), scenario);
    assert_mentions(&inside.accepted("anthropic")[0], &["We only ever use pnpm.", "assistant: Understood."]);
    let note = report["files_changed"]["Package manager.md"].as_str().unwrap();
    assert_eq!(note.matches("Use pnpm, not npm.").count(), 1);

    let requests = report["requests"].as_array().unwrap();
    assert_mentions(&requests[0]["messages"].to_string(), &["Never edit a migration"]);
    let hooks = report["runs"][1]["hooks"].as_array().unwrap();
    let after =
        hooks.iter().find(|hook| hook["hook_name"] == "SessionStart:compact").unwrap_or_else(|| panic!("{hooks:?}"));
    assert_mentions(&after["stdout"].to_string(), &["Use pnpm, not npm."]);
    assert_mentions(
        &requests.last().unwrap()["messages"].to_string(),
        &["Never edit a migration", "Use pnpm, not npm."],
    );
}
