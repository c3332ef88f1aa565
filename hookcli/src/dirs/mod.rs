//! Where the user's files are.

mod environment;
mod pinned;

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use hookcore::config::folders::{self, Folder};

use self::environment::Environment;

pub const ACCOUNT_HOME: &str = "--account-home";

#[cfg(windows)]
pub const MANAGED_DIR: &str = r"C:\ProgramData\hookcli";
#[cfg(not(windows))]
pub const MANAGED_DIR: &str = "/etc/hookcli";

/// A project can set a hook's environment, so `init` pins these in the command that it registers.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Folders")]
pub struct DirFlags {
    /// The user's home folder
    #[arg(long, global = true, value_name = "DIR", hide_short_help = true)]
    pub home_dir: Option<PathBuf>,
    /// Take the home folder from the system's record of this account, and not from HOME
    #[arg(long, global = true, conflicts_with = "home_dir", hide_short_help = true)]
    pub account_home: bool,
    /// Holds config.toml [default: ~/.config/hookcli]
    #[arg(long, global = true, value_name = "DIR", hide_short_help = true)]
    pub config_dir: Option<PathBuf>,
    /// Holds compiled policies [default: ~/.cache/hookcli]
    #[arg(long, global = true, value_name = "DIR", hide_short_help = true)]
    pub cache_dir: Option<PathBuf>,
    /// Holds trust, state, approvals and the audit log [default: ~/.local/share/hookcli]
    #[arg(long, global = true, value_name = "DIR", hide_short_help = true)]
    pub data_dir: Option<PathBuf>,
    /// Holds the administrator's config.toml [default: /etc/hookcli]
    #[arg(long, global = true, value_name = "DIR", hide_short_help = true)]
    pub managed_dir: Option<PathBuf>,
}

#[derive(Debug, Clone)]
pub struct Dirs {
    pub home: PathBuf,
    pub config: PathBuf,
    pub cache: PathBuf,
    pub data: PathBuf,
    pub managed: PathBuf,
}

/// Who chose the environment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    Person,
    /// An agent, to whose variables a project can add.
    Hook,
}

impl DirFlags {
    /// The value of the flag with this name.
    pub fn named(&mut self, flag: &str) -> Option<&mut Option<PathBuf>> {
        Some(match flag {
            "--home-dir" => &mut self.home_dir,
            "--config-dir" => &mut self.config_dir,
            "--cache-dir" => &mut self.cache_dir,
            "--data-dir" => &mut self.data_dir,
            "--managed-dir" => &mut self.managed_dir,
            _ => return None,
        })
    }

    /// Each folder is the one that its flag names, or else that `init` pinned, or else that the environment gives.
    pub fn resolve(self, caller: Caller) -> anyhow::Result<Dirs> {
        let environment = match caller {
            Caller::Hook if self.home_dir.is_none() => Environment::of_hook(),
            _ => Environment::default(),
        };
        let home = match &self.home_dir {
            Some(home) => Some(home.clone()),
            None => environment.home(self.account_home, std::env::home_dir(), folders::account_home),
        };
        let home = home.filter(|home| !home.as_os_str().is_empty());
        let home = std::path::absolute(home.context("cannot find the home folder; set HOME or pass --home-dir")?)?;
        let is_complete = self.config_dir.is_some() && self.cache_dir.is_some() && self.data_dir.is_some();
        let pinned = if is_complete { None } else { pinned::all(&home, caller).into_iter().next() };
        let follows_variables = self.home_dir.is_none() && !self.account_home && pinned.is_none();
        let pinned = pinned.unwrap_or_default();
        let folder = |named: Option<PathBuf>, folder: Folder| {
            let parent = std::env::var_os(folder.variable).map(PathBuf::from);
            let moved = parent.filter(|parent| follows_variables && environment.accepts(parent, &home));
            let moved = moved.map(|parent| folder.in_parent(&parent));
            std::path::absolute(named.or(moved).unwrap_or_else(|| folder.in_home(&home)))
        };
        // A user's settings must not move the administrator's config out of a hook's sight.
        let managed = self.managed_dir.or(pinned.managed_dir.filter(|_| caller == Caller::Person));
        Ok(Dirs {
            config: folder(self.config_dir.or(pinned.config_dir), folders::CONFIG)?,
            cache: folder(self.cache_dir.or(pinned.cache_dir), folders::CACHE)?,
            data: folder(self.data_dir.or(pinned.data_dir), folders::DATA)?,
            managed: std::path::absolute(managed.unwrap_or_else(|| MANAGED_DIR.into()))?,
            home,
        })
    }
}

/// The data folders that the registered hooks use. Agents that were set up at different times may not share one.
pub fn pinned_data_dirs(home: &Path) -> Vec<PathBuf> {
    let each = pinned::all(home, Caller::Person).into_iter();
    each.map(|flags| flags.data_dir.unwrap_or_else(|| folders::DATA.in_home(home))).collect()
}

impl Dirs {
    pub fn user_config(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    pub fn managed_config(&self) -> PathBuf {
        self.managed.join("config.toml")
    }
}
