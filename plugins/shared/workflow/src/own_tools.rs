//! Where a project keeps its own copy of a tool.

use hookpolicy::{Event, Manifest};

use crate::paths;

const FOLDERS: [&str; 3] = [".venv/bin", "venv/bin", "node_modules/.bin"];
/// No project is to stand in for these.
const SYSTEMS: [&str; 8] = ["sh", "bash", "env", "git", "make", "cargo", "go", "gofmt"];

/// The ways from a package's folder to the program.
fn ways(program: &str) -> Vec<String> {
    let written = program.trim_start_matches("./");
    if FOLDERS.iter().any(|folder| written.starts_with(&format!("{folder}/"))) {
        return vec![written.into()];
    }
    let is_bare = !program.contains(['/', '\\', '*', '?', '[']) && !SYSTEMS.contains(&program);
    FOLDERS.iter().filter(|_| is_bare).map(|folder| format!("{folder}/{program}")).collect()
}

/// Asks to run a command, by its program's name and as any of the [`candidates`].
pub fn grant(manifest: Manifest, argv: &[String]) -> Manifest {
    let Some((program, args)) = argv.split_first() else { return manifest };
    let copies =
        ways(program).into_iter().flat_map(|way| [format!("{{project}}/**/{way}"), format!("{{repository}}/**/{way}")]);
    copies.fold(manifest.grant_process(argv), |manifest, copy| manifest.grant_process([&copy].into_iter().chain(args)))
}

/// The nearest first. A fresh worktree has only what is committed, so those of the main checkout follow.
pub fn candidates(program: &str, folder: &str, event: &Event) -> Vec<String> {
    let (project, ways) = (event.project_dir(), ways(program));
    let main = event.fact::<String>("repository").ok().flatten().filter(|main| main != project);
    let packages = || paths::upwards(folder, project).filter_map(|package| paths::below(package, project));
    let roots = [project].into_iter().chain(main.as_deref());
    let packages = roots.flat_map(|root| packages().map(move |package| paths::join(&[root, package])));
    packages.flat_map(|package| ways.iter().map(move |way| format!("{package}/{way}"))).collect()
}
