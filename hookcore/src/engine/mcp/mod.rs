//! MCP servers over stdio, streamable HTTP and SSE, on the official SDK.

mod result;
mod sse;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use rmcp::{Peer, RoleClient, ServiceExt};
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::runtime::Runtime;

use super::{McpClient, text};
use crate::services::http::Route;
use crate::services::{ServiceError, http, time_left};

/// How long servers get to end by themselves once they are no longer wanted.
const CLOSING_TIME: Duration = Duration::from_secs(5);

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// How to reach a server: an entry of `.mcp.json`. Values may hold `${VAR}` and `${VAR:-default}`.
#[derive(Debug, Clone, PartialEq, Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "an MCP server, with a `command` or a `url`")]
#[non_exhaustive]
pub enum McpServer {
    /// A program that speaks on its standard input and output.
    #[non_exhaustive]
    Stdio {
        /// The program.
        command: String,
        /// Its arguments.
        #[serde(default)]
        args: Vec<String>,
        /// Variables to add to its environment.
        #[serde(default)]
        env: BTreeMap<String, String>,
    },
    /// An endpoint of the older transport, which answers in a stream of server-sent events.
    #[non_exhaustive]
    Sse {
        /// Always `sse`.
        r#type: SseType,
        /// The stream's URL.
        url: String,
        /// Headers for every request.
        #[serde(default)]
        headers: BTreeMap<String, String>,
    },
    /// A streamable HTTP endpoint.
    #[non_exhaustive]
    Http {
        /// Its URL.
        url: String,
        /// Headers for every request.
        #[serde(default)]
        headers: BTreeMap<String, String>,
    },
}

/// The `type` that tells [`McpServer::Sse`] from [`McpServer::Http`].
#[derive(Debug, Clone, PartialEq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SseType {
    /// The only one.
    Sse,
}

impl McpServer {
    /// A program to start, with its arguments and the variables to add to its environment.
    pub fn stdio(command: impl Into<String>, args: Vec<String>, env: BTreeMap<String, String>) -> Self {
        Self::Stdio { command: command.into(), args, env }
    }

    /// An endpoint, with the headers for every request.
    pub fn http(url: impl Into<String>, headers: BTreeMap<String, String>) -> Self {
        Self::Http { url: url.into(), headers }
    }
}

/// Named servers. Each is connected on first use, again if it has gone away, and closed when this is dropped.
pub struct McpServers {
    folder: PathBuf,
    route: Route,
    servers: BTreeMap<String, Arc<Connection>>,
    runtime: OnceLock<std::io::Result<Runtime>>,
}

struct Connection {
    server: Result<McpServer, String>,
    session: tokio::sync::Mutex<Option<RunningService<RoleClient, ()>>>,
}

impl McpServers {
    /// No servers yet. Those on stdio will start in `folder`.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), route: Route::Direct, servers: BTreeMap::new(), runtime: OnceLock::new() }
    }

    /// Reaches those on other machines through this HTTP proxy, if there is one.
    pub fn set_proxy(&mut self, url: Option<&str>) {
        self.route = Route::through(url);
    }

    /// Adds a server, in place of any with this name.
    pub fn add(&mut self, name: &str, server: McpServer) {
        self.insert(name, Ok(server));
    }

    /// Adds the `mcpServers` of a file such as `.mcp.json` or `~/.claude.json`, and those that it has for this folder.
    /// An entry that makes no sense is an error only for the hooks that call it.
    pub fn add_file(&mut self, path: &Path) -> std::io::Result<()> {
        self.add_from(path, true)
    }

    /// Adds only those that `~/.claude.json` has for this folder. Claude Code ranks them above those of `.mcp.json`.
    pub fn add_local(&mut self, path: &Path) -> std::io::Result<()> {
        self.add_from(path, false)
    }

    fn add_from(&mut self, path: &Path, with_general: bool) -> std::io::Result<()> {
        let json: Value = crate::protocol::json::from_str(&text::read(path)?)?;
        let for_folder = json.get("projects").and_then(|projects| projects.get(self.folder.to_str()?));
        let scopes = [with_general.then_some(&json), for_folder];
        let tables = scopes.into_iter().filter_map(|scope| scope?.get("mcpServers")?.as_object());
        for (name, server) in tables.flatten() {
            self.insert(name, McpServer::deserialize(server).map_err(|error| format!("{}: {error}", path.display())));
        }
        Ok(())
    }

    fn insert(&mut self, name: &str, server: Result<McpServer, String>) {
        self.servers.insert(name.to_owned(), Arc::new(Connection { server, session: Default::default() }));
    }
}

