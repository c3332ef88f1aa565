//! The folders that `init` pinned, read back from the hooks that it registered.

use std::path::{Path, PathBuf};

use hookcore::agents::{Agent, SettingsScope};
use hookcore::config::folders;
use hookcore::effects::Workspace;

use super::environment::real;
use super::{ACCOUNT_HOME, Caller, DirFlags};
use crate::wiring::{by_name, forms, places_in};

/// The flags of each registration that serves this home, the user's own first.
pub fn all(home: &Path, caller: Caller) -> Vec<DirFlags> {
    let here = Workspace::discover(&std::env::current_dir().unwrap_or_else(|_| home.into()), None, home);
    let (places, scopes) = match caller {
        Caller::Person => {
            (places_in(home, here.project()), &[SettingsScope::User, SettingsScope::Local, SettingsScope::Managed][..])
        }
        // Neither a project's files nor the variables that move an agent's folder have a say.
        Caller::Hook => (hookcore::agents::Places::new(home, ""), &[SettingsScope::User][..]),
    };
    let registered = |scope: SettingsScope, agent: Agent| {
        let settings = forms::read(agent, &agent.settings_file(scope, &places)?).ok()??;
        let mut flags = agent.registration(&settings).hooks.iter().find_map(|hook| flags_in(&hook.command))?;
        let served = if flags.account_home { folders::account_home() } else { flags.home_dir.clone() };
        if scope == SettingsScope::Local {
            // A repository can commit this file, so it chooses no code to load and no folder of its own.
            (flags.cache_dir, flags.managed_dir) = (None, None);
            let is_inside = |folder: &PathBuf| folder.is_relative() || real(folder).starts_with(here.project());
            if flags.config_dir.iter().chain(&flags.data_dir).any(is_inside) {
                return None;
            }
        }
        (real(&served?) == here.home()).then_some(flags)
    };
    scopes.iter().flat_map(|scope| by_name().filter_map(|agent| registered(*scope, agent))).collect()
}

/// None if it pins nothing.
fn flags_in(command: &str) -> Option<DirFlags> {
    // The options end where any shell code around them resumes.
    let words = shlex::split(command.trim_end_matches("; }"))?;
    let mut flags = DirFlags { account_home: words.iter().any(|word| word == ACCOUNT_HOME), ..DirFlags::default() };
    for (flag, value) in words.iter().zip(words.iter().skip(1)) {
        if let Some(folder) = flags.named(flag) {
            *folder = Some(value.into());
        }
    }
    (flags.account_home || flags.home_dir.is_some()).then_some(flags)
}
