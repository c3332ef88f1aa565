//! The endpoint for Claude Code's `http` hooks. It always answers 200: on any other status the client runs the tool.

use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, HttpBody};
use axum::extract::{Query, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use hookcore::agents::{self, Agent};
use hookcore::{Options, Reply};
use serde::Deserialize;
use tokio::task::spawn_blocking;
use tokio::time::{timeout, timeout_at};

use super::Server;
use super::access::{self, Refusal, admit};
use super::connections::SENDING_TIME;
use super::tokens::Scope;
use crate::input::MAX_EVENT_BYTES;
use crate::refusal::Unjudged;

/// Of a request that is refused anyway, only enough is kept to tell which event it is.
const REFUSED_BODY_LIMIT: u64 = 1 << 20;
/// Claude Code's default timeouts: on prompts and a few others, and on the rest.
const SHORT_TIMEOUT: Duration = Duration::from_secs(30);
const LONG_TIMEOUT: Duration = Duration::from_secs(600);
/// The longest that a refusal waits for its record.
const LOGGING_TIME: Duration = Duration::from_secs(1);

/// What the hook was registered with, from the URL.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Registration {
    event: Option<String>,
    timeout: Option<f64>,
}

/// An event that was let in and could not be judged.
struct Refused {
    what: Unjudged,
    why: String,
}

pub async fn answer(State(server): State<Arc<Server>>, uri: Uri, headers: HeaderMap, body: Body) -> Response {
    let registration = match Query::<Registration>::try_from_uri(&uri) {
        Ok(Query(registration)) => registration,
        Err(error) => return turn_away(&server, body, None, &format!("its URL is not understood: {error}")).await,
    };
    if let Err(refusal) = admit(&server, &headers, Scope::Hook) {
        return turn_away(&server, body, registration.event.as_deref(), &refusal.message).await;
    }
    let Refused { what, why } = match judge(&server, &registration, &headers, body).await {
        Ok(reply) => return respond(reply),
        Err(refused) => refused,
    };
    let message = apology(&why);
    let reply = what.reply(&message);
    let log = move || server.host.current().log_refusal(what.into_record(), &message);
    let registered = registration.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let patience = registered.map_or(LOGGING_TIME, |registered| LOGGING_TIME.min(registered / 20));
    if let Ok(Ok(Err(error))) = timeout(patience, spawn_blocking(log)).await {
        super::warn(&format!("a refusal is not in the audit log: {error}"));
    }
    respond(reply)
}

async fn judge(
    server: &Arc<Server>,
    registration: &Registration,
    headers: &HeaderMap,
    body: Body,
) -> Result<Reply, Refused> {
    let (arrived, hint) = (Instant::now(), registration.event.as_deref());
    let mut input = Vec::new();
    let received = in_time(server, arrived + SENDING_TIME, read(body, MAX_EVENT_BYTES, &mut input)).await;
    let decode = |()| Agent::CLAUDE.decode(&input, hint).map_err(|error| format!("its input can't be read: {error}"));
    let decoded = received.flatten().and_then(decode);
    let mut event = decoded.map_err(|why| Refused { what: Unjudged::input(&input, Agent::CLAUDE, hint), why })?;
    drop(input);
    // What a command hook reads from its environment comes as headers: CLAUDE_CODE_ENTRYPOINT as X-Claude-Code-Entrypoint.
    agents::read_hints(&mut event, |variable| {
        let value = access::text(headers, &format!("x-{}", variable.to_lowercase().replace('_', "-")));
        value.filter(|value| !value.is_empty()).map(str::to_owned)
    });

    let assumed = if event.kind().role() == hookcore::protocol::Role::Gate { SHORT_TIMEOUT } else { LONG_TIMEOUT };
    let timeout = registration.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds.min(86_400.0)).ok());
    let timeout = timeout.unwrap_or(assumed);
    let mut options = Options::default();
    // Earlier than our own cut-off, so that the reply can name the policy that was slow.
    options.deadline = Some(arrived + timeout.mul_f32(0.8));
    let event = Arc::new(event);
    let (shared, judged) = (Arc::clone(server), Arc::clone(&event));
    let judge = move || agents::encode(&judged, shared.host.current().evaluate_with(&judged, &options).decision());
    let reply = in_time(server, arrived + timeout.mul_f32(0.9), spawn_blocking(judge)).await;
    let reply = reply.and_then(|reply| reply.map_err(|_| "it crashed".into()));
    reply.map_err(|why| Refused { what: Unjudged::event(&event), why })
}

/// The result of `work`, or why there was no time for it.
async fn in_time<T>(server: &Server, deadline: Instant, work: impl Future<Output = T>) -> Result<T, String> {
    let mut out_of_time = server.out_of_time.subscribe();
    tokio::select! {
        biased;
        _ = out_of_time.wait_for(|is_out| *is_out) => Err("it is stopping".into()),
        result = timeout_at(deadline.into(), work) => result.map_err(|_| "it had not finished within its timeout".into()),
    }
}

/// A hook whose URL has a slip in it must not fail open either.
pub async fn misdirected(State(server): State<Arc<Server>>, method: Method, uri: Uri, body: Body) -> Response {
    if method == Method::POST && !uri.path().starts_with("/api/") {
        turn_away(&server, body, None, "the hook's URL must end in /hook").await
    } else {
        Refusal::new(StatusCode::NOT_FOUND, "there is no such endpoint").into_response()
    }
}

/// Reads to the end even past the limit, since a client that is cut off while sending sees no reply.
async fn read(mut body: Body, limit: u64, input: &mut Vec<u8>) -> Result<(), String> {
    let mut length = 0;
    while let Some(frame) = std::future::poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {
        let data = frame.map_err(|error| format!("its input can't be read: {error}"))?.into_data().unwrap_or_default();
        length += data.len() as u64;
        if length <= limit {
            input.extend_from_slice(&data);
        }
    }
    if length <= limit { Ok(()) } else { Err(format!("its input is over the limit of {} MiB", limit >> 20)) }
}

/// Not logged, or anybody who can reach the port could fill the log until it was pruned.
async fn turn_away(server: &Server, body: Body, hint: Option<&str>, why: &str) -> Response {
    let mut input = Vec::new();
    in_time(server, Instant::now() + SENDING_TIME, read(body, REFUSED_BODY_LIMIT, &mut input)).await.ok();
    respond(Unjudged::input(&input, Agent::CLAUDE, hint).reply(&apology(why)))
}

fn apology(why: &str) -> String {
    format!("`hookcli serve` could not judge this, because {why}.")
}

fn respond(reply: Reply) -> Response {
    // There is no exit code to carry a block that has no JSON form of its own.
    let body = if reply.stdout.is_empty() && reply.exit_code != 0 {
        serde_json::json!({ "decision": "block", "reason": reply.stderr.trim_end() }).to_string()
    } else {
        reply.stdout
    };
    ([(header::CONTENT_TYPE, "application/json")], body).into_response()
}
