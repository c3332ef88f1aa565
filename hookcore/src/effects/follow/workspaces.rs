//! Finds the packages that a package manager's command applies to.

use std::path::Path;

use serde_json::Value;

use super::super::analysis::Analysis;
use super::super::files::portable;
use super::super::limits::LOOKUP;
use super::super::text;
use super::package::Package;

impl Analysis<'_> {
    /// The workspaces that `selected` names. With none selected, the package that holds the working folder.
    pub(super) fn packages(&mut self, selected: &[&str], from_root: bool) -> Vec<Package> {
        if selected.is_empty() && !from_root {
            let nearest = self.nearest(&["package.json"]);
            return nearest.and_then(|(folder, _)| self.package(folder)).into_iter().collect();
        }
        let cwd = self.scope.cwd.to_string();
        let found = Path::new(&cwd).ancestors().map(portable).find_map(|root| Some((self.members(&root)?, root)));
        let Some((members, root)) = found else { return self.packages(&[], false) };
        if selected.is_empty() {
            return self.package(root).into_iter().collect();
        }
        let folders: Vec<_> = members.iter().flat_map(|member| self.folders(&root, member)).collect();
        let mut packages: Vec<_> = folders.into_iter().filter_map(|folder| self.package(folder)).collect();
        packages.retain(|package| selected.iter().any(|selector| self.selects(selector, package)));
        packages
    }

    fn package(&mut self, folder: String) -> Option<Package> {
        let path = self.located(&format!("{folder}/package.json"))?;
        let text = self.text_of(&path).filter(|text| self.spend(text.len() * 4))?;
        // Bun allows comments and trailing commas.
        let manifest = jsonc_parser::parse_to_serde_value(&text, &Default::default()).ok()?;
        Some(Package { folder, manifest })
    }

    /// The globs of a monorepo's members, if `root` is the root of one.
    fn members(&mut self, root: &str) -> Option<Vec<String>> {
        if let Some(path) = self.located(&format!("{root}/pnpm-workspace.yaml")) {
            let text = self.text_of(&path)?;
            let list = text.lines().skip_while(|line| !line.starts_with("packages:"));
            let lines = list.enumerate().take_while(|(at, line)| *at == 0 || !line.starts_with(char::is_alphabetic));
            let items =
                lines.flat_map(|(_, line)| line.split('#').next().unwrap_or_default().split([' ', '[', ',', ']']));
            let items = items.map(|item| item.trim_matches(['"', '\''])).filter(|item| !matches!(*item, "" | "-"));
            return Some(items.skip(1).map(String::from).collect());
        }
        let manifest = self.package(root.to_owned())?.manifest;
        let listed = manifest.get("workspaces")?;
        let globs = listed.get("packages").unwrap_or(listed).as_array()?.iter().filter_map(Value::as_str);
        Some(globs.map(String::from).collect())
    }

    /// The folders that a member's glob matches. `**` is taken for one or two levels.
    fn folders(&mut self, root: &str, glob: &str) -> Vec<String> {
        let mut found = vec![root.to_owned()];
        for part in glob.split('/').filter(|part| !matches!(*part, "" | ".")) {
            let Ok(pattern) = glob::Pattern::new(if part == "**" { "*" } else { part }) else { return Vec::new() };
            found = self.subfolders(&found, &pattern);
            if part == "**" {
                found.extend(self.subfolders(&found, &pattern));
            }
        }
        found
    }

    fn subfolders(&mut self, folders: &[String], pattern: &glob::Pattern) -> Vec<String> {
        let entries = folders.iter().flat_map(std::fs::read_dir).flatten().flatten();
        let mut found: Vec<_> = entries
            .take_while(|_| self.spend(LOOKUP / 4))
            .filter(|entry| {
                entry.file_name() != "node_modules" && pattern.matches(&entry.file_name().to_string_lossy())
            })
            .map(|entry| portable(&entry.path()))
            .collect();
        found.sort();
        found
    }

    /// A selector is a name, with or without its scope, a glob of names, or a folder. One that we can't read
    /// (`...[main]`, `!docs`) may select any package.
    fn selects(&mut self, selector: &str, package: &Package) -> bool {
        let selector: String = selector.chars().map(|c| text::wildcard(c).unwrap_or(c)).collect();
        if text::has_hole(&selector) || selector.contains("...") || selector.contains(['[', '!', '{']) {
            return true;
        }
        let name = package.manifest.get("name").and_then(Value::as_str).unwrap_or_default();
        let matches = |pattern: &str, text| glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(text));
        let folder = self.logical(&selector);
        matches(&selector, name)
            || matches(&selector, text::file_name(name))
            || matches(&folder, &package.folder)
            || Path::new(&package.folder).starts_with(&folder)
    }
}
