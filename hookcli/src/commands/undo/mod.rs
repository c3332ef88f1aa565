//! `hookcli undo`

mod diff;
mod view;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, bail};
use hookcore::effects::Workspace;
use hookcore::store::Time;
use hookcore::store::snapshots::{Difference, Restoration, Snapshot, Snapshots};
use serde_json::json;

use self::view::{View, count};
use crate::context::Context;
use crate::terminal::{confirm, line, print_json, say};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// The snapshot to restore [default: this project's newest that differs from what is there now]
    id: Option<String>,
    /// Restore only these files and folders
    paths: Vec<PathBuf>,
    /// Put the files in this folder, and leave the originals' places alone
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// List this project's snapshots, newest first
    List {
        /// List every project's
        #[arg(long)]
        all: bool,
        /// List at most so many
        #[arg(long, short = 'n', default_value_t = 20, value_name = "COUNT")]
        limit: usize,
    },
    /// Show what restoring a snapshot would change, as a diff
    Show {
        /// The snapshot [default: the one that `hookcli undo` would restore]
        id: Option<String>,
        /// Show only these files and folders
        paths: Vec<PathBuf>,
    },
    /// Remove snapshots: those past the limits, and any that are named
    Prune {
        /// Remove these
        ids: Vec<String>,
        /// Remove those older than this, such as 2d
        #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
        older_than: Option<Duration>,
        /// Remove every project's snapshots
        #[arg(long)]
        all: bool,
    },
}

