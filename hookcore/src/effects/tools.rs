//! What each of the agent's tools does with its input.

use serde_json::Value;

use super::Access;
use super::analysis::{Analysis, Stream};
use super::files::{Touch, portable};
use super::limits::Refusal;
use super::text::{self, ANY_DEPTH};

fn string<'v>(input: &'v Value, key: &str) -> Option<&'v str> {
    input.get(key)?.as_str()
}

impl Analysis<'_> {
    /// Nothing is guessed about a tool that `is_described`.
    pub fn tool(&mut self, tool: &str, input: &Value, is_described: bool) {
        // A description has said where this agent's tool of that name keeps what ours lacks.
        let is_explained = is_described && !(self.effects.commands.is_empty() && self.effects.files.is_empty());
        if let (Err(key), false) = (self.try_tool(tool, input, is_described), is_explained) {
            self.effects.lacks_a_field = true;
            self.refuse(&Refusal::Input(tool.to_owned(), key.to_owned()));
        }
    }

    /// The error is a field that the tool needs.
    fn try_tool(&mut self, tool: &str, input: &Value, is_described: bool) -> Result<(), &'static str> {
        let need = |key| string(input, key).ok_or(key);
        let list = |key| input.get(key).and_then(Value::as_array).ok_or(key);
        match tool {
            "Monitor" if input.get("command").is_none_or(Value::is_null) => {}
            "Bash" | "Monitor" => self.call_shell(need("command")?),
            "PowerShell" => drop(self.powershell(&self.admit(need("command")?))),
            "Read" => self.tool_file(need("file_path")?, Access::Read, None),
            "Write" => self.tool_file(need("file_path")?, Access::Write, string(input, "content")),
            "Edit" => self.tool_file(need("file_path")?, Access::Write, string(input, "new_string")),
            "NotebookEdit" => self.tool_file(need("notebook_path")?, Access::Write, string(input, "new_source")),
            "Delete" => self.tool_file(need("file_path")?, Access::Delete, None),
            "MultiEdit" => {
                for edit in list("edits")? {
                    let path = string(edit, "file_path").map_or_else(|| need("file_path"), Ok)?;
                    self.tool_file(path, Access::Write, string(edit, "new_string"));
                }
            }
            "ApplyPatch" => self.patch(need("patch")?, None).ok_or("patch")?,
            "ReadMany" => {
                for pattern in list("patterns")? {
                    let pattern = self.tool_path(pattern.as_str().ok_or("patterns")?);
                    for pattern in self.glob_variants(&pattern) {
                        self.touch(&pattern, Touch::new(Access::Read, None).recursive(true));
                    }
                }
            }
            "Grep" => {
                let quiet = matches!(string(input, "output_mode"), Some("files_with_matches" | "count"));
                let globs = string(input, "glob").unwrap_or_default().split_whitespace().collect::<Vec<_>>();
                // Some agents search several places in one call.
                let several = list("paths").into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>();
                let one = string(input, "path").or(string(input, "paths")).or(several.is_empty().then_some("."));
                for path in one.filter(|path| !several.contains(path)).iter().chain(&several) {
                    let path = self.tool_path(path);
                    self.search(&path, &globs, Touch::new(Access::Read, None).quiet(quiet));
                }
            }
            "Glob" => {
                let folder = self.tool_path(string(input, "path").unwrap_or("."));
                self.touch(&folder, Touch::new(Access::Read, None).recursive(true).quiet(true));
            }
            "ExitWorktree" if string(input, "action") == Some("remove") && is_true(input.get("discard_changes")) => {
                // The tool stands for this command, so a rule about the one covers the other.
                let worktree = portable(self.workspace.project());
                self.scope.via.push(tool.into());
                self.record("git", &["worktree", "remove", "--force", &worktree].map(String::from), &Stream::default());
            }
            _ if is_described => {}
            _ => self.guessed_tool(tool, input),
        }
        Ok(())
    }

    pub fn tool_path(&mut self, path: &str) -> String {
        let path = portable(self.admit(path).as_ref().as_ref());
        match path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => self.tilde() + rest,
            None => path,
        }
    }

    fn tool_file(&mut self, path: &str, access: Access, new_text: Option<&str>) {
        self.named_file(path, Touch::new(access, None), new_text);
    }

    pub fn named_file(&mut self, path: &str, touch: Touch, new_text: Option<&str>) {
        let path = self.tool_path(path);
        let recursive = touch.access == Access::Delete && self.is_folder(&path);
        let touched = self.touch(&path, touch.recursive(recursive));
        self.files_mut(touched).iter_mut().for_each(|file| file.new_text = new_text.map(str::to_owned));
    }

    /// A search of `path`: of all below it, or of the files that `globs` select.
    pub fn search(&mut self, path: &str, globs: &[&str], touch: Touch) {
        let mut selecting = globs.iter().filter(|glob| !glob.starts_with('!')).peekable();
        // `path` may be a file, which is searched whatever the globs say.
        if selecting.peek().is_none() || !self.is_folder(path) {
            self.touch(path, touch.recursive(selecting.peek().is_none()));
        }
        for glob in selecting {
            let tree = glob.strip_suffix("/**").filter(|_| glob.starts_with('/'));
            for glob in self.glob_variants(tree.unwrap_or(glob.trim_start_matches("**/"))) {
                let place = if glob.starts_with('/') { glob } else { format!("{path}/{ANY_DEPTH}/{glob}") };
                self.touch(&place, if tree.is_some() { touch.recursive(true) } else { touch });
            }
        }
    }

    /// The `*** Begin Patch` format. None if it names no file.
    pub fn patch(&mut self, patch: &str, command: Option<usize>) -> Option<()> {
        let (write, delete) = (Touch::new(Access::Write, command), Touch::new(Access::Delete, command));
        let mut sections: Vec<(&str, Touch, String)> = Vec::new();
        for line in patch.lines() {
            let header = line.trim().strip_prefix("*** ").and_then(|header| header.split_once(':'));
            match (header, sections.last_mut()) {
                (Some(("Add File" | "Update File", path)), _) => sections.push((path.trim(), write, String::new())),
                (Some(("Delete File", path)), _) => sections.push((path.trim(), delete, String::new())),
                (Some(("Move to", path)), Some(moved)) => {
                    let from = moved.0;
                    moved.1 = delete.quiet(true);
                    sections.push((from, Touch::new(Access::Read, command), String::new()));
                    sections.push((path.trim(), write, String::new()));
                }
                (_, Some((_, _, added))) => {
                    added.extend(line.strip_prefix('+').into_iter().flat_map(|new| [new, "\n"]))
                }
                _ => {}
            }
        }
        for (path, touch, added) in &sections {
            self.named_file(path, *touch, (touch.access == Access::Write).then_some(added));
        }
        sections.first().map(drop)
    }

    /// The files that `@path` in a prompt attaches, which reach the model with no tool call.
    pub fn mentions(&mut self, prompt: &str) {
        let mut seen = std::collections::BTreeSet::new();
        for (at, _) in prompt.match_indices('@') {
            let (before, after) = prompt.split_at(at);
            if before.chars().next_back().is_some_and(|c| !c.is_whitespace()) {
                continue;
            }
            let after = after.get(1..).unwrap_or_default();
            let path = match after.strip_prefix('"').and_then(|quoted| quoted.split_once('"')) {
                Some((quoted, _)) => quoted,
                None => {
                    let word = after.split(char::is_whitespace).next().unwrap_or_default();
                    word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '\'', '"', '`'])
                }
            };
            let path = path.split_once("#L").map_or(path, |(path, _lines)| path);
            if !text::file_name(path).is_empty() && seen.insert(path) {
                self.tool_file(path, Access::Read, None);
            }
        }
    }
}

fn is_true(value: Option<&Value>) -> bool {
    value.is_some_and(|value| value == true || value == "true")
}
