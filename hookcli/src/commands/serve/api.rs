//! The approvals API, for remote hooks, `hookcli approvals` and the page.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, Query as Params, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use hookcore::Oversight;
use hookcore::protocol::{Verdict, json};
use hookcore::store::StoreError;
use hookcore::store::approvals::{Answer, Query, Request, Ruling};
use hookcore::store::audit::{AuditLog, Record};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Server;
use super::access::{Refusal, admit};
use super::connections::SENDING_TIME;
use super::tokens::Scope;

const BODY_LIMIT: usize = 4 << 20;
const RECENT: usize = 50;
/// How far back the page looks for them, so that a long quiet stretch of the log is not read on every refresh.
const RECENT_WINDOW: usize = 2000;

type Shared = State<Arc<Server>>;
type Reply<T> = Result<Json<T>, Refusal>;

pub fn routes() -> Router<Arc<Server>> {
    Router::new()
        .route("/api/v1/approvals", get(list).post(consult))
        .route("/api/v1/approvals/{id}", get(show))
        .route(
            "/api/v1/approvals/{id}/approve",
            post(|state, id, headers, body| decide(state, id, headers, body, true)),
        )
        .route("/api/v1/approvals/{id}/deny", post(|state, id, headers, body| decide(state, id, headers, body, false)))
        .route("/api/v1/decisions", get(decisions))
}

#[derive(Deserialize)]
struct Listing {
    #[serde(default)]
    all: bool,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Why {
    reason: Option<String>,
    /// Whether a denial should leave an approval standing, which its sender has not seen.
    #[serde(default)]
    if_pending: bool,
}

async fn consult(State(server): Shared, headers: HeaderMap, body: Body) -> Reply<Answer> {
    admit(&server, &headers, Scope::Ask)?;
    let query: Query = read(body).await?.ok_or_else(|| Refusal::new(StatusCode::BAD_REQUEST, "the body is empty"))?;
    with_oversight(server, move |oversight| oversight.approvals()?.consult(&query)).await
}

async fn list(State(server): Shared, Params(listing): Params<Listing>, headers: HeaderMap) -> Reply<Vec<Request>> {
    admit(&server, &headers, Scope::Approve)?;
    with_oversight(server, move |oversight| oversight.approvals()?.list(listing.all)).await
}

async fn show(State(server): Shared, Path(id): Path<String>, headers: HeaderMap) -> Reply<Request> {
    // An asker may watch a request whose id it holds, to know when to resume.
    admit(&server, &headers, Scope::Ask).or_else(|_| admit(&server, &headers, Scope::Approve))?;
    with_oversight(server, move |oversight| oversight.approvals()?.get(&id)).await
}

async fn decide(
    State(server): Shared,
    Path(id): Path<String>,
    headers: HeaderMap,
    body: Body,
    approve: bool,
) -> Reply<Request> {
    let by = admit(&server, &headers, Scope::Approve)?;
    let why: Why = read(body).await?.unwrap_or_default();
    let mut ruling = Ruling::new(approve, &by, why.reason.as_deref());
    ruling.if_pending = why.if_pending;
    with_oversight(server, move |oversight| Ok(crate::person::warn(oversight.decide(&id, &ruling)?))).await
}

/// The latest objections and approvals in this server's own log, newest first.
async fn decisions(State(server): Shared, headers: HeaderMap) -> Reply<Vec<Record>> {
    admit(&server, &headers, Scope::Approve)?;
    let log = AuditLog::in_data_dir(&server.data_dir);
    let is_notable = |record: &Record| {
        record.verdict > Some(Verdict::Abstain)
            || record.by.is_some()
            || record.policies.iter().any(|policy| policy.verdict >= Some(Verdict::Ask))
    };
    with_oversight(server, move |_| {
        let mut records = Vec::new();
        log.read(&mut log.rewind(RECENT_WINDOW, |_| true)?, |record, _| {
            records.extend(Some(record).filter(is_notable));
            Ok::<_, StoreError>(())
        })?;
        Ok(records.into_iter().rev().take(RECENT).collect())
    })
    .await
}

/// Read only once the token is accepted, so that a stranger can't make us hold a body.
async fn read<T: DeserializeOwned>(body: Body) -> Result<Option<T>, Refusal> {
    let too_large = |_| Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, "the body is over 4 MiB, or was cut short");
    let too_slow = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time");
    let bytes = tokio::time::timeout(SENDING_TIME, axum::body::to_bytes(body, BODY_LIMIT)).await;
    let bytes = bytes.map_err(too_slow)?.map_err(too_large)?;
    let parsed = (!bytes.is_empty()).then(|| json::from_slice(&bytes)).transpose();
    parsed.map_err(|error| Refusal::new(StatusCode::BAD_REQUEST, format!("the body is not understood: {error}")))
}

async fn with_oversight<T: Send + 'static>(
    server: Arc<Server>,
    work: impl FnOnce(&Oversight) -> Result<T, StoreError> + Send + 'static,
) -> Reply<T> {
    let work = move || {
        let oversight = server.oversight().map_err(|error| Refusal::new(StatusCode::SERVICE_UNAVAILABLE, error))?;
        Ok(Json(work(&oversight)?))
    };
    let crashed = |_| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed; see its output");
    tokio::task::spawn_blocking(work).await.map_err(crashed)?
}
