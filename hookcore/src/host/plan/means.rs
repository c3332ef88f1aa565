//! What the policies of one scope call out to. No weaker scope has a say in it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::ConfigFile;
use crate::engine::McpClient;
use crate::services::model::Model;

/// The embedder's, which come before any config's.
#[derive(Clone, Default)]
pub(in crate::host) struct Services {
    pub(in crate::host) model: Option<Arc<dyn Model>>,
    pub(in crate::host) mcp: Option<Arc<dyn McpClient>>,
}

pub(super) struct Means {
    /// The tables of this scope and of those above it.
    pub(super) config: Arc<ConfigFile>,
    pub(super) model: Option<Arc<dyn Model>>,
    given_mcp: Option<Arc<dyn McpClient>>,
    /// Where its MCP servers start.
    #[cfg_attr(not(feature = "mcp"), expect(dead_code))]
    folder: PathBuf,
}

impl Means {
    pub(super) fn new(config: ConfigFile, given: &Services, folder: &Path) -> Self {
        let model = given.model.clone().or_else(|| Some(Arc::new(config.model.clone()?)));
        Self { config: Arc::new(config), model, given_mcp: given.mcp.clone(), folder: folder.to_owned() }
    }

    pub(super) fn mcp(&self, server: &str) -> Option<Arc<dyn McpClient>> {
        self.given_mcp.clone().or_else(|| self.connection(server))
    }

    #[cfg(feature = "mcp")]
    fn connection(&self, server: &str) -> Option<Arc<dyn McpClient>> {
        let mut servers = crate::engine::McpServers::new(&self.folder);
        servers.set_proxy(self.config.network.proxy.as_deref());
        servers.add(server, self.config.mcp_servers.get(server)?.clone());
        Some(Arc::new(servers))
    }

    #[cfg(not(feature = "mcp"))]
    fn connection(&self, _: &str) -> Option<Arc<dyn McpClient>> {
        None
    }
}
