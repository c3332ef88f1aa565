//! Finds the projects that an event concerns besides the one that it starts in.

use std::collections::HashSet;
use std::path::Path;

use crate::config::PROJECT_FOLDER;
use crate::effects::{Effects, Workspace};

/// The session's project, those that the call touches or runs something in, and all that enclose these or `here`.
pub(super) fn of(here: &Workspace, session_dir: Option<&Path>, effects: Option<&Effects>) -> Vec<Workspace> {
    let discover = |folder: &Path| Workspace::discover(folder, Some(folder), here.home());
    let session = session_dir.filter(|folder| folder.is_absolute() && *folder != here.project()).map(discover);
    let files = effects.iter().flat_map(|effects| &effects.files).filter_map(|file| {
        let path = Path::new(&file.path.text);
        if file.recursive { Some(path) } else { path.parent() }
    });
    let commands = effects.iter().flat_map(|effects| &effects.commands).filter(|command| command.remote.is_none());
    let starts =
        here.project().parent().into_iter().chain(session.as_ref().and_then(|session| session.project().parent()));
    let starts = starts.chain(files).chain(commands.map(|command| Path::new(&command.cwd.text)));

    // Anybody can leave a config in a shared folder.
    let shared = here.temp_dirs();
    let mut seen: HashSet<&Path> = shared.iter().map(AsRef::as_ref).chain([here.project()]).collect();
    let is_root = |folder: &&Path| [".git", PROJECT_FOLDER].iter().any(|name| folder.join(name).exists());
    let mut found: Vec<_> = session.iter().cloned().collect();
    for start in starts.filter(|start| start.is_absolute()) {
        found.extend(start.ancestors().take_while(|folder| seen.insert(folder)).filter(is_root).map(discover));
    }
    let mut projects = HashSet::from([here.project().to_owned()]);
    found.retain(|workspace| projects.insert(workspace.project().to_owned()));
    found
}
