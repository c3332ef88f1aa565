//! JavaScript and TypeScript, by jco. The SDK's `build/bundle.js` makes them one module first.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, ensure};

use super::cache::Inputs;
use super::{Build, Compiled, Made, tool, toolchain};
use crate::commands::policy::assets;

const PACKAGE: &str = "@bytecodealliance/jco";
const VERSION: &str = "1.42.0";

pub fn build(build: &Build) -> anyhow::Result<Made> {
    let node = which::which("node")
        .ok()
        .context("a JavaScript policy needs Node.js 20.19 or newer on PATH. Install it from https://nodejs.org")?;
    let jco = find_jco(build)?;
    let [sdk, wit, out] = ["sdk", "wit", "out"].map(|name| build.scratch.join(name));
    assets::unpack("sdk/js", &sdk)?;
    assets::unpack("wit", &wit)?;
    std::fs::create_dir(&out)?;

    let entry = build.source.relative_entry();
    let mut bundle = Command::new(&node);
    bundle.current_dir(&build.source.root).arg(sdk.join("build/bundle.js")).arg(&jco).arg(&build.source.entry);
    tool::compile(bundle.arg(&out), entry)?;

    let mut inputs = Inputs::default();
    inputs.add(tool::read(&jco.join("package.json"))?);
    inputs.add_tree(build.scratch)?;
    let draft = || serde_json::from_slice(&tool::read(&out.join("draft.json")).ok()?).ok()?;
    inputs.reuse_or(build, draft, || {
        let mut componentize = Command::new(&node);
        componentize.current_dir(&build.source.root).arg(sdk.join("build/componentize.js")).arg(&jco).arg(&wit);
        tool::compile(componentize.arg(&out), entry)?;
        Ok(Compiled {
            bytes: tool::read(&out.join("policy.wasm"))?,
            shipped: tool::read_lines(&out.join("shipped.txt"))?,
        })
    })
}

/// jco's package: the project's own, the one behind `jco` on PATH, or else one in the cache.
fn find_jco(build: &Build) -> anyhow::Result<PathBuf> {
    let inside = |folder: &Path| folder.join("node_modules").join(PACKAGE);
    let on_path = which::which("jco").ok().and_then(|program| program.canonicalize().ok());
    let folders = build.source.root.ancestors().chain(on_path.iter().flat_map(|program| program.ancestors()));
    let install = format!("npm install --save-dev --save-exact {PACKAGE}@{VERSION}");
    let pinned = format!("{PACKAGE}@{VERSION}");
    let steps = |_: &Path| {
        let mut npm = Command::new(which::which("npm").context("there is no npm on PATH")?);
        npm.args(["install", "--prefix", ".", "--no-audit", "--no-fund", "--save-exact", &pinned]);
        Ok(vec![npm])
    };
    let jco = match folders.map(inside).find(|package| package.join("package.json").is_file()) {
        Some(jco) => jco,
        None => inside(&toolchain::in_cache(build, &pinned, steps).with_context(|| {
            format!("a JavaScript policy needs `{install}`, which is neither in node_modules nor on PATH")
        })?),
    };

    let package: serde_json::Value = serde_json::from_slice(&tool::read(&jco.join("package.json"))?)?;
    let version = package.get("version").and_then(|version| version.as_str()).unwrap_or_default();
    let numbers = |version: &str| version.split('.').map_while(|part| part.parse().ok()).collect::<Vec<u32>>();
    ensure!(numbers(version) >= numbers(VERSION), "jco {version} in {} is too old; run `{install}`", jco.display());
    Ok(jco.canonicalize()?)
}
