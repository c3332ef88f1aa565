//! What every command is given.

use hookcore::config::Scope;
use hookcore::{Host, HostBuilder};

use crate::dirs::Dirs;
use crate::wiring::program::plugin_of;

#[derive(Debug, Clone)]
pub struct Context {
    pub dirs: Dirs,
    pub json: bool,
    pub yes: bool,
}

impl Context {
    /// The user's host: the default policies and all four config scopes.
    pub fn host_builder(&self) -> HostBuilder {
        let dirs = &self.dirs;
        let builder = Host::builder()
            .default_policies()
            .config_file(Scope::Managed, dirs.managed_config())
            .config_file(Scope::User, dirs.user_config())
            .project_config(true)
            .home_dir(&dirs.home)
            .cache_dir(&dirs.cache)
            .data_dir(&dirs.data)
            .audit(true)
            .approvals(true)
            .snapshots(true)
            .own_path(&dirs.config)
            .own_path(&dirs.managed);
        match std::env::current_exe() {
            Ok(program) => {
                let compile = [program.as_os_str(), "--cache-dir".as_ref(), dirs.cache.as_os_str(), "compile".as_ref()];
                builder.background_compiler(compile).own_path(plugin_of(&program).unwrap_or(&program))
            }
            Err(_) => builder,
        }
    }
}
