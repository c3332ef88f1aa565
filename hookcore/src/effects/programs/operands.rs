//! The files that a program's operands and options name.

use super::super::Access::{Delete, Read, Write};
use super::super::analysis::{Analysis, Stream};
use super::super::files::Touch;
use super::super::text;
use super::arguments::{Call, looks_like_path};
use super::spec::{Flag, Output, Rest, Role};

impl Analysis<'_> {
    /// Also moves to the folder that the options name.
    pub(super) fn option_files(&mut self, call: &Call, command: usize) {
        let creates = call.rest() == Rest::Each(Role::Read);
        for archive in call.all(Role::Archive) {
            self.use_as(if creates { Role::Write } else { Role::Load }, archive, false, false, command);
        }
        // With a host, the folder is on the other side.
        if call.value(Role::Host).is_none() {
            call.all(Role::Folder).for_each(|folder| self.change_dir(folder));
        }
        for (role, value) in &call.values {
            let recursive = *role == Role::Delete && call.has(Flag::Recursive);
            self.use_as(*role, value, recursive, call.has(Flag::Quiet), command);
        }
    }

    pub(super) fn operand_files(&mut self, call: &Call, role: Role, operands: &[&str], command: usize) {
        let (recursive, quiet) = (call.has(Flag::Recursive), call.has(Flag::Quiet));
        let here = operands.is_empty() && recursive && call.has(Flag::DefaultsHere);
        if operands.is_empty() && call.has(Flag::Unpacks) {
            self.unpack_here(command);
        }
        let names: Vec<_> = call.all(Role::Names).collect();
        for operand in if here { &["."] } else { operands } {
            if role == Role::Read && recursive && !names.is_empty() {
                self.search(operand, &names, Touch::new(Read, Some(command)).quiet(quiet));
            } else {
                self.use_as(role, operand, recursive, quiet, command);
            }
            if call.has(Flag::RemoveSources) {
                self.touch(operand, Touch::new(Delete, Some(command)).recursive(recursive).quiet(true));
            }
        }
    }

    /// What an archive holds isn't known. The project and home take in too much to say that all of them is written.
    fn unpack_here(&mut self, command: usize) {
        let folder = self.logical(".");
        let holds = |own: &std::path::Path| own.starts_with(&folder);
        if !holds(self.workspace.project()) && !holds(self.workspace.home()) && !folder.starts_with(text::is_hole) {
            self.touch(&folder, Touch::new(Write, Some(command)).recursive(true));
        }
    }

    fn use_as(&mut self, role: Role, value: &str, recursive: bool, quiet: bool, command: usize) {
        let (path, access, quiet) = match role {
            Role::Read | Role::Input => (value, Read, quiet),
            Role::Guess if looks_like_path(value) => (value, Read, quiet),
            Role::Load | Role::Script => (value, Read, true),
            Role::Write | Role::Edit => (value, Write, false),
            Role::Touch => (value, Write, true),
            Role::Delete => (value, Delete, false),
            Role::Upload => (uploaded(value).unwrap_or_default(), Read, false),
            Role::Revision => match value.rsplit_once(':') {
                Some((_, path)) => (path, Read, quiet),
                None if looks_like_path(value) && !value.contains("..") => (value, Read, quiet),
                None => return,
            },
            _ => return,
        };
        if path != "-" {
            self.touch(path, Touch::new(access, Some(command)).recursive(recursive).quiet(quiet));
        }
    }

    /// Puts a program's output into the files that it was told to, and returns what it still prints.
    pub(super) fn save(&mut self, call: &Call, command: usize, output: Stream) -> Stream {
        let tees = call.output() == Output::Tee;
        let mut paths: Vec<_> = call.all(Role::Save).map(String::from).collect();
        if paths.is_empty() && call.has(Flag::SaveByName) {
            let folder = call.value(Role::Into).unwrap_or(".");
            let name = |url: &&str| {
                text::file_name(url.split(|c| c == '?' || text::wildcard(c).is_some()).next().unwrap_or(url)).to_owned()
            };
            paths.extend(call.operands.iter().map(|url| format!("{folder}/{}", name(url))));
        }
        if tees {
            paths.extend(call.operands.iter().map(|path| (*path).to_owned()));
        }
        let is_stdout = |path: &String| path == "-" || path == "/dev/stdout";
        for path in paths.iter().filter(|path| !is_stdout(path)) {
            let written = self.touch(path, Touch::new(Write, Some(command)));
            let path = self.logical(path);
            self.store(path, written, &output.text, tees && call.has(Flag::KeepExisting));
        }
        if tees || paths.is_empty() || paths.iter().any(is_stdout) { output } else { Stream::default() }
    }
}

/// The file in `@file`, `name=@file;type=…`, `name=<file`, `name@file` or `file:///path`.
fn uploaded(value: &str) -> Option<&str> {
    if let Some(path) = value.strip_prefix("file://") {
        return Some(path);
    }
    let (name, path) = value.split_once(['@', '<'])?;
    let is_field = name.trim_end_matches('=').chars().all(|c| c.is_alphanumeric() || "_-[]".contains(c));
    path.split(';').next().filter(|_| is_field)
}
