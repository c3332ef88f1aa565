//! Rust, by cargo. A single file gets a project of its own in the cache.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, bail};
use serde::Deserialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Build, Compiled, component, tool};
use crate::commands::policy::assets;

/// The first links a component by itself, and has `println!` and a clock.
const TARGETS: [&str; 2] = ["wasm32-wasip2", "wasm32-unknown-unknown"];
const CORE_MODULE_HEADER: &[u8] = b"\0asm\x01\0\0\0";

struct Toolchain {
    rustc: PathBuf,
    target: &'static str,
}

/// One line of cargo's JSON output.
#[derive(Deserialize)]
struct Message {
    #[serde(default)]
    filenames: Vec<PathBuf>,
}

/// What the standard library would quietly answer "no" to, and what to use instead.
const NO_ENVIRONMENT: (&str, &str) =
    ("env::var env::var_os env::vars env::vars_os", "the sandbox has no environment; use `event.env` with grants.env");
const NO_FILES: (&str, &str) = (
    "fs::exists fs::metadata fs::symlink_metadata fs::read fs::read_dir fs::read_to_string fs::File::open \
     fs::OpenOptions::open path::Path::exists path::Path::try_exists path::Path::is_file path::Path::is_dir \
     path::Path::metadata path::Path::read_dir",
    "this target has no files; use `hookpolicy::files` with grants.files",
);

pub fn build(build: &Build) -> anyhow::Result<Compiled> {
    let source = build.source;
    let toolchain = find_toolchain(&source.root)?;
    let shared = build.cache.join("rust");
    let manifest = if source.is_project { source.entry.clone() } else { project_for(&source.entry, &shared)? };
    let cargo = |command: &str| -> anyhow::Result<Command> {
        let mut cargo = toolchain.cargo()?;
        cargo.current_dir(&source.root).args([command, "--lib", "--release", "--target", toolchain.target]);
        cargo.arg("--manifest-path").arg(&manifest);
        if !source.is_project && std::env::var_os("CARGO_TARGET_DIR").is_none() {
            cargo.arg("--target-dir").arg(shared.join("target"));
        }
        Ok(cargo)
    };

    let mut compile = cargo("rustc")?;
    compile.args(["--crate-type=cdylib", "--message-format=json-render-diagnostics"]);
    if !source.is_project {
        // A panic should name the file, not the author's folders.
        compile.arg("--").arg(format!("--remap-path-prefix={}=", source.root.display()));
    }
    let messages = tool::compile(&mut compile, source.relative_entry())?;
    refuse_silent_calls(&toolchain, cargo("clippy")?, build)?;

    let files = serde_json::Deserializer::from_slice(&messages).into_iter::<Message>().map_while(Result::ok);
    let wasm = files.flat_map(|message| message.filenames).filter(|file| file.extension() == Some("wasm".as_ref()));
    let path = wasm.last().context("cargo built no .wasm file")?;
    let shipped = tool::dependencies(&String::from_utf8_lossy(&tool::read(&path.with_extension("d"))?), &source.root);
    let wasm = tool::read(&path)?;
    Ok(Compiled {
        bytes: if wasm.starts_with(CORE_MODULE_HEADER) { component::from_module(&wasm)? } else { wasm },
        shipped,
    })
}

/// Nothing can step in when those calls are made, so Clippy finds them beforehand.
fn refuse_silent_calls(toolchain: &Toolchain, mut clippy: Command, build: &Build) -> anyhow::Result<()> {
    if tool::answer(toolchain.cargo()?.args(["clippy", "--version"])).is_none() {
        tool::note("Without Clippy, calls of std::env and std::fs are not looked for: `rustup component add clippy`.");
        return Ok(());
    }
    let lists = [NO_ENVIRONMENT].into_iter().chain((!toolchain.target.contains("wasi")).then_some(NO_FILES));
    let calls = lists.flat_map(|(paths, reason)| {
        paths.split_whitespace().map(move |path| json!({"path": format!("std::{path}"), "reason": reason}))
    });
    let folder = build.cache.join("rust").join(toolchain.target);
    assets::write(
        &folder.join("clippy.toml"),
        toml::to_string(&json!({"disallowed-methods": Vec::from_iter(calls)}))?,
    )?;
    clippy.env("CLIPPY_CONF_DIR", folder).args([
        "--quiet",
        "--no-deps",
        "--",
        "-Aclippy::all",
        "-Dclippy::disallowed_methods",
    ]);
    tool::compile(&mut clippy, build.source.relative_entry()).map(drop)
}

