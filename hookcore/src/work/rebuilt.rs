//! What tools make, and make again.

use std::path::Path;

/// Nobody gives these names to work of their own.
const FOLDERS: &str = "node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox \
    .eggs .cache .parcel-cache .sass-cache .next .nuxt .turbo .svelte-kit .angular .vite .docusaurus .pnpm-store \
    .nyc_output htmlcov .gradle .dart_tool .stack-work dist-newstyle .zig-cache zig-cache CMakeFiles DerivedData";
const FILES: &str = ".DS_Store Thumbs.db .eslintcache .coverage";
const EXTENSIONS: &str = "pyc pyo o class tsbuildinfo";
/// A file by which a tool marks the folder as its own.
const MARKERS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];
/// Everyday names, each with the manifests beside which it is a tool's output.
const OUTPUTS: &[(&str, &str)] = &[
    ("target", "Cargo.toml pom.xml build.sbt project.clj"),
    ("dist", "package.json pyproject.toml setup.py go.mod"),
    (
        "build",
        "package.json pyproject.toml setup.py build.gradle build.gradle.kts CMakeLists.txt meson.build pubspec.yaml",
    ),
    ("out", "package.json tsconfig.json"),
    ("coverage", "package.json Gemfile"),
    ("vendor", "composer.lock go.sum"),
    ("_build", "mix.exs dune-project rebar.config conf.py"),
    ("deps", "mix.lock"),
    (".build", "Package.swift"),
    ("Pods", "Podfile.lock"),
    ("zig-out", "build.zig"),
];

/// Whether this very file or folder is made again. The folders above it are not looked at.
pub(crate) fn is_rebuilt(path: &Path) -> bool {
    if path.is_dir() { is_tools_own(path) || is_usual_output(path) } else { is_rebuilt_file(path) }
}

pub(super) fn is_rebuilt_file(path: &Path) -> bool {
    listed(FILES, path.file_name()) || listed(EXTENSIONS, path.extension())
}

pub(super) fn has_tools_name(folder: &Path) -> bool {
    listed(FOLDERS, folder.file_name()) || listed("egg-info", folder.extension())
}

/// `python -m venv .` and `cmake .` leave their marker among the sources, which a manifest gives away.
pub(super) fn is_tools_own(folder: &Path) -> bool {
    let holds = |name: &str| folder.join(name).exists();
    let holds_sources = || "CMakeLists.txt pyproject.toml setup.py requirements.txt .git".split(' ').any(holds);
    has_tools_name(folder) || MARKERS.into_iter().any(holds) && !holds_sources()
}

/// Some projects keep sources under such a name, so in a repository it counts only if git ignores it.
pub(super) fn is_usual_output(folder: &Path) -> bool {
    let manifests = OUTPUTS.iter().find(|(name, _)| folder.ends_with(name)).map(|(_, manifests)| manifests.split(' '));
    manifests.is_some_and(|mut manifests| manifests.any(|manifest| folder.with_file_name(manifest).exists()))
}

fn listed(list: &str, name: Option<&std::ffi::OsStr>) -> bool {
    name.is_some_and(|name| list.split(' ').any(|entry| name == entry))
}
