//! Where a user's folders are unless they are moved.

use std::path::{Path, PathBuf};

/// One of the user's folders.
#[derive(Debug, Clone, Copy)]
pub struct Folder {
    /// The variable that moves its parent.
    pub variable: &'static str,
    usual_parent: &'static str,
}

/// Holds `config.toml`.
pub const CONFIG: Folder = Folder { variable: "XDG_CONFIG_HOME", usual_parent: ".config" };
/// Holds compiled policies.
pub const CACHE: Folder = Folder { variable: "XDG_CACHE_HOME", usual_parent: ".cache" };
/// Holds trust, state, approvals and the audit log.
pub const DATA: Folder = Folder { variable: "XDG_DATA_HOME", usual_parent: ".local/share" };

impl Folder {
    /// Its usual place.
    pub fn in_home(self, home: &Path) -> PathBuf {
        self.in_parent(&home.join(self.usual_parent))
    }

    /// Its place when [`Self::variable`] has this value.
    pub fn in_parent(self, parent: &Path) -> PathBuf {
        parent.join("hookcli")
    }
}

/// The home folder in the system's record of this account, which no variable moves.
#[cfg(unix)]
pub fn account_home() -> Option<PathBuf> {
    let user = nix::unistd::geteuid();
    // A static program can't load the modules that ask a directory service.
    let by_getent = || {
        let mut getent = std::process::Command::new("/usr/bin/getent");
        let entry = getent.args(["passwd", &user.to_string()]).env_clear().output().ok()?.stdout;
        Some(String::from_utf8(entry).ok()?.split(':').nth(5)?.into())
    };
    let account = nix::unistd::User::from_uid(user).ok().flatten();
    account.map(|account| account.dir).or_else(by_getent).filter(|home| home.is_absolute())
}

/// The home folder in the system's record of this account, which no variable moves.
#[cfg(not(unix))]
pub fn account_home() -> Option<PathBuf> {
    dirs::home_dir()
}
