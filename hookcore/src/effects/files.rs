//! Turns a path as a command spells it into the files that it reaches.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::analysis::{Analysis, Stream};
use super::limits::{LOOKUP, MAX_FILES, Refusal};
use super::text::{self, ANY_DEPTH};
use super::{Access, File, paths, windows};

/// How a path is used.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub access: Access,
    pub recursive: bool,
    pub quiet: bool,
    pub command: Option<usize>,
}

impl Touch {
    pub fn new(access: Access, command: Option<usize>) -> Self {
        Self { access, recursive: false, quiet: false, command }
    }

    pub fn recursive(self, recursive: bool) -> Self {
        Self { recursive, ..self }
    }

    pub fn quiet(self, quiet: bool) -> Self {
        Self { quiet, ..self }
    }
}

/// A path with `/` between its parts, as the analysis writes them on every system.
pub(super) fn portable(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

/// Whether `path` doesn't depend on the working folder, or starts with something unknown.
fn stands_alone(path: &str) -> bool {
    // Elsewhere than on Windows `c:` can be a folder, and `c:/..` leads back out of it.
    let is_on_drive = || has_drive(path) && (cfg!(windows) || !path.split('/').any(|part| part == ".."));
    path.starts_with('/') || is_on_drive() || path.starts_with(text::is_hole)
}

fn is_stream(path: &str) -> bool {
    text::listed("/dev/null /dev/stdin /dev/stdout /dev/stderr /dev/tty", path) || path.starts_with("/dev/fd/")
}

/// Drops `.` and empty parts. `..` goes too, unless `keep_parents` leaves it for the disk to settle.
fn tidy(path: &str, keep_parents: bool) -> String {
    let mut parts: Vec<&str> = Vec::new();
    let mut inexact = 0_usize;
    for (index, part) in path.split('/').enumerate() {
        match part {
            "" | "." if index > 0 => {}
            ".." if parts.len() > 1 && parts.last() != Some(&"..") && (!keep_parents || inexact > 0) => {
                inexact -= usize::from(parts.pop().is_some_and(|part| !text::is_exact(part)));
            }
            ".." if parts == [""] => {}
            _ => {
                inexact += usize::from(!text::is_exact(part));
                parts.push(part);
            }
        }
    }
    if parts == [""] { "/".to_owned() } else { parts.join("/") }
}

/// Splits a path before its first part that is not exact.
pub(super) fn split_known(path: &str) -> (&str, &str) {
    let Some((before, _)) = path.split_once(text::is_mark) else { return (path, "") };
    path.split_at(before.rfind('/').map_or(0, |slash| slash + 1))
}

impl Analysis<'_> {
    fn absolute(&self, path: &str) -> String {
        let path = if cfg!(windows) && self.scope.remote.is_none() { windows::folded(path) } else { path.to_owned() };
        if stands_alone(&path) { path } else { format!("{}/{path}", self.scope.cwd) }
    }

    /// The absolute path with `..` removed as `cd` does it, without a look at the disk.
    pub fn logical(&mut self, path: &str) -> String {
        self.spend((self.scope.cwd.len() + path.len()) * 8);
        if path.starts_with(text::is_hole) {
            let options = self.holes.alternatives(path);
            if options.first().is_some_and(|first| first != path) {
                let options = options.iter().map(|option| tidy(&self.absolute(option), false)).collect();
                return self.one_of(path, options);
            }
        }
        tidy(&self.absolute(path), false)
    }

    /// Adds the files that `path` names to the answer, and returns their indexes.
    pub fn touch(&mut self, path: &str, touch: Touch) -> Range<usize> {
        let first = self.effects.files.len();
        for relative in self.holes.alternatives(path).iter().filter(|path| !path.is_empty()) {
            for absolute in self.holes.alternatives(&self.absolute(relative)) {
                if self.spend(LOOKUP + absolute.len() * 8) {
                    self.touch_absolute(&absolute, touch);
                }
            }
        }
        first..self.effects.files.len()
    }

    fn touch_absolute(&mut self, path: &str, mut touch: Touch) {
        // Removing a link leaves its target alone, unless a slash makes the kernel follow it.
        let follow = touch.access != Access::Delete || path.ends_with('/') || path.ends_with("/.");
        let mut path = tidy(path, self.scope.remote.is_none());
        if is_stream(&path) {
            return;
        }
        if let Some(remote) = &self.scope.remote {
            let Some(container) = &remote.fresh else { return self.add(&path, touch, false, None) };
            let mounts = container.mounts.iter().filter_map(|(inside, local)| Some((below(&path, inside)?, local)));
            match mounts.min_by_key(|(rest, _)| rest.len()) {
                Some((rest, Some(local))) => {
                    touch.command = Some(container.command);
                    path = tidy(&format!("{local}{rest}"), true);
                }
                Some((_, None)) => return self.add(&path, touch, false, None),
                None => return,
            }
        }
        self.spend(self.links.len() * 16);
        let through_new_link = self.links.iter().rev().find_map(|(link, target)| {
            below(&path, link).filter(|rest| follow || !rest.is_empty()).map(|rest| format!("{target}{rest}"))
        });
        let (known, rest) = split_known(through_new_link.as_deref().unwrap_or(&path));
        if !Path::new(known).has_root() {
            return self.add(&tidy(&path, false), touch, false, None);
        }
        let resolved = self.resolve(known, follow || !rest.is_empty());
        let link = (resolved.through_link || through_new_link.is_some()).then(|| tidy(&path, false));
        if rest.is_empty() {
            return self.add(&portable(&resolved.path), touch, resolved.kind.is_some(), link);
        }
        let matches = if resolved.kind.is_some() { self.matches(&resolved.path, rest) } else { Vec::new() };
        self.add(&portable(&resolved.path.join(rest)), touch, !matches.is_empty(), link);
        for found in matches {
            let relative = found.strip_prefix(&resolved.path).unwrap_or(&found);
            let real = paths::resolve(&resolved.path, relative, follow);
            if self.spend(LOOKUP) && real.kind.is_some() {
                let path = self.admit(&portable(&real.path)).into_owned();
                self.add(&path, touch, true, real.through_link.then(|| portable(&found)));
            }
        }
    }

    fn resolve(&mut self, path: &str, follow: bool) -> paths::Resolved {
        let path = Path::new(path);
        // These two are real already, which saves a look at each of their parts.
        let known = [self.workspace.cwd(), self.workspace.home()];
        let (base, rest) = known
            .into_iter()
            .find_map(|base| Some((base, path.strip_prefix(base).ok()?)))
            .unwrap_or((Path::new(""), path));
        let affordable = self.spend(rest.components().count() * LOOKUP);
        paths::resolve(base, if affordable { rest } else { Path::new("") }, follow)
    }

    /// What a glob matches on the disk now. `**` is not walked.
    fn matches(&mut self, folder: &Path, pattern: &str) -> Vec<PathBuf> {
        if text::has_hole(pattern) || pattern.contains(ANY_DEPTH) {
            return Vec::new();
        }
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let mut found = vec![folder.to_owned()];
        for part in pattern.split('/') {
            if !self.spend(found.len() * LOOKUP) {
                return Vec::new();
            }
            if text::is_exact(part) {
                found.iter_mut().for_each(|path| path.push(part));
                continue;
            }
            if part.len() > text::MAX_PATTERN_BYTES / 2 && text::matcher(part).is_none() {
                self.refuse(&Refusal::TooMany(text::MAX_PATTERN_BYTES, "bytes in one name of a glob"));
            }
            let Some(matcher) = text::matcher(part) else { return Vec::new() };
            let entries = found.iter().flat_map(fs::read_dir).flatten().flatten();
            found = entries
                .take_while(|_| self.spend(LOOKUP / 2))
                .filter(|entry| matcher.matches_with(&entry.file_name().to_string_lossy(), options))
                .map(|entry| entry.path())
                .collect();
        }
        found.sort();
        found
    }

    /// The first path that a glob in place of a program matches.
    pub fn first_match(&mut self, pattern: &str) -> Option<String> {
        let absolute = self.logical(pattern);
        let (known, rest) = split_known(&absolute);
        self.matches(Path::new(known), rest).iter().find(|path| path.exists()).map(|path| portable(path))
    }

    fn add(&mut self, path: &str, touch: Touch, exists: bool, link: Option<String>) {
        if self.effects.files.len() >= MAX_FILES {
            return self.refuse(&Refusal::TooMany(MAX_FILES, "files"));
        }
        let Touch { access, recursive, quiet, command } = touch;
        // On macOS `/etc` is a link to `/private/etc`, and rules know it by the first name.
        let in_etc = below(path, "/private/etc").filter(|_| !self.workspace.project().starts_with("/private/etc"));
        let (path, link) = match in_etc {
            Some(rest) => (
                &*format!("/etc{rest}"),
                Some(link.filter(|link| below(link, "/etc").is_none()).unwrap_or(path.to_owned())),
            ),
            None => (path, link),
        };
        let (path, link) = (self.word(path), link.map(|link| self.word(&link).text));
        let file = File { path, access, recursive, exists, quiet, command, link, ..File::default() };
        let reached_by = self.steps();
        self.effects.files.push(File { reached_by, ..file });
    }

    pub fn is_folder(&mut self, path: &str) -> bool {
        let path = self.absolute(path);
        self.scope.remote.is_none() && text::is_exact(&path) && self.spend(LOOKUP) && Path::new(&path).is_dir()
    }

    pub fn files_mut(&mut self, indexes: Range<usize>) -> &mut [File] {
        self.effects.files.get_mut(indexes).unwrap_or_default()
    }

    /// Notes what goes into the files just written at `path`, an absolute one.
    pub fn store(&mut self, path: String, written: Range<usize>, content: &str, append: bool) {
        for index in written {
            let new_text = self.known_text(content);
            self.files_mut(index..index + 1).iter_mut().for_each(|file| {
                file.new_text.clone_from(&new_text);
                file.appends = append;
            });
        }
        if !is_stream(&path) && self.spend(content.len()) {
            // This write may be on a path that isn't taken, so what an earlier one put there is kept beside it.
            let is_sure = self.flow.doubts == 0;
            if !is_sure && self.contents.contains_key(&path) {
                self.doubtful_contents.insert(path.clone());
            }
            let stored = self.contents.entry(path).or_default();
            if !append && (is_sure || stored == content) {
                stored.clear();
            } else if !append && !stored.is_empty() && !stored.ends_with('\n') {
                stored.push('\n');
            }
            stored.push_str(content);
        }
    }

    /// What reading `path` yields, if the call itself put it there.
    pub fn content(&mut self, path: &str, input: &Stream) -> Option<String> {
        let content = if text::listed("- /dev/stdin /dev/fd/0 /proc/self/fd/0", path) {
            input.text.clone()
        } else if self.contents.is_empty() {
            return None;
        } else {
            let path = self.logical(path);
            self.flow.doubts += usize::from(self.doubtful_contents.contains(&path));
            self.contents.get(&path)?.clone()
        };
        self.spend(content.len()).then_some(content)
    }

    /// Some of the paths that `path` covers, when a filter picks among them: only their folder is known.
    pub fn some_of(&mut self, written: &str, path: &str) -> String {
        let (known, rest) = split_known(path);
        if rest.is_empty() || path.starts_with(text::is_hole) {
            return path.to_owned();
        }
        let folder = if known.is_empty() { "./" } else { known };
        let depth = if rest.starts_with(ANY_DEPTH) { format!("{ANY_DEPTH}/") } else { String::new() };
        // A name that was spelled out still holds: the `.env` of `**/.env`.
        let name = text::file_name(rest);
        if rest.contains('/') && !name.chars().all(text::is_mark) {
            return path.to_owned();
        }
        format!("{folder}{depth}{}", self.derived(written, rest))
    }
}

/// The rest of `path`, from its slash on, if it is `folder` or below it.
fn below<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    path.strip_prefix(folder.trim_end_matches('/')).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}
