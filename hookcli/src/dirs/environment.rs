//! Which of the folders that variables name can be believed.
//!
//! A project can set a hook's variables. A folder inside it would give the project the config, the log, and the cache
//! from which native code is loaded.

use std::path::{Path, PathBuf};

use hookcore::effects::Workspace;

const AGENT_FOLDERS: &[&str] =
    &[".claude", ".codex", ".cursor", ".devin", ".factory", ".gemini", ".grok", ".qwen", ".vscode"];

/// By default there is no project to be wary of.
#[derive(Default)]
pub struct Environment {
    /// Where the hook runs, and where its session began.
    places: Vec<Workspace>,
}

impl Environment {
    pub fn of_hook() -> Self {
        let session_dir = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
        Self::around(std::env::current_dir().ok().into_iter().chain(session_dir))
    }

    fn around(folders: impl IntoIterator<Item = PathBuf>) -> Self {
        let folders = folders.into_iter().filter(|folder| folder.is_absolute() && folder.parent().is_some());
        Self { places: folders.map(|folder| Workspace::discover(&folder, None, &folder)).collect() }
    }

    /// `named` is what the variables say. Not every account has a record, as in a container.
    pub fn home(
        &self,
        prefer_account: bool,
        named: Option<PathBuf>,
        account: impl Fn() -> Option<PathBuf>,
    ) -> Option<PathBuf> {
        let named = named.filter(|home| !self.is_projects_home(home));
        if prefer_account { account().or(named) } else { named.or_else(account) }
    }

    fn is_projects_home(&self, home: &Path) -> bool {
        let real = real(home);
        self.places.iter().any(|place| {
            // A repository somewhere above the home in which the agent works is not its project.
            let is_far_above = place.cwd().starts_with(&real) && real != place.project();
            // A plain folder that the agent was started in has no settings with which to set a variable.
            let holds = |name: &str| place.project().join(name).exists();
            let has_settings = real != place.project() && AGENT_FOLDERS.iter().copied().any(holds);
            home.is_relative()
                || (real.starts_with(place.project()) && !is_far_above && (holds(".git") || has_settings))
        })
    }

    /// Whether to use a folder that a variable names.
    pub fn accepts(&self, folder: &Path, home: &Path) -> bool {
        let holds = |place: &Workspace, path: &Path| real(path).starts_with(place.project());
        folder.is_absolute() && !self.places.iter().any(|place| holds(place, folder) && !holds(place, home))
    }
}

/// With symlinks resolved as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    Workspace::discover(&path, None, &path).cwd().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_home_that_a_project_could_have_set_gives_way_to_the_accounts() {
        let root = tempfile::tempdir().unwrap();
        let [project, elsewhere, account] = ["project", "elsewhere", "account"].map(|name| root.path().join(name));
        std::fs::create_dir_all(project.join(".git")).unwrap();
        let environment = Environment::around([project.join("src")]);
        let home = |managed, named: &Path| environment.home(managed, Some(named.into()), || Some(account.clone()));
        for named in [project.clone(), project.join(".home"), elsewhere.join("../project/x"), ".".into()] {
            assert_eq!(home(false, &named).as_ref(), Some(&account), "{named:?}");
        }
        assert_eq!(home(false, &elsewhere).as_ref(), Some(&elsewhere));
        assert_eq!(home(true, &elsewhere).as_ref(), Some(&account));
        assert_eq!(environment.home(true, Some(project.clone()), || None), None);

        let plain = Environment::around([elsewhere.clone()]);
        assert_eq!(plain.home(false, Some(elsewhere.clone()), || Some(account.clone())), Some(elsewhere));
    }
}
