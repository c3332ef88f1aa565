//! Where Claude Code keeps settings and plugins.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Plugin, Settings, SettingsFile, Source};
use crate::engine::text;

impl Settings {
    /// The folder of the administrator's settings on this system.
    pub const MANAGED_DIR: &str = if cfg!(windows) {
        r"C:\Program Files\ClaudeCode"
    } else if cfg!(target_os = "macos") {
        "/Library/Application Support/ClaudeCode"
    } else {
        "/etc/claude-code"
    };

    /// Reads the managed, user, project and local files, and the hooks of the installed plugins that they enable.
    ///
    /// `user_dir` is usually `~/.claude`. Leave `project` out until the user trusts that folder.
    pub fn discover(managed_dir: &Path, user_dir: &Path, project: Option<&Path>) -> Self {
        let drop_ins = std::fs::read_dir(managed_dir.join("managed-settings.d")).into_iter().flatten().flatten();
        let mut managed: Vec<_> = drop_ins.map(|entry| entry.path()).filter(|path| is_drop_in(path)).collect();
        managed.sort();
        managed.insert(0, managed_dir.join("managed-settings.json"));

        let mut places = vec![(Source::User, user_dir.join("settings.json"))];
        if let Some(folder) = project.map(|project| project.join(".claude")) {
            if folder != user_dir {
                places.push((Source::Project, folder.join("settings.json")));
            }
            places.push((Source::Local, folder.join("settings.local.json")));
        }
        places.extend(managed.into_iter().map(|path| (Source::Managed, path)));
        let files = places.into_iter().filter_map(|(source, path)| SettingsFile::read(source, path)).collect();
        let mut settings = Self { files };
        for plugin in settings.installed_plugins(user_dir, project) {
            settings.add_plugin(&plugin);
        }
        settings
    }

    /// Adds a plugin's `hooks/hooks.json`, and the hooks that its manifest holds or names.
    pub fn add_plugin(&mut self, plugin: &Plugin) {
        let source = || Source::Plugin(plugin.clone());
        let manifest = plugin.root.join(MANIFEST);
        let mut paths = vec![plugin.root.join("hooks/hooks.json")];
        let declared = match read_json(&manifest).get_mut("hooks").map(Value::take) {
            Some(Value::Array(list)) => list,
            one => one.into_iter().collect(),
        };
        for hooks in declared {
            match hooks.as_str().map(|path| plugin.root.join(path)) {
                Some(path) if paths.contains(&path) => {}
                Some(path) => paths.push(path),
                None => self.add(SettingsFile::from_json(source(), manifest.clone(), json!({"hooks": hooks}))),
            }
        }
        paths.into_iter().filter_map(|path| SettingsFile::read(source(), path)).for_each(|file| self.add(file));
    }

    fn installed_plugins(&self, user_dir: &Path, project: Option<&Path>) -> Vec<Plugin> {
        let enabled: BTreeMap<_, _> = self.members("enabledPlugins").collect();
        let installed = read_json(&user_dir.join("plugins/installed_plugins.json"));
        let path = |install: &Value, key| install.get(key)?.as_str().map(PathBuf::from);
        let find = |id: &str| {
            let mut installs = installed.get("plugins")?.get(id)?.as_array()?.iter();
            let install =
                installs.rfind(|install| path(install, "projectPath").is_none_or(|own| Some(&*own) == project));
            Some(Plugin::new(id, path(install?, "installPath")?, user_dir))
        };
        enabled.into_iter().filter(|(_, on)| on.as_bool() == Some(true)).filter_map(|(id, _)| find(id)).collect()
    }
}

const MANIFEST: &str = ".claude-plugin/plugin.json";

impl Plugin {
    /// A plugin that is loaded straight from its folder, as by `--plugin-dir`.
    pub fn in_folder(root: &Path, user_dir: &Path) -> Self {
        let manifest = read_json(&root.join(MANIFEST));
        let name = manifest.get("name").and_then(Value::as_str).or_else(|| root.file_name()?.to_str());
        Self::new(&format!("{}@inline", name.unwrap_or_default()), root.to_owned(), user_dir)
    }

    fn new(id: &str, root: PathBuf, user_dir: &Path) -> Self {
        let folder = id.replace(|character: char| !character.is_ascii_alphanumeric() && character != '_', "-");
        Self { id: id.to_owned(), root, data: user_dir.join("plugins/data").join(folder) }
    }
}

fn is_drop_in(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".json") && !name.starts_with('.')
}

/// Null for a file that is missing or broken, which to the client also means no plugin.
fn read_json(path: &Path) -> Value {
    text::read(path).ok().and_then(|text| crate::protocol::json::from_str(&text).ok()).unwrap_or_default()
}
