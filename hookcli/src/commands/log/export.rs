//! Sends the log to an OpenTelemetry collector, as OTLP logs in JSON over HTTP. Each record arrives at least once.

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context as _, ensure};
use hookcore::services::http::Request;
use hookcore::store::audit::{AuditLog, Cursor, Record};
use hookcore::store::files::{create_private_dir, write_atomic};
use hookcore::{Host, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::context::Context;
use crate::terminal::{line, print_json, say};

const BATCH: usize = 256;
const TIMEOUT: Duration = Duration::from_secs(10);
/// OpenTelemetry's own variable: `name=value,…`, percent-encoded.
const HEADERS_VARIABLE: &str = "OTEL_EXPORTER_OTLP_HEADERS";

/// How far one collector has got.
#[derive(Serialize, Deserialize)]
struct Progress {
    format: u32,
    last: String,
}

#[derive(Default, Serialize)]
pub struct Exported {
    sent: usize,
    /// Why the collector dropped some of those, which it doesn't want again.
    pub rejected: Vec<String>,
}

pub(super) fn run(context: &Context) -> anyhow::Result<ExitCode> {
    let exported = send_new(&context.host_builder().build_lazy(), &context.dirs.data)?.with_context(|| {
        format!(
            "no collector is named; put otlp = \"http://localhost:4318\" under [audit] in {}",
            context.dirs.user_config().display()
        )
    })?;
    if context.json {
        print_json(&exported)?;
    } else {
        say!("Sent {} record(s).", exported.sent)?;
        exported.rejected.iter().try_for_each(|why| say!("{}", line(why)))?;
    }
    Ok(if exported.rejected.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// None if the config names no collector.
pub fn send_new(host: &Host, data_dir: &Path) -> anyhow::Result<Option<Exported>> {
    let oversight = host.oversight(None)?;
    let Some(base) = oversight.collector() else { return Ok(None) };
    let url = format!("{}/v1/logs", base.trim_end_matches('/').trim_end_matches("/v1/logs"));
    let proxy = host.proxy(data_dir);

    let folder = data_dir.join("export");
    let file = folder.join(format!("{:.16}.json", hex::encode(Sha256::digest(&url))));
    create_private_dir(&folder)?;
    let lock = std::fs::File::create(file.with_extension("lock"))?;
    lock.lock()?;
    // If the place is lost, or its record was pruned, all that the log holds is sent.
    let last =
        std::fs::read(&file).ok().and_then(|json| serde_json::from_slice::<Progress>(&json).ok()).map(|it| it.last);
    let log = AuditLog::in_data_dir(data_dir);
    let is_last = |record: &Record| Some(&record.id) == last.as_ref();
    let mut cursor = if last.is_some() { log.rewind(1, is_last)? } else { Cursor::default() };

    let (mut exported, mut batch) = (Exported::default(), Vec::new());
    let mut flush = |batch: &mut Vec<Record>| {
        let Some(newest) = batch.last() else { return Ok(()) };
        exported.rejected.extend(send(batch, &url, proxy.as_deref()).context("cannot export the log")?);
        exported.sent += batch.len();
        write_atomic(&file, &serde_json::to_vec(&Progress { format: 1, last: newest.id.clone() })?)?;
        batch.clear();
        anyhow::Ok(())
    };
    log.read(&mut cursor, |record, _| {
        batch.extend(Some(record).filter(|record| !is_last(record)));
        if batch.len() < BATCH { Ok(()) } else { flush(&mut batch) }
    })?;
    flush(&mut batch)?;
    Ok(Some(exported))
}

fn send(records: &[Record], url: &str, proxy: Option<&str>) -> anyhow::Result<Option<String>> {
    let service = json!({"service.name": "hookcli", "service.version": env!("CARGO_PKG_VERSION")});
    let logs = json!({"scope": {"name": "hookcli"}, "logRecords": Vec::from_iter(records.iter().map(log_record))});
    let body = json!({"resourceLogs": [{"resource": {"attributes": attributes("", &service)}, "scopeLogs": [logs]}]});

    let mut request = Request::new("POST", url).header("content-type", "application/json").proxy(proxy);
    let headers = std::env::var(HEADERS_VARIABLE).unwrap_or_default();
    for (name, value) in headers.split(',').filter_map(|pair| pair.split_once('=')) {
        request = request.header(name.trim(), percent_encoding::percent_decode_str(value.trim()).decode_utf8_lossy());
    }
    let response = request.body(body.to_string()).send(Instant::now() + TIMEOUT)?;
    ensure!(response.is_success(), "the collector answered HTTP {}: {:.200}", response.status, response.text());

    let reply: Value = serde_json::from_slice(&response.body).unwrap_or_default();
    let partial = |key: &str| Some(reply.get("partialSuccess")?.get(key)?.to_string().trim_matches('"').to_owned());
    let rejected = partial("rejectedLogRecords").filter(|count| count != "0");
    Ok(rejected.map(|count| {
        format!("The collector rejected {count} record(s): {}", partial("errorMessage").unwrap_or_default())
    }))
}

fn log_record(record: &Record) -> Value {
    let (number, severity) = match record.verdict {
        _ if record.policies.iter().any(|policy| policy.failure.is_some()) => (17, "ERROR"),
        Some(Verdict::Ask | Verdict::Defer | Verdict::Deny) => (13, "WARN"),
        _ => (9, "INFO"),
    };
    let decisive = record.policies.iter().find(|it| it.verdict >= Some(Verdict::Ask) && it.verdict >= record.verdict);
    let named = json!({"policy": decisive.map(|it| &it.policy), "rule": decisive.map(|it| &it.rule)});
    let standard = json!({"log.record.uid": record.id, "session.id": record.session});
    json!({
        "timeUnixNano": format!("{}000000", record.time.millis()),
        "severityNumber": number,
        "severityText": severity,
        "body": {"stringValue": record.summary},
        "attributes": ([attributes("", &standard), attributes("hookcli.", &json!(record)), attributes("hookcli.", &named)].concat()),
    })
}

fn attributes(prefix: &str, object: &Value) -> Vec<Value> {
    let present = object.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    present.map(|(key, value)| json!({"key": format!("{prefix}{key}"), "value": any_value(value)})).collect()
}

fn any_value(value: &Value) -> Value {
    match value {
        Value::Bool(flag) => json!({"boolValue": flag}),
        Value::Number(number) if number.is_i64() => json!({"intValue": number.to_string()}),
        Value::Array(items) => json!({"arrayValue": {"values": Vec::from_iter(items.iter().map(any_value))}}),
        Value::Object(_) => json!({"kvlistValue": {"values": attributes("", value)}}),
        _ => json!({"stringValue": value.as_str().map_or_else(|| value.to_string(), str::to_owned)}),
    }
}
