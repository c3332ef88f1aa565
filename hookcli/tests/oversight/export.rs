//! Export to an OpenTelemetry collector.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering::SeqCst};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::server::{Reply, Server};
use crate::serving::{Serving, eventually};
use crate::support::{Home, finish};

fn collected(collector: &Server) -> Vec<Value> {
    let records = |body: Value| body["resourceLogs"][0]["scopeLogs"][0]["logRecords"].as_array().unwrap().clone();
    collector.seen().iter().flat_map(|request| records(request.json())).collect()
}

#[test]
fn it_resumes_where_it_left_off_and_the_hook_sends_nothing() {
    let (home, status) = (Home::new(), Arc::new(AtomicU16::new(503)));
    assert!(home.hookcli(&["log", "export"]).stderr.contains("otlp = "));
    let answer = Arc::clone(&status);
    let collector = Server::start(move |_| Reply::new(answer.load(SeqCst), "{}"));
    home.config(&format!("[audit]\notlp = '{}'", collector.url));
    home.write(".hookcli/config.toml", "[audit]\notlp = 'http://127.0.0.1:9'");
    home.hookcli(&["trust", "--yes"]);
    home.run(&home.bash("git push --force origin main"));
    assert!(collector.seen().is_empty());

    let export = || {
        let mut command = home.command(&["log", "export", "--json"]);
        command.env("OTEL_EXPORTER_OTLP_HEADERS", "Authorization=Bearer%20abc");
        finish(command, b"")
    };
    assert!(export().stderr.contains("HTTP 503"));
    status.store(200, SeqCst);
    assert_eq!([&export().json()["sent"], &export().json()["sent"]], [1, 0]);
    let request = &collector.seen()[1];
    assert_eq!([request.path(), request.header("authorization")], ["/v1/logs", "Bearer abc"]);
    let record = &collected(&collector)[1];
    assert_eq!([&record["body"]["stringValue"], &record["severityText"]], ["git push --force origin main", "WARN"]);
    let rule = json!({"key": "hookcli.rule", "value": {"stringValue": "git.force-push"}});
    assert!(record["attributes"].as_array().unwrap().contains(&rule), "{record}");

    let _server = Serving::start(&home, &[]);
    home.run(&home.bash("ls"));
    eventually("serve exports it", || collected(&collector).len() == 3);
    assert_eq!(collected(&collector)[2]["body"]["stringValue"], "ls");
}

#[test]
fn a_stored_place_and_a_stored_exception_still_hold() {
    let (home, collector) = (Home::new(), Server::start(|_| Reply::new(200, "{}")));
    let (data, log) =
        (home.home.join(".local/share/hookcli"), include_str!("../fixtures/1.0/data/audit/00000001.jsonl"));
    let name = hex::encode(Sha256::digest(format!("{}/v1/logs", collector.url)));
    home.write(data.join(format!("export/{name:.16}.json")), include_str!("../fixtures/1.1/daily/export.json"));
    home.write(data.join("audit/00000001.jsonl"), log);
    home.config(&format!("{}\n[audit]\notlp = '{}'", include_str!("../fixtures/1.1/daily/allow.toml"), collector.url));
    assert_eq!(home.hookcli(&["log", "export", "--json"]).json()["sent"], log.lines().count() - 1);
    assert_eq!(["dropdb app_test", "dropdb app"].map(|line| home.run(&home.bash(line)).verdict()), ["none", "ask"]);
}