struct Undo<'a> {
    store: Snapshots,
    context: &'a Context,
    view: View,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    if args.command.is_some() && (args.id.is_some() || args.to.is_some()) {
        bail!("`--to` and an id before the subcommand are for restoring; see `hookcli undo --help`");
    }
    let host = context.host_builder().build_lazy();
    let store = host.snapshots().context("there is no data folder")?;
    // The folder that the shell is in may be what was deleted.
    let cwd = std::env::current_dir().ok().or_else(|| std::env::var_os("PWD").map(PathBuf::from));
    let workspace = Workspace::discover(&cwd.context("cannot tell the current folder")?, None, &context.dirs.home);
    let undo = Undo { store, context, view: View(workspace) };
    match args.command {
        None => return undo.restore(args.id.as_deref(), &args.paths, args.to.as_deref()),
        Some(Command::List { all, limit }) => undo.list(all, limit)?,
        Some(Command::Show { id, paths }) => undo.show(id.as_deref(), &paths)?,
        Some(Command::Prune { ids, older_than, all }) => {
            // With a broken config, the limits would not be the user's.
            host.oversight(None)?;
            undo.prune(&ids, older_than, all)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Undo<'_> {
    /// Those of the project that holds the current folder, and of any project below it.
    fn nearby(&self) -> anyhow::Result<Vec<Snapshot>> {
        let here = self.view.0.project();
        let mut snapshots = self.store.list()?;
        snapshots.retain(|snapshot| here.starts_with(snapshot.project()) || snapshot.project().starts_with(here));
        Ok(snapshots)
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        self.view.0.cwd().join(path)
    }

    /// None if no id is given and no snapshot differs.
    fn choose(&self, id: Option<&str>, paths: &[PathBuf], to: Option<&Path>) -> anyhow::Result<Option<Restoration>> {
        let paths: Vec<_> = paths.iter().map(|path| self.absolute(path)).collect();
        let to = to.map(|folder| self.absolute(folder));
        if let Some(id) = id {
            return Ok(Some(self.store.compare(&self.store.find(id)?, &paths, to.as_deref())?));
        }
        for snapshot in self.nearby()? {
            match self.store.compare(&snapshot, &[], None) {
                Ok(found) if found.changes.is_empty() => {}
                Ok(_) if to.is_some() => return Ok(Some(self.store.compare(&snapshot, &[], to.as_deref())?)),
                Ok(found) => return Ok(Some(found)),
                Err(error) => bail!("{error}; `hookcli undo prune` removes it"),
            }
        }
        Ok(None)
    }

    fn restore(&self, id: Option<&str>, paths: &[PathBuf], to: Option<&Path>) -> anyhow::Result<ExitCode> {
        let chosen = self.choose(id, paths, to)?;
        let Some(restoration) = chosen.as_ref().filter(|restoration| !restoration.changes.is_empty()) else {
            match chosen {
                _ if self.context.json => print_json(&json!({"restored": [], "failed": []}))?,
                Some(same) => say!("Nothing to restore: the files are as in snapshot {}.", same.snapshot.id)?,
                None => say!("{NOTHING_DIFFERS}")?,
            }
            return Ok(ExitCode::SUCCESS);
        };
        let summary = self.view.summary(restoration);
        if !self.context.json {
            say!("{summary}")?;
        } else if !self.context.yes {
            writeln!(std::io::stderr(), "{summary}")?;
        }
        let possible = restoration.changes.iter().filter(|it| !matches!(it.difference, Difference::Blocked(_))).count();
        if possible > 0 && !confirm(&format!("Restore {}?", count(possible, "file")), self.context.yes)? {
            bail!("nothing was restored");
        }

        let done = self.store.restore(restoration)?;
        if self.context.json {
            let failed = done.failed.iter().map(|(path, why)| json!({"path": path.to_string_lossy(), "reason": why}));
            print_json(&json!({
                "snapshot": view::json(&restoration.snapshot),
                "restored": done.files.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
                "failed": failed.collect::<Vec<_>>(),
                "replaced": done.replaced.as_ref().map(view::json),
            }))?;
        } else {
            say!("Restored {}.", count(done.files.len(), "file"))?;
            if let Some(replaced) = &done.replaced {
                say!("To get back what this replaced: hookcli undo {}", replaced.id)?;
            }
        }
        if done.failed.is_empty() {
            return Ok(ExitCode::SUCCESS);
        }
        let failures = done.failed.iter().map(|(path, why)| format!("  {}: {}\n", self.view.path(path), line(why)));
        bail!(
            "{} could not be restored:\n{}If something is in the way, `hookcli undo {} --to DIR` restores elsewhere.",
            count(done.failed.len(), "file"),
            failures.take(view::MAX_LISTED).collect::<String>(),
            restoration.snapshot.id
        )
    }

    fn list(&self, all: bool, limit: usize) -> anyhow::Result<()> {
        let snapshots = if all { self.store.list()? } else { self.nearby()? };
        let shown = snapshots.iter().take(limit);
        if self.context.json {
            return print_json(&shown.map(view::json).collect::<Vec<_>>());
        }
        for snapshot in shown {
            say!("{}", self.view.row(snapshot))?;
        }
        match snapshots.len() {
            0 if all => say!("There are no snapshots.")?,
            0 => say!("This project has no snapshots. For those of others: hookcli undo list --all")?,
            total if total > limit => say!("And {} more, which `--limit {total}` lists.", total - limit)?,
            _ => {}
        }
        Ok(())
    }

    fn show(&self, id: Option<&str>, paths: &[PathBuf]) -> anyhow::Result<()> {
        let Some(restoration) = self.choose(id, paths, None)? else {
            return if self.context.json {
                print_json(&json!({"changes": []}))
            } else {
                Ok(say!("{NOTHING_DIFFERS}")?)
            };
        };
        let diffs = restoration.changes.iter().map(|change| (change, diff::of(&self.store, change, &self.view)));
        if self.context.json {
            let changes = diffs.map(|(change, diff)| {
                json!({"path": change.path.to_string_lossy(), "now": view::state(&change.difference), "diff": diff})
            });
            let changes: Vec<_> = changes.collect();
            return print_json(&json!({"snapshot": view::json(&restoration.snapshot), "changes": changes}));
        }
        say!("{}", self.view.heading(&restoration.snapshot))?;
        if restoration.changes.is_empty() {
            say!("The files are as in this snapshot.")?;
        }
        for (_, diff) in diffs {
            say!("\n{}", crate::terminal::text(diff.trim_end_matches('\n')))?;
        }
        Ok(())
    }

    fn prune(&self, ids: &[String], older_than: Option<Duration>, all: bool) -> anyhow::Result<()> {
        let named = ids.iter().map(|id| Ok(self.store.find(id)?.id)).collect::<anyhow::Result<Vec<_>>>()?;
        let now = Time::now();
        let unwanted = |snapshot: &Snapshot| {
            let is_old = older_than.is_some_and(|age| now.since(snapshot.time) > age);
            all || is_old || named.contains(&snapshot.id)
        };
        let doomed = self.store.list()?.into_iter().filter(unwanted).count();
        if doomed > 0 && !confirm(&format!("Remove {} for good?", count(doomed, "snapshot")), self.context.yes)? {
            bail!("nothing was removed");
        }
        let pruned = self.store.prune(unwanted)?;
        if self.context.json {
            return print_json(&pruned);
        }
        let (removed, size) = (count(pruned.removed, "snapshot"), bytesize::ByteSize(pruned.bytes));
        Ok(say!("Removed {removed} and kept {}, in {size}.", pruned.kept)?)
    }
}

const NOTHING_DIFFERS: &str = "Nothing to undo: no snapshot of this project differs from what is there now. \
                               `hookcli undo list --all` shows every project's.";
