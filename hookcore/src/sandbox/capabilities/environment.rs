//! The environment, as a policy and its processes see it.
//!
//! The hook's own holds the agent's API key, and a project can add to it. So only a few variables pass, and none of
//! them lets the project swap a granted program for its own.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::error::Failure;
use super::{Fault, State, Use};

const PLAIN: &[&str] = &["USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "PATHEXT"];
/// Where toolchains and scratch files live. These pass unless they point into the project.
const FOLDERS: &[&str] = &[
    "TMPDIR",
    "CARGO_HOME",
    "CARGO_TARGET_DIR",
    "RUSTUP_HOME",
    "GOROOT",
    "GOPATH",
    "GOCACHE",
    "GOMODCACHE",
    "JAVA_HOME",
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "PYENV_ROOT",
    "SystemRoot",
    "TEMP",
    "APPDATA",
    "LOCALAPPDATA",
];

impl State {
    /// A variable that isn't granted ends the guest, which would otherwise take it for unset.
    pub(in crate::sandbox) fn variable(&self, name: &str) -> wasmtime::Result<Option<String>> {
        let read = self.attempt(|call| {
            let action = format!("read ${name}");
            call.permissions.require(
                &action,
                "env",
                |grants| &grants.env,
                |granted| granted == name,
                name.to_owned(),
            )?;
            let real = || Some(env::var_os(name)?.to_string_lossy().into_owned());
            Ok(call.stand_ins.map_or_else(real, |stand_ins| stand_ins.variable(name)))
        });
        read?.map_err(|failure| match failure {
            Failure::Returned(_, message) => Fault::Error(message).into(),
            Failure::Fatal(fault) => fault.into(),
        })
    }
}

pub(super) fn variables<'a>(call: &Use<'a>) -> Vec<(&'a str, OsString)> {
    let workspace = call.subject.workspace();
    let project = real(workspace.project());
    let outside = |folder: &Path| folder.is_absolute() && !real(folder).starts_with(&project);
    let inherit = |name: &'a str| Some((name, env::var_os(name)?));

    let home = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
    let mut variables = vec![(home, workspace.home().into()), ("PATH", search_path(outside)), ("NO_COLOR", "1".into())];
    // Python takes a file of the same size, changed within the same second, for the one that it has cached.
    variables.push(("PYTHONDONTWRITEBYTECODE", "1".into()));
    variables.extend(PLAIN.iter().copied().filter_map(inherit));
    variables.extend(FOLDERS.iter().copied().filter_map(inherit).filter(|(_, folder)| outside(folder.as_ref())));
    let (requested, granted) = (&call.permissions.requested.env, &call.permissions.granted.env);
    variables.extend(requested.iter().filter(|name| granted.contains(name)).filter_map(|name| inherit(name)));
    variables
}

/// `PATH` without relative folders. The project's go last, so a virtual environment adds tools but shadows none.
fn search_path(outside: impl Fn(&Path) -> bool) -> OsString {
    let path = env::var_os("PATH").unwrap_or_default();
    let (mut folders, own): (Vec<_>, Vec<_>) =
        env::split_paths(&path).filter(|folder| folder.is_absolute()).partition(|folder| outside(folder));
    if cfg!(unix) {
        folders.extend(["/usr/bin", "/bin"].map(PathBuf::from));
    }
    env::join_paths(folders.into_iter().chain(own)).unwrap_or_else(|_| "/usr/bin".into())
}

pub(super) fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
