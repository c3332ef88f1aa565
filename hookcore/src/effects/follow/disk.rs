//! Opens the files that are followed.

use std::fs;
use std::io::Read;
use std::path::Path;

use super::super::analysis::{Analysis, Stream};
use super::super::files::portable;
use super::super::limits::{LOOKUP, MAX_FILES, MAX_FOLLOWED_BYTES, Refusal};
use super::super::{paths, text};

/// What is installed there is a program like any other, not the user's own script.
const INSTALLED: &str = "node_modules site-packages .venv venv .nvm .pyenv .rbenv .asdf .cargo .rustup .sdkman";
const SYSTEM: &str = "/bin /sbin /usr/bin /usr/sbin /usr/lib /usr/libexec /usr/share /usr/local/bin /usr/local/Cellar \
    /opt/homebrew /nix/store /snap /proc /sys /dev /etc";
const SECRET_WORDS: &str = "env secret secrets credential credentials token tokens key keys password passwords";

impl Analysis<'_> {
    /// Where `path` really is, if it is a regular file on this machine or one that the call has written.
    pub(super) fn located(&mut self, path: &str) -> Option<String> {
        if self.scope.remote.is_some() { None } else { self.located_here(path) }
    }

    /// Notes that the unknown `value` is the content of the files at `paths`, as with `< FILE` and `cat FILE`.
    pub fn stands_for_files(&mut self, value: &str, paths: &[&str]) {
        if let Some(hole) = value.chars().next().filter(|_| self.scope.remote.is_none()) {
            let paths = paths.iter().map(|path| self.logical(path)).collect();
            self.trail.contents.insert(hole, paths);
        }
    }

    /// The located files whose content is in `value`. They are on this machine, wherever it is sent.
    pub(super) fn files_behind(&mut self, value: &str) -> Vec<String> {
        let holes = if text::has_hole(value) { value } else { "" }.chars();
        let affordable = holes.filter_map(|hole| self.trail.contents.get(&hole)).flatten().take(MAX_FILES);
        let paths: Vec<_> = affordable.cloned().collect();
        paths.iter().filter_map(|path| self.located_here(path)).collect()
    }

    fn located_here(&mut self, path: &str) -> Option<String> {
        let path = self.logical(path);
        if !text::is_exact(&path) || !self.spend(LOOKUP * path.matches('/').count()) {
            return None;
        }
        if self.contents.contains_key(&path) {
            return Some(path);
        }
        let real = paths::real(Path::new(&path));
        // Opening a FIFO would wait for ever.
        real.is_file().then(|| portable(&real))
    }

    /// The first of `names` in the working folder or the nearest above it.
    pub(super) fn nearest(&mut self, names: &[&str]) -> Option<(String, String)> {
        let cwd = self.scope.cwd.to_string();
        Path::new(&cwd).ancestors().map(portable).find_map(|folder| {
            let path = names.iter().find_map(|name| self.located(&format!("{folder}/{name}")))?;
            Some((folder, path))
        })
    }

    /// The text of a located file, up to any binary payload. One past the limit uses up the budget.
    pub(super) fn text_of(&mut self, path: &str) -> Option<String> {
        if let Some(written) = self.content(path, &Stream::default()) {
            return Some(written);
        }
        let bytes = start_of(path, MAX_FOLLOWED_BYTES + 1)?;
        let bytes = bytes.split(|byte| *byte == 0).next()?;
        if bytes.len() > MAX_FOLLOWED_BYTES {
            self.refuse(&Refusal::TooMuchWork);
        }
        self.spend(LOOKUP + bytes.len() / 8).then(|| {
            let text = String::from_utf8_lossy(bytes).trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
            self.admit(&text).into_owned()
        })
    }

    /// Whether a located file may be read as code. Its words end up before policies and in reasons.
    pub(super) fn is_own_code(&self, path: &str) -> bool {
        let name = text::file_name(path).to_ascii_lowercase();
        let is_dotenv = name.starts_with(".env") || name.ends_with(".env");
        let is_system = SYSTEM.split_ascii_whitespace().any(|folder| Path::new(path).starts_with(folder));
        let below = match Path::new(path).strip_prefix(self.workspace.project()) {
            Ok(below) => below,
            Err(_) if is_system && !path.starts_with("/dev/shm/") => return false,
            Err(_) => Path::new(path),
        };
        !is_dotenv && !below.iter().any(|part| text::listed(INSTALLED, &part.to_string_lossy()))
    }

    /// The same for a file that is loaded into another, which is how people keep their secrets.
    pub(super) fn is_own_library(&self, path: &str) -> bool {
        let name = text::file_name(path).to_ascii_lowercase();
        let names_secrets = name.split(['.', '_', '-']).any(|word| text::listed(SECRET_WORDS, word));
        let is_dotfile = Path::new(path)
            .strip_prefix(self.workspace.home())
            .is_ok_and(|below| below.iter().next().is_some_and(|first| first.as_encoded_bytes().starts_with(b".")));
        let is_near = Path::new(path).starts_with(self.workspace.project())
            && self.workspace.project() != self.workspace.home()
            || !is_dotfile;
        self.is_own_code(path) && !names_secrets && is_near
    }
}

pub(super) fn start_of(path: &str, most: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path).ok()?.take(most as u64).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
