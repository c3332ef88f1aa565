//! `hookcli policy build`: from a source file or a project to a component.

mod bindings;
mod c;
mod cache;
mod component;
mod credentials;
mod go;
mod js;
mod python;
mod rust;
mod source;
mod tool;
mod toolchain;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, bail, ensure};
use serde_json::Value;
use sha2::{Digest, Sha256};

pub use self::c::write_bindings as write_c_bindings;
pub use self::go::write_module as write_go_module;
pub use self::source::Language;
pub use self::source::Source;
use crate::context::Context;
use crate::terminal::{line, print_json, say};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A .py, .js, .ts, .rs, .go or .c file, or a project's folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Where to write the component [default: beside the file, or policy.wasm in the project]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// What each language's build is given.
struct Build<'a> {
    source: &'a Source,
    /// An empty folder, removed afterwards.
    scratch: &'a Path,
    /// Lasts between builds.
    cache: &'a Path,
    /// A draft will do, where a component would be slow to build.
    may_draft: bool,
    /// The answer to an offer to install a toolchain.
    yes: bool,
}

/// What a language's build gives.
enum Made {
    Component(Compiled),
    Draft(Value),
}

struct Compiled {
    bytes: Vec<u8>,
    /// The author's files that went into it, by their paths from the source's root.
    shipped: Vec<String>,
}

/// What cases can be run on.
pub struct Testable {
    pub component: PathBuf,
    /// The sources as they are now, if the component is of an earlier version. Its interpreter can run them.
    pub draft: Option<Value>,
}

#[derive(serde::Serialize)]
struct Built {
    component: PathBuf,
    language: Language,
    bytes: usize,
    sha256: String,
    shipped: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let source = Source::find(&args.path)?;
    let output = args.output.unwrap_or_else(|| source.default_output.clone());
    ensure!(!output.is_dir(), "{} is a folder; -o takes a file, such as policy.wasm", output.display());
    // A slip of tab completion must not cost anyone their source.
    ensure!(
        !output.exists() || output.extension().is_some_and(|extension| extension == "wasm"),
        "{} exists and is not a .wasm file, so it was left alone; choose another -o",
        output.display()
    );
    let Made::Component(compiled) = make(&source, false, context)? else { bail!("it gave no component") };
    let built = finish(&source, compiled, output, context)?;
    super::test::prove_drafts(&source.default_output, context)?;
    if context.json {
        print_json(&built)?;
    } else {
        let (path, size) = (built.component.display().to_string(), indicatif::DecimalBytes(built.bytes as u64));
        say!("Built {} ({size}), with these of your files:", line(&path))?;
        built.shipped.iter().try_for_each(|file| say!("  {}", line(file)))?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn testable(source: &Source, may_draft: bool, context: &Context) -> anyhow::Result<Testable> {
    let component = source.default_output.clone();
    Ok(match make(source, may_draft && component.is_file(), context)? {
        Made::Draft(draft) => Testable { component, draft: Some(draft) },
        Made::Component(compiled) => {
            Testable { component: finish(source, compiled, component, context)?.component, draft: None }
        }
    })
}

fn make(source: &Source, may_draft: bool, context: &Context) -> anyhow::Result<Made> {
    let cache = context.dirs.cache.join("build");
    hookcore::store::files::create_private_dir(&cache).with_context(|| format!("cannot create {}", cache.display()))?;
    let scratch =
        tempfile::Builder::new().prefix("hookcli-build").tempdir().context("cannot create a scratch folder")?;
    let build = Build { source, scratch: scratch.path(), cache: &cache, may_draft, yes: context.yes };
    match source.language {
        Language::Rust => rust::build(&build).map(Made::Component),
        Language::Python => python::build(&build),
        Language::Js | Language::Ts => js::build(&build),
        Language::Go => go::build(&build).map(Made::Component),
        Language::C => c::build(&build).map(Made::Component),
    }
}

fn finish(source: &Source, compiled: Compiled, output: PathBuf, context: &Context) -> anyhow::Result<Built> {
    let Compiled { bytes, shipped } = compiled;
    credentials::refuse_any(&source.root, &shipped, context)?;
    save(&output, &bytes).with_context(|| format!("cannot write {}", output.display()))?;
    let sha256 = hex::encode(Sha256::digest(&bytes));
    Ok(Built { component: output, language: source.language, bytes: bytes.len(), sha256, shipped })
}

/// Replaces the file in one step, since a running agent may be loading it.
fn save(path: &Path, component: &[u8]) -> std::io::Result<()> {
    if std::fs::read(path).is_ok_and(|present| present == component) {
        return Ok(());
    }
    let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
    std::fs::create_dir_all(source::folder_of(path))?;
    std::fs::write(&partial, component).and_then(|()| std::fs::rename(&partial, path)).inspect_err(|_| {
        std::fs::remove_file(&partial).ok();
    })
}
