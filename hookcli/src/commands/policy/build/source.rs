//! Works out what a path holds: which language, and where the policy starts.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};

/// What marks a folder as a project, most telling first.
const ENTRIES: [&str; 9] = [
    "Cargo.toml",
    "policy.py",
    "policy.ts",
    "policy.js",
    "policy.go",
    "policy.c",
    "src/policy.py",
    "src/policy.ts",
    "src/policy.js",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Rust,
    #[value(alias = "py")]
    Python,
    #[value(alias = "javascript")]
    Js,
    #[value(alias = "typescript")]
    Ts,
    Go,
    C,
}

#[derive(Debug)]
pub struct Source {
    pub language: Language,
    /// The project, or the folder that holds a single file. Absolute, as is `entry`.
    pub root: PathBuf,
    /// The policy's main file, or a Rust project's `Cargo.toml`.
    pub entry: PathBuf,
    pub is_project: bool,
    pub default_output: PathBuf,
}

impl Source {
    pub fn find(path: &Path) -> anyhow::Result<Self> {
        let found = std::fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
        if found.is_dir() {
            return Self::project(path);
        }
        if ["Cargo.toml", "package.json", "pyproject.toml", "go.mod"].iter().any(|manifest| path.ends_with(manifest)) {
            return Self::project(folder_of(path));
        }
        let root = std::path::absolute(folder_of(path))?;
        Ok(Self {
            language: language_of(path)?,
            entry: root.join(path.file_name().unwrap_or_default()),
            root,
            is_project: false,
            default_output: path.with_extension("wasm"),
        })
    }

    fn project(folder: &Path) -> anyhow::Result<Self> {
        let root = std::path::absolute(folder)?;
        let Some(entry) = ENTRIES.iter().map(|name| root.join(name)).find(|entry| entry.is_file()) else {
            bail!(
                "{} holds no Cargo.toml, policy.py, policy.ts, policy.js, policy.go or policy.c; \
                 name the source file, or start a project with `hookcli policy new`",
                root.display()
            );
        };
        let language = if entry.ends_with("Cargo.toml") { Language::Rust } else { language_of(&entry)? };
        let output = folder.join("policy.wasm");
        let default_output = output.strip_prefix(".").unwrap_or(&output).to_owned();
        Ok(Self { language, root, entry, is_project: true, default_output })
    }

    /// The entry as the author knows it.
    pub fn relative_entry(&self) -> &Path {
        self.entry.strip_prefix(&self.root).unwrap_or(&self.entry)
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn language_of(path: &Path) -> anyhow::Result<Language> {
    Ok(match path.extension().and_then(|extension| extension.to_str()) {
        Some("rs") => Language::Rust,
        Some("py") => Language::Python,
        Some("js" | "mjs" | "cjs") => Language::Js,
        Some("ts" | "mts" | "cts") => Language::Ts,
        Some("go") => Language::Go,
        Some("c") => Language::C,
        Some("wasm") => bail!("{} is already built; try `hookcli policy test` or `add`", path.display()),
        _ => bail!("cannot tell the language of {}; expected a .py, .js, .ts, .rs, .go or .c file", path.display()),
    })
}
