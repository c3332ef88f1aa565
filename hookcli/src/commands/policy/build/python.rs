//! Python, by componentize-py. The SDK's `hookpolicy_guest` does the bundling, inside the interpreter being built.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, bail, ensure};
use serde_json::{Map, Value, json};

use super::cache::Inputs;
use super::{Build, Compiled, Made, tool, toolchain};
use crate::commands::policy::assets;

const PACKAGE: &str = "componentize-py==0.25.1";
/// The names in the generated bindings have changed between versions.
const OLDEST: (u32, u32) = (0, 25);
const MAX_SOURCE_BYTES: u64 = 32 << 20;
const MAX_NEIGHBOUR_BYTES: u64 = 256 << 10;
const MAX_DRAFT_BYTES: u64 = 4 << 20;
const VENV_PROGRAMS: &str = if cfg!(windows) { "Scripts" } else { "bin" };

pub fn build(build: &Build) -> anyhow::Result<Made> {
    let venv = find_venv(&build.source.root);
    let program = find_componentize(build, venv.as_deref())?;
    let version = check_version(&program)?;

    // The toolchain searches its whole path and lets the policy write there, so it is given copies.
    let [glue, sources, wit] = ["glue", "sources", "wit"].map(|name| build.scratch.join(name));
    assets::unpack("wit", &wit)?;
    assets::unpack("sdk/python/glue", &glue)?;
    assets::unpack("sdk/python/hookpolicy", &glue.join("hookpolicy"))?;
    let entry = build.source.relative_entry();
    assets::write(&glue.join("entry.txt"), entry.to_string_lossy().replace('\\', "/"))?;
    let mut copier = Copier { everything: build.source.is_project, bytes: 0, copies: vec![sources.join(entry)] };
    copier.copy(&build.source.root, &sources)?;
    assets::write(&sources.join(entry), tool::read(&build.source.entry)?)?;

    let mut inputs = Inputs::default();
    inputs.add(version);
    inputs.add_tree(build.scratch)?;
    let packages = venv.as_deref().and_then(site_packages).or_else(|| packages_beside(&program));
    let packages = packages.filter(|folder| folder.is_dir());
    if let Some(packages) = &packages {
        inputs.add_listing(packages).with_context(|| format!("cannot read {}", packages.display()))?;
    }

    let draft = || (copier.bytes <= MAX_DRAFT_BYTES).then(|| draft(entry, &sources, &copier.copies));
    inputs.reuse_or(build, draft, || {
        let mut command = Command::new(&program);
        command.current_dir(build.scratch).env("RUST_BACKTRACE", "0");
        // Only the packages named here count: left alone, it would look for others, which the cache can't know of.
        assets::write(&build.scratch.join("no-venv/site-packages/.keep"), "")?;
        command.env("VIRTUAL_ENV", build.scratch.join("no-venv"));
        command.args(["-q", "-d", "wit", "-w", "policy", "componentize", "-p", "glue", "-p", "sources"]);
        if let Some(packages) = &packages {
            command.arg("-p").arg(packages);
        }
        let output = tool::capture(command.args(["hookpolicy_main", "-o", "policy.wasm"]))?;

        // It hides what a build prints unless that fails, and then buries it in backtraces.
        let report = std::fs::read_to_string(glue.join("report.txt")).unwrap_or_default();
        if !output.status.success() {
            let cause = if report.is_empty() { String::from_utf8_lossy(&output.stderr) } else { report.into() };
            bail!("cannot build {}:\n{}", entry.display(), cause.trim_end());
        }
        report.lines().for_each(tool::note);
        Ok(Compiled {
            bytes: tool::read(&build.scratch.join("policy.wasm"))?,
            shipped: tool::read_lines(&glue.join("shipped.txt"))?,
        })
    })
}

fn draft(entry: &Path, root: &Path, files: &[PathBuf]) -> Value {
    let name = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace('\\', "/");
    let texts = files.iter().filter_map(|file| Some((name(file), std::fs::read_to_string(file).ok()?.into())));
    json!({"entry": name(entry), "sources": Map::from_iter(texts)})
}

