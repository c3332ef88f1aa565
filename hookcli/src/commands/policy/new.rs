//! `hookcli policy new`: a project that builds and passes its tests as it is.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, ensure};
use include_dir::{Dir, include_dir};
use serde_json::json;

use super::assets;
use super::build::{self, Language};
use crate::context::Context;
use crate::terminal::{line, print_json, say};

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");
/// The templates are a working policy of this name.
const PLACEHOLDER: &str = "no-prod";
const MAX_NAME_LENGTH: usize = 64;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The policy's name, and the folder to create: lower-case letters, digits and dashes
    name: PathBuf,
    /// The language to write it in
    #[arg(long)]
    lang: Language,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let folder = std::path::absolute(&args.name)?;
    let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    check_name(&name)?;
    let is_free = !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_free, "{} already exists and was left alone; choose another name", args.name.display());

    write_templates("shared", &name, &folder)?;
    let (template, steps) = recipe(args.lang);
    write_templates(template, &name, &folder)?;
    vendor_sdk(args.lang, &name, &folder)?;
    assets::write(&folder.join("README.md"), readme(&name, steps))?;

    if context.json {
        print_json(&json!({"name": name, "language": args.lang, "folder": folder, "next": steps}))?;
    } else {
        let shown = args.name.to_string_lossy();
        say!("Created {}. Next:\n", line(&shown))?;
        say!("  cd {}\n  {}", line(&shlex::try_quote(&shown)?), steps.join("\n  "))?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn check_name(name: &str) -> anyhow::Result<()> {
    let is_allowed = |character: char| character.is_ascii_lowercase() || character.is_ascii_digit() || character == '-';
    ensure!(
        name.starts_with(|first: char| first.is_ascii_lowercase())
            && name.chars().all(is_allowed)
            && name.len() <= MAX_NAME_LENGTH,
        "`{name}` can't name a policy: start with a letter, and use up to {MAX_NAME_LENGTH} lower-case letters, \
         digits and dashes, as in {PLACEHOLDER}"
    );
    Ok(())
}

/// The language's folder of templates, and the commands that take it to a tested component.
fn recipe(language: Language) -> (&'static str, &'static [&'static str]) {
    const BUILD: &str = "hookcli policy build";
    const TEST: &str = "hookcli policy test";
    const VENV: &str = if cfg!(windows) {
        r"py -m venv .venv && .venv\Scripts\pip install -r requirements.txt"
    } else {
        "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt"
    };
    const UNITTEST: &str =
        if cfg!(windows) { r".venv\Scripts\python -m unittest" } else { ".venv/bin/python -m unittest" };
    match language {
        Language::Rust => ("rust", &["cargo test", BUILD, TEST]),
        Language::Python => ("python", &[VENV, UNITTEST, BUILD, TEST]),
        Language::Js => ("js", &["npm install", "npm test", BUILD, TEST]),
        Language::Ts => ("ts", &["npm install", "npm test", BUILD, TEST]),
        Language::Go => ("go", &[BUILD, TEST]),
        Language::C => ("c", &[BUILD, TEST]),
    }
}

fn write_templates(template: &str, name: &str, folder: &Path) -> anyhow::Result<()> {
    let templates = TEMPLATES.get_dir(template).with_context(|| format!("this hookcli has no {template} template"))?;
    assets::files_in(templates).into_iter().try_for_each(|(file, content)| {
        assets::write(&folder.join(file), String::from_utf8_lossy(content).replace(PLACEHOLDER, name))
    })
}

fn vendor_sdk(language: Language, name: &str, folder: &Path) -> anyhow::Result<()> {
    let sdk = folder.join("hookpolicy");
    match language {
        Language::Rust => assets::unpack("sdk/rust", &sdk),
        Language::Python => assets::unpack("sdk/python/hookpolicy", &sdk),
        Language::Js | Language::Ts => {
            assets::unpack("sdk/js/src", &sdk.join("src"))?;
            assets::unpack("sdk/js/types", &sdk.join("types"))?;
            assets::write(&sdk.join("package.json"), assets::file("sdk/js/package.json")?)
        }
        Language::Go => build::write_go_module(name, folder),
        Language::C => {
            let example = String::from_utf8_lossy(assets::file("examples/no_prod.c")?);
            assets::write(&folder.join("policy.c"), example.replace(PLACEHOLDER, name))?;
            assets::unpack("wit", &folder.join("wit"))?;
            build::write_c_bindings(&folder.join("bindings"))
        }
    }
}

fn readme(name: &str, steps: &[&str]) -> String {
    format!(
        "# {name}\n\nA sandboxed hook policy for coding agents.\n\n```sh\n{}\nhookcli policy add policy.wasm\n```\n\n\
         `cases.toml` holds the cases that `hookcli policy test` runs in the real sandbox.\n",
        steps.join("\n")
    )
}
