//! Finds the granted folder that holds a path, and opens it so that nothing outside can be named.

use std::io;
use std::path::{Component, Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::Dir;

use super::Use;
use super::environment::real;
use super::error::Attempt;
use crate::config::Grants;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Read,
    Write,
}

/// A path, and the grant that covers it.
pub(super) struct Place {
    pub(super) path: PathBuf,
    root: PathBuf,
    project: PathBuf,
}

/// Splits `{project}/`, `{repository}/` or `~/` off a grant.
pub(super) fn split_anchor<'a>(call: &Use<'a>, grant: &'a str) -> (Option<&'a Path>, &'a str) {
    let workspace = call.subject.workspace();
    match grant.split_once('/').unwrap_or((grant, "")) {
        ("{project}", rest) => (Some(workspace.project()), rest.trim_start_matches('/')),
        ("{repository}", rest) => (Some(workspace.repository()), rest.trim_start_matches('/')),
        ("~", rest) => (Some(workspace.home()), rest.trim_start_matches('/')),
        _ => (None, grant),
    }
}

/// The path from the root, without `.` or `..`. This is what gets opened, so a `..` can't follow a symlink out.
pub(super) fn absolute(call: &Use, path: &str) -> PathBuf {
    let (anchor, rest) = split_anchor(call, path);
    let mut clean = PathBuf::new();
    for part in anchor.unwrap_or(call.subject.workspace().project()).join(rest).components() {
        match part {
            Component::ParentDir => drop(clean.pop()),
            part => clean.push(part),
        }
    }
    clean
}

fn root_of(call: &Use, grant: &str) -> Option<PathBuf> {
    match grant {
        "{transcript}" => {
            let transcript = call.subject.event.text("transcript_path").map(|path| absolute(call, path));
            transcript.filter(|path| !path.is_dir())
        }
        _ => Some(absolute(call, grant)),
    }
}

/// The widest grant that holds `path`. A grant to write is also one to read.
fn widest<'a>(call: &Use, grants: &'a Grants, path: &Path, mode: Mode) -> Option<(&'a String, PathBuf)> {
    let read_only = grants.files.read.iter().filter(|_| mode == Mode::Read);
    let roots = read_only.chain(&grants.files.write).filter_map(|grant| Some((grant, root_of(call, grant)?)));
    roots.filter(|(_, root)| path.starts_with(root)).min_by_key(|(_, root)| root.components().count())
}

pub(super) fn locate(call: &Use, path: &str, mode: Mode) -> Attempt<Place> {
    let permissions = call.permissions;
    let path = absolute(call, path);
    let requested = widest(call, &permissions.requested, &path, mode);
    // The user's root is the one opened: the manifest's could be a symlink inside it.
    if let (Some(_), Some((_, root))) = (&requested, widest(call, &permissions.granted, &path, mode)) {
        return Ok(Place { path, root, project: call.subject.workspace().project().to_owned() });
    }
    let (verb, granted) = match mode {
        Mode::Read => ("read", &permissions.granted.files.read),
        Mode::Write => ("write", &permissions.granted.files.write),
    };
    let shown = path.display().to_string();
    let missing = requested.as_ref().map_or(&shown, |(grant, _)| grant);
    let (action, key) = (format!("{verb} {shown}"), format!("files.{verb}"));
    Err(permissions.refuse_entry(&action, &key, granted, missing, requested.is_some()))
}

impl Place {
    /// The granted folder and the path within it. `cap-std` refuses any symlink that leaves the folder.
    pub(super) fn open(&self, create: bool) -> io::Result<(Dir, PathBuf)> {
        // A cloned repository could ship `docs -> ~/.ssh`. Links elsewhere are the user's own.
        let mut in_project =
            self.root.ancestors().take_while(|at| *at != self.project && at.starts_with(&self.project));
        if let Some(link) = in_project.find(|at| at.is_symlink()) {
            let message = format!("{} is a symlink, and a grant inside the project follows none", link.display());
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
        }
        let root = real(&self.root);
        let below = self.path.strip_prefix(&self.root).map_err(io::Error::other)?;
        let (folder, below) = match (below.as_os_str().is_empty(), root.parent(), root.file_name()) {
            // The grant names a single file.
            (true, Some(parent), Some(name)) if !root.is_dir() && !root.is_symlink() => (parent, Path::new(name)),
            (true, ..) => (root.as_path(), Path::new(".")),
            (false, ..) => (root.as_path(), below),
        };
        if create {
            std::fs::create_dir_all(folder)?;
        }
        Ok((Dir::open_ambient_dir(folder, ambient_authority())?, below.to_owned()))
    }
}
