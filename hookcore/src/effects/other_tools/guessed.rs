//! A tool that nobody has described, told by its name and the names of its fields.

use serde_json::{Map, Value};

use super::super::Access::{self, Delete, Read, Write};
use super::super::analysis::{Analysis, Stream};
use super::super::files::Touch;
use super::super::limits::STEP;
use super::super::scope::Remote;
use super::super::text::listed;
use super::super::{SqlEffect, sql};
use super::texts;

/// Claude Code's own tools whose fields only look like these.
const UNRELATED: &str = "Agent Task Skill SlashCommand WebFetch WebSearch ToolSearch TodoWrite AskUserQuestion LSP \
    EnterWorktree ExitWorktree EnterPlanMode ExitPlanMode";

// Words in a tool's name.
const RUNNING: &str =
    "run exec execute shell bash sh terminal command commands cmd process spawn start ssh script eval";
const ONLY_TALKING: &str = "search explain describe docs doc documentation lookup validate lint format check parse \
    suggest generate translate note notes memory remember comment issue message ask chat history snippet preview";
const DATABASES: &str = "sql db database postgres postgresql pg psql mysql mariadb sqlite mssql oracle supabase neon \
    planetscale turso d1 duckdb motherduck bigquery snowflake redshift clickhouse athena databricks cockroachdb dbhub \
    migration migrate query";
const ELSEWHERE: &str = "ssh docker kubernetes k8s kubectl pod pods container remote sandbox";
const LISTING: &str = "list ls stat info exists tree find";
pub(super) const DELETING: &str = "delete remove rm unlink trash";
pub(super) const WRITING: &str = "write edit create replace append insert update patch save put set";

// Names of fields, in lower case and without separators.
const COMMAND: &str = "command cmd commandline shellcommand commands argv";
const CODE: &str = "script code";
const SQL: &str = "sql sqlquery sqlstatement sqlstatements sqltext sqlscript migrationsql rawsql ddl";
const MAYBE_SQL: &str = "query queries statement statements stmt script command";
pub(super) const FOLDER: &str = "cwd workdir workingdir workingdirectory directory dir";
const HOST: &str = "host hostname hostalias container containerid containername pod podname";
const PATHS: &str = "path paths file files filepath filepaths filename relativepath absolutepath pathinproject localpath \
    targetfile source src uri";
const DESTINATION: &str = "destination dest destinationpath newpath outputpath";
const CONTENT: &str = "content contents text filetext newtext newstring newstr";
/// Beside one of these, a path is in a repository or a bucket, and says nothing of what is below it here.
const STORES: &str = "repo repository owner bucket url projectid";
/// The fields that group others.
const GROUPS: &str = "params parameters arguments args input request options files edits queries statements operations";

/// Splits `mcp__Supabase__executeSql` into `mcp supabase execute sql`.
pub(super) fn words(name: &str) -> String {
    let mut words = String::new();
    let mut previous = ' ';
    for c in name.chars() {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            words.push(' ');
        }
        words.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        previous = c;
    }
    words
}

struct Tool<'a> {
    name: &'a str,
    /// The words of its own name, and of that with its server's.
    own: String,
    whole: String,
}

impl Tool<'_> {
    fn does(&self, verbs: &str) -> bool {
        self.own.split(' ').any(|word| listed(verbs, word))
    }

    fn concerns(&self, nouns: &str) -> bool {
        self.whole.split(' ').any(|word| listed(nouns, word))
    }

    fn only_talks(&self) -> bool {
        self.does(ONLY_TALKING) && !self.does("run exec execute apply")
    }

    /// Some tools name their action in a field: `{"command": "create", "path": …}`.
    fn accesses(&self, action: &str) -> &'static [Access] {
        let does = |verbs| self.does(verbs) || action.split(' ').any(|word| listed(verbs, word));
        match () {
            () if does(LISTING) && !does(DELETING) && !does(WRITING) => &[],
            () if does("move rename") => &[Read, Delete],
            () if does(DELETING) && !does("line lines text symbol cell") => &[Delete],
            () if does(WRITING) || does(DELETING) => &[Write],
            () => &[Read],
        }
    }
}

/// One object of a tool's input, with its keys as the lists above spell them.
struct Object<'v>(Vec<(String, &'v Value)>);

impl<'v> Object<'v> {
    fn of(object: &'v Map<String, Value>) -> Self {
        Self(object.iter().map(|(key, value)| (words(key).replace(' ', ""), value)).collect())
    }

