//! `hookcli policy test --watch`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use crate::terminal::{is_closed_pipe, say, text};

const POLL: Duration = Duration::from_millis(200);
/// A single file may lie in a folder of any size.
const MAX_FILES: usize = 5000;

pub fn forever(source: &Path, cases: &Path, run: impl Fn() -> anyhow::Result<ExitCode>) -> anyhow::Result<ExitCode> {
    loop {
        let before = stamps(source, cases);
        match run() {
            Err(error) if is_closed_pipe(&error) => return Err(error),
            Err(error) => say!("{}", text(&format!("{error:#}")))?,
            Ok(_) => {}
        }
        say!("\nWatching for changes. Ctrl-C ends it.\n")?;
        while stamps(source, cases) == before {
            std::thread::sleep(POLL);
        }
    }
}

fn stamps(source: &Path, cases: &Path) -> Vec<(PathBuf, Option<SystemTime>)> {
    let folder = if source.is_dir() { source.to_owned() } else { source.with_file_name(".") };
    let is_made = |name: &str| {
        ["target", "node_modules", "venv", "__pycache__", "Cargo.lock"].contains(&name) || name.contains(".wasm")
    };
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.sort_by_file_name(Ord::cmp).filter_entry(move |entry| !is_made(&entry.file_name().to_string_lossy()));
    let files = walk.build().flatten().take(MAX_FILES).map(ignore::DirEntry::into_path).filter(|path| path.is_file());
    let stamp = |path: PathBuf| (path.clone(), path.metadata().and_then(|file| file.modified()).ok());
    files.chain([source, cases].into_iter().filter(|path| path.is_file()).map(Path::to_owned)).map(stamp).collect()
}
