//! One HTTP request, made on a thread of its own.
//!
//! Redirects are returned, never followed. Proxy variables are ignored unless asked for, because a project can set
//! a hook's environment and would otherwise be handed every token.

use std::error::Error;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::{ServiceError, time_left};

const DEFAULT_BODY_CAP: usize = 4 << 20;

/// Makes `ring` the process's TLS provider, unless it has one. Call it before building a `reqwest` client.
pub fn install_tls() {
    if rustls::crypto::CryptoProvider::get_default().is_none() {
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far lighter to build")]
        rustls::crypto::ring::default_provider().install_default().ok();
    }
}

/// A request to send. It has no `Debug`, since its URL and headers may hold secrets.
#[derive(Clone)]
#[must_use]
pub struct Request {
    method: String,
    url: String,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    body_cap: usize,
    route: Route,
}

/// The way to a server. Loopback is always reached directly.
#[derive(Clone)]
pub(crate) enum Route {
    Direct,
    Proxy(String),
    Environment,
}

impl Route {
    pub fn through(proxy: Option<&str>) -> Self {
        proxy.map_or(Self::Direct, |url| Self::Proxy(url.to_owned()))
    }

    pub fn client(&self, url: &Url) -> reqwest::Result<reqwest::Client> {
        install_tls();
        let builder = reqwest::Client::builder()
            .user_agent(concat!("hookcore/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none());
        let route = if is_loopback(url) { &Self::Direct } else { self };
        match route {
            // Loading the system's certificates is slow, and fails on a machine that has none.
            Self::Direct if url.scheme() == "http" => builder.no_proxy().tls_certs_only([]),
            Self::Direct => builder.no_proxy(),
            Self::Proxy(proxy) => builder.proxy(reqwest::Proxy::all(proxy)?),
            Self::Environment => builder,
        }
        .build()
    }
}

/// A server's reply, whatever its status.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Response {
    /// The status code.
    pub status: u16,
    /// The headers, with names in lower case.
    pub headers: Vec<(String, String)>,
    /// The whole body.
    pub body: Vec<u8>,
}

impl Response {
    /// Whether the status is 2xx.
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The first header of this name, in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The body, with invalid UTF-8 replaced.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

impl Request {
    /// A request to an `http` or `https` URL. Mistakes are reported by [`Self::send`].
    pub fn new(method: impl Into<String>, url: impl Into<String>) -> Self {
        Self {
            method: method.into(),
            url: url.into(),
            headers: Vec::new(),
            body: Vec::new(),
            body_cap: DEFAULT_BODY_CAP,
            route: Route::Direct,
        }
    }

    /// Adds a header.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Sets the body.
    pub fn body(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.body = bytes.into();
        self
    }

    /// The longest reply to accept; a longer one is [`ServiceError::TooLarge`]. Default: 4 MiB.
    pub fn body_cap(mut self, bytes: usize) -> Self {
        self.body_cap = bytes;
        self
    }

    /// Goes through this proxy, if there is one, except to loopback.
    pub fn proxy(mut self, url: Option<&str>) -> Self {
        self.route = Route::through(url);
        self
    }

    /// Obeys `HTTPS_PROXY` and its kin, except to loopback. Whoever sets the environment can then read the request.
    pub fn environment_proxy(mut self) -> Self {
        self.route = Route::Environment;
        self
    }

    /// Sends the request once and reads the whole reply.
    pub fn send(self, deadline: Instant) -> Result<Response, ServiceError> {
        let time = time_left(deadline)?;
        let (sender, reply) = mpsc::channel();
        // Waiting from outside also bounds what cannot be cancelled: name lookups and loading certificates.
        let work = move || match tokio::runtime::Builder::new_current_thread().enable_all().build() {
            Ok(runtime) => drop(sender.send(runtime.block_on(self.exchange(time)))),
            Err(error) => drop(sender.send(Err(ServiceError::Failed(format!("cannot start networking: {error}"))))),
        };
        std::thread::Builder::new()
            .name("hook-http".into())
            .spawn(work)
            .map_err(|error| ServiceError::Failed(format!("cannot start a thread: {error}")))?;
        reply.recv_timeout(time).unwrap_or_else(|error| {
            Err(match error {
                RecvTimeoutError::Timeout => ServiceError::TimedOut,
                RecvTimeoutError::Disconnected => ServiceError::Failed("the request ended without a reply".into()),
            })
        })
    }

    async fn exchange(self, time: Duration) -> Result<Response, ServiceError> {
        let url = parse_url(&self.url)?;
        let host = url.host_str().unwrap_or_default().to_owned();
        let failed = |error| describe(&host, error);
        let method = reqwest::Method::from_bytes(self.method.as_bytes())
            .map_err(|_| ServiceError::Invalid(format!("{:?} is not an HTTP method", self.method)))?;
        let client = self.route.client(&url).map_err(failed)?;
        let mut request = client.request(method, url).headers(self.header_map()?).timeout(time);
        if !self.body.is_empty() {
            request = request.body(self.body);
        }
        let mut reply = request.send().await.map_err(failed)?;
        let headers = reply
            .headers()
            .iter()
            .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()))
            .collect();
        let mut body = Vec::new();
        while let Some(chunk) = reply.chunk().await.map_err(failed)? {
            if body.len() + chunk.len() > self.body_cap {
                return Err(ServiceError::TooLarge(self.body_cap));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Response { status: reply.status().as_u16(), headers, body })
    }

    fn header_map(&self) -> Result<HeaderMap, ServiceError> {
        let mut map = HeaderMap::new();
        for (name, value) in &self.headers {
            let invalid = |problem| ServiceError::Invalid(format!("the header {name:?} {problem}"));
            let key = HeaderName::try_from(name).map_err(|_| invalid("has an invalid name"))?;
            let value = HeaderValue::try_from(value).map_err(|_| invalid("holds a line break or control character"))?;
            map.try_append(key, value).map_err(|_| invalid("is one too many"))?;
        }
        Ok(map)
    }
}

pub(crate) fn parse_url(text: &str) -> Result<Url, ServiceError> {
    let url = Url::parse(text).map_err(|error| ServiceError::Invalid(format!("the URL is invalid: {error}")))?;
    match url.scheme() {
        "http" | "https" => Ok(url),
        _ => Err(ServiceError::Invalid("the URL must start with https:// or http://".into())),
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost",
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Names the host and the root cause, never the URL, which for a webhook is the credential.
fn describe(host: &str, error: reqwest::Error) -> ServiceError {
    if error.is_timeout() {
        return ServiceError::TimedOut;
    }
    let error = error.without_url();
    let mut cause: &dyn Error = &error;
    while let Some(source) = cause.source() {
        cause = source;
    }
    ServiceError::Failed(format!("the request to {host} failed: {cause}"))
}
