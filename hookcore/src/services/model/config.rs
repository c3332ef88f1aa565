//! The `[model]` table, and the calls to the endpoint that it names.

use std::fmt;
use std::time::Instant;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Model, ModelReply, ModelRequest, Unanswered, anthropic, openai, retry};
use crate::secrets::Redactor;
use crate::services::ServiceError;
use crate::services::http::{Request, Response};

/// Which API an endpoint speaks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Provider {
    /// Anthropic's Messages API.
    #[default]
    Anthropic,
    /// OpenAI's chat completions, or a compatible server such as Ollama.
    OpenAi,
}

/// A model behind an HTTP endpoint: the `[model]` table.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelConfig {
    /// The API that the endpoint speaks. Default: `anthropic`.
    #[serde(default)]
    pub provider: Provider,
    /// The model's name, as the endpoint knows it.
    pub name: String,
    /// The base URL, as the provider's own SDK takes it: `https://api.anthropic.com` or `https://api.openai.com/v1`
    /// by default. Never read from the environment, which a project can set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The environment variable that holds the key. Without `url` it defaults to `ANTHROPIC_API_KEY` or
    /// `OPENAI_API_KEY`; with `url`, no key is sent unless this names one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_env: Option<String>,
    /// An HTTP proxy to go through.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proxy: Option<String>,
    #[serde(skip)]
    key: Option<Key>,
    #[serde(skip)]
    bearer: bool,
}

#[derive(Clone, PartialEq, Eq)]
struct Key(String);

impl fmt::Debug for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("[secret]")
    }
}

impl ModelConfig {
    /// The named model at the provider's own endpoint.
    pub fn new(provider: Provider, name: impl Into<String>) -> Self {
        Self { provider, name: name.into(), url: None, key_env: None, proxy: None, key: None, bearer: false }
    }

    /// Uses this key rather than one from the environment.
    #[must_use]
    pub fn with_key(mut self, key: impl Into<String>) -> Self {
        (self.key, self.bearer) = (Some(Key(key.into())), false);
        self
    }

    /// Sends this as `Authorization: Bearer`, in place of a key, as gateways to Anthropic's API want.
    #[must_use]
    pub fn with_bearer_token(self, token: impl Into<String>) -> Self {
        Self { bearer: true, ..self.with_key(token) }
    }

    fn key(&self) -> Result<Option<String>, ServiceError> {
        let variable = match (&self.key, &self.key_env, &self.url, self.provider) {
            (Some(Key(key)), ..) => return Ok(Some(key.clone())),
            (_, Some(variable), ..) => variable,
            (_, _, Some(_), _) => return Ok(None),
            (.., Provider::Anthropic) => "ANTHROPIC_API_KEY",
            (.., Provider::OpenAi) => "OPENAI_API_KEY",
        };
        match std::env::var(variable).unwrap_or_default().trim() {
            "" => Err(ServiceError::Invalid(format!("the model's key is missing: {variable} is not set"))),
            key => Ok(Some(key.to_owned())),
        }
    }

    fn post(&self, body: Map<String, Value>, key: Option<&str>, deadline: Instant) -> Result<Response, ServiceError> {
        let base = |default| self.url.as_deref().unwrap_or(default).trim_end_matches('/');
        let request = match self.provider {
            Provider::Anthropic => {
                let url = format!("{}/v1/messages", base("https://api.anthropic.com").trim_end_matches("/v1"));
                Request::new("POST", url).header("anthropic-version", "2023-06-01")
            }
            Provider::OpenAi => Request::new("POST", format!("{}/chat/completions", base("https://api.openai.com/v1"))),
        };
        let request = match key {
            Some(key) if self.provider == Provider::Anthropic && !self.bearer => request.header("x-api-key", key),
            Some(key) => request.header("authorization", format!("Bearer {key}")),
            None => request,
        };
        let request = request.header("content-type", "application/json").body(Value::Object(body).to_string());
        retry::send(&request.proxy(self.proxy.as_deref()), deadline)
    }
}

impl Model for ModelConfig {
    fn complete(&self, request: &ModelRequest, deadline: Instant) -> Result<ModelReply, ServiceError> {
        let key = self.key()?;
        let name = request.model.as_deref().unwrap_or(&self.name);
        let post = |body| self.post(body, key.as_deref(), deadline);
        let (response, decode): (_, fn(&[u8]) -> _) = match self.provider {
            Provider::Anthropic => (post(anthropic::encode(name, request))?, anthropic::decode),
            Provider::OpenAi => {
                // Ollama ignores the new name for the limit, and OpenAI's newer models refuse the old one.
                let mut response = post(openai::encode(name, request, "max_tokens"))?;
                if response.status == 400 && response.text().contains("max_completion_tokens") {
                    response = post(openai::encode(name, request, "max_completion_tokens"))?;
                }
                (response, openai::decode)
            }
        };
        let mut redactor = Redactor::default();
        // Local servers take any word as a key, and hiding `ollama` would damage the reply.
        if let Some(key) = key.as_deref().filter(|key| key.len() >= 12 || !response.is_success()) {
            redactor.add(key);
        }
        let (status, succeeded) = (response.status, response.is_success());
        let body = redactor.bytes(response.body);
        if !succeeded {
            return Err(ServiceError::Failed(format!("the model answered HTTP {status}: {}", error_message(&body))));
        }
        decode(&body).map_err(|why| {
            ServiceError::Failed(match why {
                Unanswered::Malformed(error) => {
                    format!("the model's reply is not in the form that `model.provider` expects: {error}")
                }
                Unanswered::OutOfTokens => {
                    format!(
                        "the model's reply was cut off at the limit of {} tokens, which thinking counts towards",
                        request.max_tokens
                    )
                }
                Unanswered::Refused => "the model refused to answer".into(),
                Unanswered::Unfinished(reason) => format!("the model did not finish its reply: {reason}"),
            })
        })
    }
}

/// Both APIs put it at `error.message`; a proxy in between may send a whole page.
fn error_message(body: &[u8]) -> String {
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    let text = String::from_utf8_lossy(body);
    json.pointer("/error/message").and_then(Value::as_str).unwrap_or(&text).chars().take(300).collect()
}