    fn values(&self, keys: &'static str) -> impl Iterator<Item = &'v Value> {
        self.0.iter().filter(move |(key, _)| listed(keys, key)).map(|(_, value)| *value)
    }

    fn texts(&self, keys: &'static str) -> impl Iterator<Item = &'v str> {
        self.values(keys).flat_map(texts)
    }
}

impl Analysis<'_> {
    pub(in crate::effects) fn guessed_tool(&mut self, name: &str, input: &Value) {
        if !listed(UNRELATED, name) {
            let tool = Tool { name, own: words(name.rsplit("__").next().unwrap_or(name)), whole: words(name) };
            self.guessed_fields(&tool, input, false);
        }
    }

    fn guessed_fields(&mut self, tool: &Tool, input: &Value, is_stored: bool) {
        for object in
            input.as_array().map_or(std::slice::from_ref(input), Vec::as_slice).iter().filter_map(Value::as_object)
        {
            if !self.spend(object.keys().map(|key| STEP + key.len()).sum::<usize>() + STEP) {
                return;
            }
            let object = Object::of(object);
            let is_stored = is_stored || object.values(STORES).next().is_some();
            self.isolated(|this| {
                object.texts(FOLDER).take(1).for_each(|folder| this.field_folder(folder));
                this.guessed_files(tool, &object, is_stored);
                if !tool.only_talks() {
                    this.guessed_sql(tool, &object);
                    // What only looks like a command need not parse as one.
                    this.leniently(|this| this.isolated(|this| this.guessed_commands(tool, &object)));
                }
                object.values(GROUPS).for_each(|group| this.nested(|this| this.guessed_fields(tool, group, is_stored)));
            });
        }
    }

    fn guessed_sql(&mut self, tool: &Tool, object: &Object) {
        object.texts(SQL).for_each(|sql| self.field_sql(sql));
        for text in object.texts(MAYBE_SQL).filter(|_| tool.concerns(DATABASES)) {
            let before = self.effects.sql.len();
            self.field_sql(text);
            // It may be prose or another language, of which only what is clearly SQL counts.
            if !sql::starts_as_a_statement(text) {
                let read = self.effects.sql.split_off(before).into_iter();
                self.effects.sql.extend(read.filter(|statement| statement.effect > SqlEffect::Unreadable));
            }
        }
    }

    fn guessed_commands(&mut self, tool: &Tool, object: &Object) {
        let is_only_noted = tool.does(WRITING) || tool.does("add store record log get");
        if !tool.does(RUNNING) && is_only_noted {
            return;
        }
        let host = object.texts(HOST).next().filter(|host| !listed("localhost 127.0.0.1", host));
        if let Some(name) = host.or(tool.concerns(ELSEWHERE).then_some(tool.name)) {
            self.scope.cwd = self.unknown(".").into();
            self.scope.remote = Some(Remote { name: self.admit(name).into_owned(), fresh: None });
        }
        for (key, command) in object.0.iter().filter(|(key, _)| listed(COMMAND, key)) {
            match command.as_array().filter(|_| key == "commands") {
                Some(commands) => commands.iter().for_each(|command| self.field_command(tool.name, command, None)),
                None => self.field_command(tool.name, command, object.values("args arguments").next()),
            }
        }
        let language = object.texts("language lang interpreter").next().map_or_else(|| tool.whole.clone(), words);
        let runner = language.split(' ').find_map(|word| match word {
            "bash" | "sh" | "shell" | "zsh" | "terminal" => Some(["bash", "-c"]),
            "python" | "python3" => Some(["python", "-c"]),
            "javascript" | "js" | "node" | "nodejs" => Some(["node", "-e"]),
            "powershell" | "pwsh" => Some(["pwsh", "-Command"]),
            _ => None,
        });
        for (code, [program, option]) in
            object.texts(CODE).filter(|_| tool.does(RUNNING)).filter_map(|code| Some((code, runner?)))
        {
            let argv = [program.to_owned(), option.to_owned(), self.admit(code).into_owned()];
            self.run_via(tool.name, &argv, &Stream::default());
        }
    }

    fn guessed_files(&mut self, tool: &Tool, object: &Object, is_stored: bool) {
        let action = object.texts("command action operation").find(|action| !action.contains(' ')).map(words);
        let accesses = tool.accesses(&action.unwrap_or_default());
        let is_path = |text: &&str| !text.contains('\n') && (text.starts_with("file://") || !text.contains("://"));
        let named = object.texts(PATHS).flat_map(|path| accesses.iter().map(move |access| (path, *access)));
        let destinations = object.texts(DESTINATION).filter(|_| !accesses.is_empty()).map(|path| (path, Write));
        let is_elsewhere = is_stored || !tool.concerns("file files filesystem fs directory dir folder path");
        for (path, access) in named.chain(destinations).filter(|(path, _)| is_path(path)) {
            let first = self.effects.files.len();
            let touch = Touch::new(access, None).quiet(access == Delete && accesses.len() > 1);
            self.field_file(path, touch, object.texts(CONTENT).next());
            // A tool with no word for files in its name may mean a page or a key: `{"path": "/"}`.
            if is_elsewhere {
                self.files_mut(first..self.effects.files.len()).iter_mut().for_each(|file| file.recursive = false);
            }
        }
    }
}