impl McpClient for McpServers {
    fn call_tool(
        &self,
        server: &str,
        tool: &str,
        input: Map<String, Value>,
        deadline: Instant,
    ) -> Result<String, ServiceError> {
        let failed = |error: &dyn std::fmt::Display| ServiceError::Failed(format!("the MCP server `{server}` {error}"));
        let connection = Arc::clone(self.servers.get(server).ok_or_else(|| failed(&"is not configured"))?);
        let start = || tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime =
            self.runtime.get_or_init(start).as_ref().map_err(|error| failed(&format!("has no runtime: {error}")))?;
        let (folder, call) = (self.folder.clone(), CallToolRequestParams::new(tool.to_owned()).with_arguments(input));
        let (route, time) = (self.route.clone(), time_left(deadline)?);
        let (sender, result) = mpsc::channel();
        let task = runtime.spawn(async move { sender.send(connection.call(&folder, &route, call).await).ok() });
        let result = result.recv_timeout(time);
        task.abort();
        result.map_err(|_| ServiceError::TimedOut)?.map_err(|error| failed(&format!("failed: {error}")))
    }
}

impl Drop for McpServers {
    fn drop(&mut self) {
        let Some(Ok(runtime)) = self.runtime.take() else { return };
        let (open, closed) = mpsc::channel::<()>();
        for connection in std::mem::take(&mut self.servers).into_values() {
            let open = open.clone();
            runtime.spawn(async move {
                if let Some(session) = connection.session.lock().await.take() {
                    session.cancel().await.ok();
                }
                drop(open);
            });
        }
        drop(open);
        closed.recv_timeout(CLOSING_TIME).ok();
        // Dropping a runtime panics inside another one.
        runtime.shutdown_background();
    }
}

impl std::fmt::Debug for McpServers {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_set().entries(self.servers.keys()).finish()
    }
}

impl Connection {
    async fn call(&self, folder: &Path, route: &Route, call: CallToolRequestParams) -> Fallible<String> {
        let result = match self.peer(folder, route).await?.call_tool(call).await {
            Ok(result) => result,
            Err(error @ rmcp::ServiceError::McpError(_)) => return Err(error.into()),
            Err(error) => {
                self.session.lock().await.take();
                return Err(self.without_url(&error));
            }
        };
        let texts: Vec<_> = result.content.iter().filter_map(|block| Some(block.as_text()?.text.as_str())).collect();
        let said = result::said(texts.join("\n"), result.structured_content);
        if result.is_error == Some(true) { Err(said.into()) } else { Ok(said) }
    }

    async fn peer(&self, folder: &Path, route: &Route) -> Fallible<Peer<RoleClient>> {
        let mut session = self.session.lock().await;
        let running = match session.take().filter(|running| !running.is_transport_closed()) {
            Some(running) => running,
            None => connect(self.server.as_ref().map_err(String::clone)?, folder, route)
                .await
                .map_err(|e| self.without_url(&*e))?,
        };
        Ok(session.insert(running).peer().clone())
    }

    /// The SDK's errors quote the URL, which may hold a credential.
    fn without_url(&self, error: &dyn Error) -> Box<dyn Error + Send + Sync> {
        let url = match &self.server {
            Ok(McpServer::Http { url, .. } | McpServer::Sse { url, .. }) => http::parse_url(&expand(url)).ok(),
            _ => None,
        };
        let message = error.to_string();
        url.map_or(message.clone(), |url| message.replace(url.as_str(), &url.origin().ascii_serialization())).into()
    }
}

async fn connect(server: &McpServer, folder: &Path, route: &Route) -> Fallible<RunningService<RoleClient, ()>> {
    match server {
        McpServer::Stdio { command, args, env } => {
            let mut program = tokio::process::Command::new(expand(command));
            program
                .args(args.iter().map(|arg| expand(arg)))
                .envs(env.iter().map(|(name, value)| (name, expand(value))));
            program.current_dir(folder).kill_on_drop(true);
            // Our own stderr carries the reason for a block.
            let started = TokioChildProcess::builder(program).stderr(Stdio::null()).spawn();
            let (transport, _) = started.map_err(|error| format!("cannot start `{command}`: {error}"))?;
            Ok(().serve(transport).await?)
        }
        McpServer::Http { url, headers } => {
            let url = http::parse_url(&expand(url))?;
            let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
            config.custom_headers.extend(expanded(headers)?);
            Ok(().serve(StreamableHttpClientTransport::with_client(route.client(&url)?, config)).await?)
        }
        McpServer::Sse { url, headers, .. } => {
            let url = http::parse_url(&expand(url))?;
            let headers = expanded(headers)?.into_iter().collect();
            Ok(().serve(sse::SseTransport::open(route.client(&url)?, &url, headers).await?).await?)
        }
    }
}

fn expanded(headers: &BTreeMap<String, String>) -> Fallible<Vec<(HeaderName, HeaderValue)>> {
    headers.iter().map(|(name, value)| Ok((name.parse()?, expand(value).parse()?))).collect()
}

fn expand(value: &str) -> String {
    text::substitute(value, false, |reference| match reference.split_once(":-") {
        Some((name, default)) => Some(std::env::var(name).unwrap_or_else(|_| default.to_owned())),
        None => std::env::var(reference).ok(),
    })
}
