//! MCP's HTTP+SSE transport of 2024-11-05, which the SDK has dropped and Claude Code still speaks.
//!
//! The server answers in one stream of events, the first of which says where to post our messages.

use futures_util::StreamExt;
use reqwest::header::{ACCEPT, HeaderMap};
use reqwest::{Body, Client, RequestBuilder, Response};
use rmcp::RoleClient;
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use sse_stream::SseStream;
use url::Url;

use super::Fallible;
use crate::services::ServiceError;

pub(super) struct SseTransport {
    client: Client,
    endpoint: Url,
    headers: HeaderMap,
    events: SseStream<Body>,
}

impl SseTransport {
    pub async fn open(client: Client, url: &Url, headers: HeaderMap) -> Fallible<Self> {
        let stream = send(client.get(url.clone()).headers(headers.clone()).header(ACCEPT, "text/event-stream")).await?;
        let mut events = SseStream::new(Body::from(stream));
        let endpoint = loop {
            let event = events.next().await.ok_or("its stream ended without an `endpoint` event")??;
            if event.event.as_deref() == Some("endpoint") {
                break url.join(event.data.unwrap_or_default().trim())?;
            }
        };
        // The headers hold credentials for this origin alone.
        if endpoint.origin() != url.origin() {
            return Err("its `endpoint` event points to another origin".into());
        }
        Ok(Self { client, endpoint, headers, events })
    }
}

impl Transport<RoleClient> for SseTransport {
    type Error = ServiceError;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleClient>,
    ) -> impl Future<Output = Result<(), ServiceError>> + Send + 'static {
        let request = self.client.post(self.endpoint.clone()).headers(self.headers.clone()).json(&message);
        async move { send(request).await.map(drop) }
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleClient>> {
        loop {
            let event = self.events.next().await?.ok()?;
            let data = event.data.filter(|_| matches!(event.event.as_deref(), None | Some("message")));
            if let Some(message) = data.and_then(|data| serde_json::from_str(&data).ok()) {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> Result<(), ServiceError> {
        Ok(())
    }
}

/// No error names the URL, which holds the session's id.
async fn send(request: RequestBuilder) -> Result<Response, ServiceError> {
    let response = request.send().await.map_err(|error| ServiceError::Failed(error.without_url().to_string()))?;
    match response.status() {
        status if status.is_success() => Ok(response),
        status => Err(ServiceError::Failed(format!("it answered HTTP {}", status.as_u16()))),
    }
}