/// The project's own virtual environment, or else the active one.
fn find_venv(root: &Path) -> Option<PathBuf> {
    let own = [".venv", "venv"].map(|name| root.join(name));
    own.into_iter().chain(std::env::var_os("VIRTUAL_ENV").map(PathBuf::from)).find(|venv| is_venv(venv))
}

fn is_venv(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").is_file()
}

fn site_packages(prefix: &Path) -> Option<PathBuf> {
    let versions = std::fs::read_dir(prefix.join("lib")).into_iter().flatten().flatten().map(|entry| entry.path());
    versions.chain([prefix.join("Lib")]).map(|folder| folder.join("site-packages")).find(|folder| folder.is_dir())
}

/// Where the `pip` that installed componentize-py puts packages.
fn packages_beside(program: &Path) -> Option<PathBuf> {
    let script = "import sysconfig; print(sysconfig.get_path('purelib'))";
    let prefix = program.canonicalize().ok()?.parent()?.parent()?.to_owned();
    site_packages(&prefix).or_else(|| tool::answer(Command::new("python3").args(["-c", script])).map(PathBuf::from))
}

fn find_componentize(build: &Build, venv: Option<&Path>) -> anyhow::Result<PathBuf> {
    let inside = |venv: &Path| which::which(venv.join(VENV_PROGRAMS).join("componentize-py"));
    if let Some(program) = venv.and_then(|venv| inside(venv).ok()).or_else(|| which::which("componentize-py").ok()) {
        return Ok(program);
    }
    let steps = |folder: &Path| {
        let python = ["python3", "python", "py"].into_iter().find_map(|name| which::which(name).ok());
        let mut create = Command::new(python.context("there is no Python on PATH")?);
        create.args(["-m", "venv", "--clear", "venv"]);
        let mut install = Command::new(folder.join("venv").join(VENV_PROGRAMS).join("python"));
        install.args(["-m", "pip", "install", "--quiet", PACKAGE]);
        Ok(vec![create, install])
    };
    let folder = toolchain::in_cache(build, PACKAGE, steps).with_context(|| {
        format!("a Python policy needs `pip install {PACKAGE}`, which is neither in the project's .venv nor on PATH")
    })?;
    Ok(inside(&folder.join("venv"))?)
}

fn check_version(program: &Path) -> anyhow::Result<String> {
    let version = tool::answer(Command::new(program).arg("--version"))
        .with_context(|| format!("{} doesn't run; install it again with `pip install {PACKAGE}`", program.display()))?;
    let mut numbers = version.split([' ', '.']).filter_map(|part| part.parse().ok());
    ensure!(numbers.next().zip(numbers.next()) >= Some(OLDEST), "{version} is too old; run `pip install {PACKAGE}`");
    Ok(version)
}

/// Copies what a policy may import or include: all of a project, or the packages and small files beside a single one.
/// Only what it does use is shipped.
struct Copier {
    everything: bool,
    bytes: u64,
    copies: Vec<PathBuf>,
}

impl Copier {
    fn copy(&mut self, from: &Path, to: &Path) -> anyhow::Result<()> {
        for entry in std::fs::read_dir(from).with_context(|| format!("cannot read {}", from.display()))? {
            let entry = entry?;
            let (path, name) = (entry.path(), entry.file_name());
            let text = name.to_string_lossy();
            if text.starts_with('.') || ["__pycache__", "hookpolicy", "node_modules"].contains(&&*text) {
                continue;
            }
            if path.is_dir() {
                if !is_venv(&path) && (self.everything || path.join("__init__.py").is_file()) {
                    let outer = std::mem::replace(&mut self.everything, true);
                    self.copy(&path, &to.join(&name))?;
                    self.everything = outer;
                }
            } else if path.is_file() && !text.ends_with(".wasm") && text != "cases.toml" {
                if !self.everything && !text.ends_with(".py") && path.metadata()?.len() > MAX_NEIGHBOUR_BYTES {
                    continue;
                }
                self.copies.push(to.join(&name));
                self.bytes += path.metadata()?.len();
                ensure!(
                    self.bytes <= MAX_SOURCE_BYTES,
                    "the policy's folder holds over 32 MiB, counting up to {}; give the policy a folder of its own",
                    path.display()
                );
                assets::write(&to.join(&name), tool::read(&path)?)?;
            }
        }
        Ok(())
    }
}
