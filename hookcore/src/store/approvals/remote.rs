//! Requests on a team's `hookcli serve`. Only a well-formed reply counts: anything else is an error, and fails closed.

use std::time::Instant;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Answer, ApprovalStore, PATIENCE, Query, Request, Ruling};
use crate::services::http;
use crate::store::StoreError;

const REPLY_LIMIT: usize = 256 << 20;

pub(super) struct Remote {
    base: String,
    token: String,
    proxy: Option<String>,
}

impl Remote {
    pub fn new(url: &str, token: Option<&str>, proxy: Option<&str>) -> Result<Self, StoreError> {
        let token = token.map(str::trim).filter(|token| !token.is_empty());
        let token = token.ok_or_else(|| StoreError::Backend("the approvals server needs a token".into()))?;
        Ok(Self {
            base: format!("{}/api/v1/approvals", url.trim_end_matches('/')),
            token: token.to_owned(),
            proxy: proxy.map(str::to_owned),
        })
    }

    fn send<T: DeserializeOwned>(&self, path: &str, body: Option<Value>, id: Option<&str>) -> Result<T, StoreError> {
        let failed = |problem: String| StoreError::Backend(format!("the approvals server {problem}"));
        let response = http::Request::new(if body.is_some() { "POST" } else { "GET" }, format!("{}{path}", self.base))
            .header("authorization", format!("Bearer {}", self.token))
            .header("content-type", "application/json")
            .body(body.map(|body| body.to_string()).unwrap_or_default())
            .body_cap(REPLY_LIMIT)
            .proxy(self.proxy.as_deref())
            .send(Instant::now() + PATIENCE)
            .map_err(|error| failed(format!("is unreachable: {error}")))?;
        if response.is_success() {
            return serde_json::from_slice(&response.body)
                .map_err(|error| failed(format!("gave an unreadable reply: {error}")));
        }
        let reply: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        Err(match (response.status, reply.get("error").and_then(Value::as_str), id) {
            (404, Some(_), Some(id)) => StoreError::NoSuchRequest(id.to_owned()),
            (409, Some(message), _) => StoreError::Settled(message.to_owned()),
            (status, Some(message), _) => failed(format!("answered HTTP {status}: {message}")),
            (status, None, _) => failed(format!("answered HTTP {status}")),
        })
    }
}

/// An id as a path segment. No real id needs escaping.
fn segment(id: &str) -> Result<&str, StoreError> {
    let is_plain = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_plain.then_some(id).ok_or_else(|| StoreError::NoSuchRequest(id.to_owned()))
}

impl ApprovalStore for Remote {
    fn consult(&self, query: &Query) -> Result<Answer, StoreError> {
        self.send("", Some(json!(query)), None)
    }

    fn decide(&self, id: &str, ruling: &Ruling) -> Result<Request, StoreError> {
        let path = format!("/{}/{}", segment(id)?, if ruling.approve { "approve" } else { "deny" });
        // An older server refuses a key that it doesn't know.
        let body = match ruling.if_pending {
            true => json!({ "reason": ruling.note, "if_pending": true }),
            false => json!({ "reason": ruling.note }),
        };
        self.send(&path, Some(body), Some(id))
    }

    fn get(&self, id: &str) -> Result<Request, StoreError> {
        self.send(&format!("/{}", segment(id)?), None, Some(id))
    }

    fn list(&self, all: bool) -> Result<Vec<Request>, StoreError> {
        self.send(&format!("?all={all}"), None, None)
    }
}