/// Returns its `Cargo.toml`. All such projects share a copy of the SDK, so that it is compiled once.
fn project_for(file: &Path, shared: &Path) -> anyhow::Result<PathBuf> {
    assets::unpack("sdk/rust", &shared.join("hookpolicy"))?;
    let id: String = hex::encode(Sha256::digest(file.as_os_str().as_encoded_bytes())).chars().take(12).collect();
    let name = format!("policy-{id}");
    let path = file.to_str().with_context(|| format!("cargo needs a UTF-8 path, unlike {}", file.display()))?;
    let manifest = toml::toml! {
        [package]
        name = (name.as_str())
        version = "0.1.0"
        edition = "2024"

        [lib]
        path = path

        [dependencies]
        hookpolicy = { path = "../hookpolicy" }
        serde = { version = "1", features = ["derive"] }
        serde_json = "1"

        [profile.release]
        codegen-units = 1
        lto = true
        strip = "debuginfo"

        [workspace]
    };
    let location = shared.join(&name).join("Cargo.toml");
    assets::write(&location, manifest.to_string())?;
    Ok(location)
}

/// Any installed Rust with a WebAssembly target will do: the project's own first, then others on PATH or in rustup.
fn find_toolchain(root: &Path) -> anyhow::Result<Toolchain> {
    let with_target = |rustc: PathBuf| {
        let is_installed = |target: &&str| {
            let mut ask = Command::new(&rustc);
            ask.current_dir(root).args(["--print", "target-libdir", "--target", target]);
            tool::answer(&mut ask).is_some_and(|folder| Path::new(&folder).is_dir())
        };
        TARGETS.into_iter().find(is_installed).map(|target| Toolchain { rustc, target })
    };
    let on_path: Vec<_> = which::which_all("rustc").into_iter().flatten().collect();
    let has_rust = !on_path.is_empty();
    if let Some(toolchain) = on_path.into_iter().chain(std::iter::once_with(in_rustup).flatten()).find_map(with_target)
    {
        return Ok(toolchain);
    }
    let install = "rustup target add wasm32-wasip2";
    if has_rust {
        bail!(
            "a Rust policy needs the {} target, and no Rust here has one. Install it:\n  {install}",
            TARGETS.join(" or ")
        );
    }
    bail!("a Rust policy needs Rust, which is not on PATH. Install it from https://rustup.rs, then run:\n  {install}")
}

fn in_rustup() -> Vec<PathBuf> {
    let names = tool::answer(Command::new("rustup").args(["toolchain", "list"])).unwrap_or_default();
    let rustc = |name| tool::answer(Command::new("rustup").args(["which", "--toolchain", name, "rustc"]));
    names.lines().filter_map(|line| line.split(' ').next()).filter_map(rustc).map(PathBuf::from).collect()
}

impl Toolchain {
    /// The cargo beside its rustc, with its folder first on PATH, where it may keep a linker too.
    fn cargo(&self) -> anyhow::Result<Command> {
        let folder = super::source::folder_of(&self.rustc);
        let program = which::which(folder.join("cargo")).or_else(|_| which::which("cargo"));
        let mut cargo = Command::new(program.with_context(|| format!("there is no cargo in {}", folder.display()))?);
        let rest = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths(std::iter::once(folder.to_owned()).chain(std::env::split_paths(&rest)))?;
        cargo.env("RUSTC", &self.rustc).env("PATH", path);
        Ok(cargo)
    }
}
