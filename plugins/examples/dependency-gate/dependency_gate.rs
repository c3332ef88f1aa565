//! Lets the agent install only packages that are on an allow list, or that a lockfile already holds.
//!
//! A model can make a package's name up, and anybody can register that name.

use hookpolicy::{Command, Decision, ErrorKind, Event, Kind, Manifest, Policy, Result, Word, abstain, ask, deny, files, wildcard};
use serde::Deserialize;

struct Ecosystem {
    programs: &'static [&'static str],
    /// The words before the packages.
    verbs: &'static [&'static [&'static str]],
    /// Options whose value is no package.
    valued: &'static [&'static str],
    lockfiles: &'static [&'static str],
    /// How a lockfile names the package `{}`.
    entries: &'static [&'static str],
}

const ECOSYSTEMS: &[Ecosystem] = &[
    Ecosystem {
        programs: &["npm", "pnpm", "yarn", "bun"],
        verbs: &[&["install"], &["i"], &["add"], &["a"], &["in"], &["global", "add"]],
        valued: &["--filter", "--cwd"],
        lockfiles: &["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"],
        entries: &["node_modules/{}\"", "\n{}@", "\n\"{}@", "\n  {}@", "\n  '{}@", "[\"{}@"],
    },
    Ecosystem {
        programs: &["pip", "uv", "poetry", "pdm", "pipenv", "pipx"],
        verbs: &[&["install"], &["add"], &["pip", "install"], &["tool", "install"]],
        valued: &["-r", "--requirement", "--requirements", "-c", "--constraint", "-t", "--target", "-G", "--optional"],
        lockfiles: &["uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "requirements.txt"],
        entries: &["name = \"{}\"", "\n        \"{}\": {", "\n{}=="],
    },
    Ecosystem {
        programs: &["cargo"],
        verbs: &[&["add"], &["install"]],
        valued: &["-F", "--features", "-p", "--package", "--version", "--rename", "--path"],
        lockfiles: &["Cargo.lock"],
        entries: &["name = \"{}\""],
    },
    Ecosystem { programs: &["go"], verbs: &[&["get"], &["install"]], valued: &[], lockfiles: &["go.sum"], entries: &["\n{} v"] },
];
/// With one of these, a known name may bring anything.
const OTHER_SOURCES: &[&str] = &["--registry", "--index", "--index-url", "--extra-index-url", "--default-index", "--find-links", "--git"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct DependencyGate {
    /// Names, in which `*` is any text.
    allow: Vec<String>,
}

hookpolicy::export!(DependencyGate);

impl Policy for DependencyGate {
    fn manifest(&self) -> Result<Manifest> {
        let programs = ECOSYSTEMS.iter().flat_map(|ecosystem| ecosystem.programs);
        let manifest = Manifest::new("dependency-gate").description("Only listed or locked packages get installed.");
        Ok(manifest.on(Kind::PreToolUse).programs(programs).grant_read("{project}"))
    }

    fn evaluate(&self, event: &Event) -> Result<Decision> {
        let mut decision = event.incomplete().map_or_else(abstain, |why| ask(format!("This may install something: {why}.")));
        for command in event.commands() {
            let Some(ecosystem) = ECOSYSTEMS.iter().find(|it| it.programs.contains(&command.usual_name())) else { continue };
            for package in ecosystem.packages(command) {
                decision = decision.merge(self.judge(&package, ecosystem, command, event)?);
            }
        }
        Ok(decision)
    }
}

impl DependencyGate {
    fn judge(&self, package: &Word, ecosystem: &Ecosystem, command: &Command, event: &Event) -> Result<Decision> {
        let Some(written) = package.literal() else {
            return Ok(ask(format!("Which package `{package}` is can't be known before it runs.")).rule("unknown"));
        };
        let end = written.char_indices().skip(1).find(|(_, c)| "@=<>~![; ".contains(*c)).map_or(written.len(), |(at, _)| at);
        let (name, version) = written.split_at(end);
        let is_elsewhere = command.parsed().options.iter().any(|option| OTHER_SOURCES.contains(&option.name.as_str()))
            || command.usual_name() == "pip" && command.parsed().has(&["-i", "-f"]);
        // `react@npm:other` and `react@user/repo` install something else under that name.
        if version.contains([':', '/']) || is_elsewhere {
            return Ok(deny(format!("`{written}` would not come from the usual registry. Ask the user to add it.")).rule("source"));
        }
        if self.allow.iter().any(|allowed| wildcard(allowed, name)) || ecosystem.is_locked(name, command, event)? {
            return Ok(abstain());
        }
        Ok(deny(format!("`{name}` is neither in a lockfile nor on the allow list. Ask the user to add it.")).rule("unlisted"))
    }
}

impl Ecosystem {
    fn packages(&self, command: &Command) -> Vec<Word> {
        let mut words = command.parsed().words();
        words.retain(|it| !it.maybe_value_of.as_deref().is_some_and(|option| self.valued.contains(&option)));
        let starts = |verb: &&&[&str]| verb.len() <= words.len() && verb.iter().zip(&words).all(|(part, it)| it.word == *part);
        let Some(verb) = self.verbs.iter().find(starts) else { return Vec::new() };
        words.into_iter().skip(verb.len()).map(|operand| operand.word).filter(|word| !word.starts_with(['.', '/'])).collect()
    }

    /// In the command's folder, or one above it in the project.
    fn is_locked(&self, name: &str, command: &Command, event: &Event) -> Result<bool> {
        let usual = |text: &str| if self.programs.contains(&"pip") { text.to_lowercase().replace('_', "-") } else { text.into() };
        let folders = std::path::Path::new(command.cwd().as_str()).ancestors();
        for folder in folders.take_while(|folder| folder.starts_with(event.project_dir())) {
            for lockfile in self.lockfiles {
                let text = match files::read_text(&format!("{}/{lockfile}", folder.display())) {
                    Err(error) if error.kind == ErrorKind::NotFound => continue,
                    text => usual(&format!("\n{}", text?.trim_start_matches('\u{feff}'))),
                };
                if self.entries.iter().any(|entry| text.contains(&entry.replacen("{}", &usual(name), 1))) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
