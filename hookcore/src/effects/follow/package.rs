//! The scripts of a `package.json`, as npm, pnpm, yarn and bun run them.

use serde_json::Value;

use super::super::analysis::{Analysis, Stream};
use super::super::limits::MAX_FOLLOWED_WORK;
use super::super::programs;
use super::super::text::{self, listed};
use super::{Invocation, Step};

const RUN: &str = "run run-script rum urn";
const INSTALL: &str = "install i ci clean-install";
const ON_INSTALL: [&str; 2] = ["install", "prepare"];
/// Commands of pnpm, yarn or bun that a script of the same name doesn't replace.
const OWN_COMMANDS: &str = "add audit bin cache config create dedupe dlx exec help import info init link list ls outdated \
    pack patch prune publish rebuild remove store uninstall unlink up update upgrade version why workspace workspaces x";

pub(super) struct Package {
    pub folder: String,
    pub manifest: Value,
}

impl Package {
    fn script(&self, name: &str) -> Option<&str> {
        self.manifest.get("scripts")?.get(name)?.as_str()
    }
}

impl Analysis<'_> {
    pub(super) fn package_manager(&mut self, call: &Invocation) {
        let mut words = call.words.iter().map(String::as_str).peekable();
        let mut selected: Vec<_> = call.values("--workspace --filter -F").collect();
        if call.program == "npm" {
            selected.extend(call.values("-w"));
        }
        if call.has("--workspaces -ws -r --recursive") {
            selected.extend(selected.is_empty().then_some("*"));
        }
        if words.next_if_eq(&"workspace").is_some() {
            selected.extend(words.next());
        } else if words.next_if(|word| listed("workspaces recursive", word)).is_some() {
            words.next_if_eq(&"foreach");
            selected.push("*");
        }
        let hooks = !call.has("--ignore-scripts");
        let (scripts, passed) = match (call.program.as_str(), words.next()) {
            _ if call.has("--help -h --version -v --dry-run -g --global") && call.program == "npm" => return,
            ("yarn" | "yarnpkg", None) if hooks && !call.has("--help -h --version -v") => (ON_INSTALL.to_vec(), None),
            (_, Some(word)) if listed(INSTALL, word) && hooks && words.peek().is_none() => (ON_INSTALL.to_vec(), None),
            (_, Some(word)) if listed(RUN, word) => (words.peek().copied().into_iter().collect(), words.next()),
            ("bun", Some("test" | "build")) | (_, None) => return,
            ("npm" | "pnpm", Some(word @ ("t" | "tst"))) => (vec!["test"], Some(word)),
            ("npm", Some(word)) if !listed("test start stop restart", word) => return,
            (_, Some(word)) if listed(OWN_COMMANDS, word) || listed(INSTALL, word) => return,
            (_, Some(word)) => (vec![word], Some(word)),
        };
        // npm keeps options for itself; the others pass on all that follows the script's name.
        let arguments: Vec<String> = match passed {
            Some(_) if call.program == "npm" => words.map(String::from).collect(),
            Some(name) => call.after(name).skip_while(|word| *word == "--").map(String::from).collect(),
            None => Vec::new(),
        };
        let from_root = call.program == "pnpm" && call.has("-w --workspace-root");
        if let Some(name) = passed.filter(|_| call.program != "npm") {
            self.bare_binary(call, name, &arguments, (&selected, from_root));
        }
        let step = Step {
            identity: self.identity(call),
            name: scripts.first().copied().unwrap_or_default(),
            command: call.command,
            by_command: true,
        };
        self.follow(step, |this| {
            for package in this.packages(&selected, from_root) {
                for script in &scripts {
                    this.package_script(&call.program, &package, script, &arguments, hooks);
                }
            }
        });
    }

    /// pnpm, yarn and bun take a name that is no script for a program: `pnpm prisma migrate reset`.
    fn bare_binary(
        &mut self,
        call: &Invocation,
        name: &str,
        arguments: &[String],
        (selected, from_root): (&[&str], bool),
    ) {
        let is_file = name.contains(['/', '.']);
        let is_script = |this: &mut Self| this.packages(selected, from_root).iter().any(|it| it.script(name).is_some());
        if is_file || !text::is_exact(name) || listed("test start t tst", name) {
            return;
        }
        let mut found = false;
        self.within(MAX_FOLLOWED_WORK / 8, |this| found = is_script(this));
        // An unknown name is more likely a script that we couldn't find, and has no effects to tell of.
        if !found && (programs::is_known(name) || !arguments.is_empty()) {
            let argv: Vec<_> = [name.to_owned()].into_iter().chain(arguments.iter().cloned()).collect();
            let step = format!("{} {name}", call.program);
            self.reached_by(&step, call.command, |this| this.run_via(&call.program, &argv, &Stream::default()));
        }
    }

    /// `run-s clean 'build:*'` and its kind.
    pub(super) fn listed_scripts(&mut self, call: &Invocation) {
        let wanted: Vec<_> = call.arguments.iter().filter_map(|word| word.split_whitespace().next()).collect();
        let wanted: Vec<_> = wanted.into_iter().filter(|word| !word.starts_with('-')).collect();
        self.follow(
            Step { identity: self.identity(call), name: &call.program, command: call.command, by_command: true },
            |this| {
                for package in this.packages(&[], false) {
                    let scripts = package.manifest.get("scripts").and_then(Value::as_object).into_iter().flatten();
                    for (script, _) in scripts.filter(|(script, _)| wanted.iter().any(|wanted| names(wanted, script))) {
                        this.named_script(&call.program, &package, script);
                    }
                }
            },
        );
    }

    /// `turbo run build` and `lerna run build`, which run a script in each workspace that has it.
    pub(super) fn scripts_everywhere(&mut self, call: &Invocation) {
        let scripts = match call.words.split_first() {
            Some((first, scripts)) if first == "run" => scripts,
            _ if call.program == "turbo" => &call.words,
            _ => return,
        };
        let mut selected: Vec<_> = call.values("--filter -F --scope").collect();
        selected.extend(selected.is_empty().then_some("*"));
        self.follow(
            Step { identity: self.identity(call), name: &call.program, command: call.command, by_command: true },
            |this| {
                for package in this.packages(&selected, false) {
                    scripts.iter().for_each(|script| this.named_script(&call.program, &package, script));
                }
            },
        );
    }

    fn named_script(&mut self, manager: &str, package: &Package, name: &str) {
        self.part(name, |this| this.package_script(manager, package, name, &[], true));
    }

    fn package_script(&mut self, manager: &str, package: &Package, name: &str, arguments: &[String], hooks: bool) {
        let hooks = hooks && (package.script(name).is_some() || ON_INSTALL.contains(&name));
        let hook = |this: &mut Self, when: &str| {
            let name = format!("{when}{name}");
            if hooks && package.script(&name).is_some() {
                this.part(&name, |this| this.script_line(manager, package, &name, &[]));
            }
        };
        hook(self, "pre");
        self.script_line(manager, package, name, arguments);
        hook(self, "post");
    }

    fn script_line(&mut self, manager: &str, package: &Package, name: &str, arguments: &[String]) {
        let Some(line) = package.script(name) else { return };
        let line = self.admit(line);
        let code = if arguments.is_empty() { line.into_owned() } else { format!("{line} \"$@\"") };
        let positional: Vec<_> = ["sh".to_owned()].into_iter().chain(arguments.iter().cloned()).collect();
        self.isolated(|this| {
            this.change_dir(&package.folder);
            this.followed_shell(manager, &code, &positional, &Stream::default());
        });
    }
}

/// In a list of scripts, `*` stops at a colon and `**` doesn't.
fn names(wanted: &str, script: &str) -> bool {
    let wanted = wanted.chars().map(|c| text::wildcard(c).unwrap_or(c)).collect::<String>().replace(':', "/");
    let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    glob::Pattern::new(&wanted).is_ok_and(|pattern| pattern.matches_with(&script.replace(':', "/"), options))
}
