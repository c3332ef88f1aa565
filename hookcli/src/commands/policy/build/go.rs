//! Go, on generated bindings, by the standard compiler.

use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, bail, ensure};
use wit_component::StringEncoding;

use super::{Build, Compiled, bindings, component, tool};
use crate::commands::policy::assets;

const INSTALL: &str = "a Go policy needs Go 1.25 or newer on PATH. Install it from https://go.dev/dl";
const OLDEST_MINOR: u32 = 25;
/// Go would quietly answer that every variable is unset.
const NO_ENVIRONMENT: [&str; 4] = ["os.Getenv(", "os.LookupEnv(", "os.Environ(", "os.ExpandEnv("];
/// Each source file of the main module, on a line of its own.
const LIST_FILES: &str = "{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}\n{{end}}\
                          {{range .EmbedFiles}}{{$.Dir}}/{{.}}\n{{end}}{{end}}";

pub fn build(build: &Build) -> anyhow::Result<Compiled> {
    let (source, entry) = (build.source, build.source.relative_entry());
    let version = tool::answer(Command::new("go").args(["env", "GOVERSION"])).context(INSTALL)?;
    let minor = version.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse::<u32>().ok()).nth(1);
    ensure!(minor >= Some(OLDEST_MINOR), "{version} is too old: {INSTALL}");

    let is_module = source.is_project && source.root.join("go.mod").is_file();
    let root = if is_module { source.root.clone() } else { build.scratch.canonicalize()? };
    if !is_module {
        assets::write(&root.join(entry), tool::read(&source.entry)?)?;
        write_module("policy", &root)?;
    }
    let go = |args: &[&str]| {
        let mut go = Command::new("go");
        // With `-mod=mod` it fetches the bindings' one dependency by itself.
        go.current_dir(&root).env("GOOS", "wasip1").env("GOARCH", "wasm").args(args).arg("-mod=mod");
        go
    };

    let module = build.scratch.join("module.wasm");
    let mut compile =
        go(&["build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s -checklinkname=0"]);
    tool::compile(compile.arg("-o").arg(&module), entry)?;
    let listed = String::from_utf8(tool::compile(&mut go(&["list", "-deps", "-f", LIST_FILES]), entry)?)?;
    let shipped: Vec<_> = listed
        .lines()
        .filter_map(|file| Some(Path::new(file).strip_prefix(&root).ok()?.to_str()?.to_owned()))
        .collect();
    shipped.iter().filter(|file| file.ends_with(".go")).try_for_each(|file| refuse_environment(&root, file))?;

    let (mut module, (resolve, world)) = (tool::read(&module)?, bindings::world()?);
    wit_component::embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8)?;
    Ok(Compiled { bytes: component::from_module(&module)?, shipped })
}

/// Writes a `go.mod`, and the `hookpolicy` module that it names.
pub fn write_module(name: &str, folder: &Path) -> anyhow::Result<()> {
    let (sdk, dependency) = (folder.join("hookpolicy"), wit_bindgen_go::remote_pkg_version());
    let options = wit_bindgen_go::Opts { pkg_name: Some("hookpolicy".into()), ..Default::default() };
    bindings::write(options.build(), &sdk)?;
    assets::unpack("sdk/go", &sdk)?;
    let start = |name: &str| format!("module {name}\n\ngo 1.{OLDEST_MINOR}\n\nrequire {dependency}\n");
    assets::write(&sdk.join("go.mod"), start("hookpolicy"))?;
    assets::write(
        &folder.join("go.mod"),
        start(name) + "\nrequire hookpolicy v0.0.0\n\nreplace hookpolicy => ./hookpolicy\n",
    )
}

fn refuse_environment(root: &Path, file: &str) -> anyhow::Result<()> {
    let text = String::from_utf8_lossy(&tool::read(&root.join(file))?).into_owned();
    let reads =
        |line: &str| !line.trim_start().starts_with("//") && NO_ENVIRONMENT.iter().any(|call| line.contains(call));
    match text.lines().position(reads) {
        Some(at) => {
            bail!("{file}:{}: the sandbox has no environment; ask for grants.env, and read the fact `env:NAME`", at + 1)
        }
        None => Ok(()),
    }
}
