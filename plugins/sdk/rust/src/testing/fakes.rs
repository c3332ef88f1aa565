//! Events made by hand, and the handles through which [`crate::Event`] reads them.

use std::collections::BTreeMap;

use crate::guest::input;
use crate::{Access, Certainty, CommandOption, FileStatus, Kind, Loss, Operand, Parsed, SqlEffect, Value, Word, json};

pub(super) const HOME: &str = "/home/dev";
pub(super) const PROJECT: &str = "/home/dev/project";

/// An event in `/home/dev/project`, on the branch `feature/x` of a repository whose default branch is `main`.
#[derive(Debug, Clone)]
#[must_use]
pub struct FakeEvent {
    payload: Value,
    agent: String,
    branch: Option<String>,
    commands: Vec<FakeCommand>,
    files: Vec<FakeFile>,
    sql: Vec<FakeStatement>,
    incomplete: Option<String>,
    facts: BTreeMap<String, Value>,
}

/// A program that a [`FakeEvent`] would run. Each field is what [`crate::Command`]'s method of that name returns.
#[derive(Debug, Clone, Default)]
#[allow(missing_docs)]
pub struct FakeCommand {
    pub program: Word,
    pub args: Vec<Word>,
    pub cwd: Word,
    pub env: Vec<(String, Word)>,
    pub via: Vec<String>,
    pub remote: Option<Word>,
    pub stdin: Option<String>,
    pub fed_by: Vec<FakeCommand>,
    pub code_from: Vec<FakeCommand>,
    /// The program's name, if none.
    pub usual_name: Option<String>,
    /// If none, each argument that starts with a dash is an option, and the others are operands.
    pub parsed: Option<Parsed>,
    pub sql: Vec<FakeStatement>,
    pub presumed: bool,
    pub reached_by: Vec<String>,
    pub caller: Option<Box<FakeCommand>>,
    pub discards: Option<Loss>,
}

/// A statement that a [`FakeEvent`] would send. Each field is what [`crate::Statement`]'s method of that name returns.
#[derive(Debug, Clone, Default)]
#[allow(missing_docs)]
pub struct FakeStatement {
    pub text: String,
    pub verb: String,
    pub effect: SqlEffect,
    pub target: Option<String>,
    pub reached_by: Vec<String>,
}

impl FakeStatement {
    /// Its verb is its first word.
    pub fn new(text: &str, effect: SqlEffect) -> Self {
        let verb = text.split_whitespace().next().unwrap_or_default().to_uppercase();
        Self { text: text.into(), verb, effect, ..Self::default() }
    }
}

/// A path that a [`FakeEvent`] would touch. Each field is what [`crate::File`]'s method of that name returns.
#[derive(Debug, Clone)]
#[allow(missing_docs)]
pub struct FakeFile {
    pub path: Word,
    pub access: Access,
    pub recursive: bool,
    pub exists: bool,
    pub new_text: Option<String>,
    pub command: Option<FakeCommand>,
    pub link: Option<String>,
    pub quiet: bool,
    pub copy_of: Option<String>,
    pub status: FileStatus,
    pub saved: bool,
    pub reached_by: Vec<String>,
}

impl FakeCommand {
    /// The program and its arguments, run in the project.
    pub fn new(argv: impl IntoIterator<Item = impl Into<Word>>) -> Self {
        let mut words = argv.into_iter().map(Into::into);
        Self {
            program: words.next().unwrap_or_default(),
            args: words.collect(),
            cwd: PROJECT.into(),
            ..Self::default()
        }
    }

    fn sorted(&self) -> Parsed {
        let option = |word: &Word| match word.split_once('=') {
            Some((name, value)) => {
                CommandOption { name: name.into(), value: Some(Word { text: value.into(), ..*word }), depth: 0 }
            }
            None => CommandOption { name: word.text.clone(), value: None, depth: 0 },
        };
        let operand = |word: &Word| Operand { word: word.clone(), ..Operand::default() };
        self.parsed.clone().unwrap_or_else(|| Parsed {
            options: self.args.iter().filter(|word| word.starts_with('-')).map(option).collect(),
            operands: self.args.iter().filter(|word| !word.starts_with('-')).map(operand).collect(),
            ..Parsed::default()
        })
    }

    fn statements(&self) -> Vec<Statement> {
        self.sql.iter().map(|statement| Statement((statement.clone(), Some(self.clone())))).collect()
    }
}

impl FakeFile {
    /// An existing file. A relative path starts at the project.
    pub fn new(path: impl Into<Word>, access: Access) -> Self {
        let mut path = path.into();
        if !path.starts_with('/') && !path.is_unknown() {
            path.text = format!("{PROJECT}/{path}");
        }
        Self {
            path,
            access,
            recursive: false,
            exists: true,
            new_text: None,
            command: None,
            link: None,
            quiet: false,
            copy_of: None,
            status: FileStatus::Unknown,
            saved: false,
            reached_by: Vec::new(),
        }
    }
}

impl FakeEvent {
    /// An event of this [`Kind`] or name, with only the common fields.
    pub fn new(event: impl AsRef<str>) -> Self {
        Self::from_json(json!({"hook_event_name": event.as_ref(), "session_id": "test-session", "cwd": PROJECT}))
    }

    /// A whole payload, such as one captured from an agent.
    pub fn from_json(payload: Value) -> Self {
        Self {
            payload,
            agent: "claude".into(),
            branch: Some("feature/x".into()),
            commands: Vec::new(),
            files: Vec::new(),
            sql: Vec::new(),
            incomplete: None,
            facts: BTreeMap::new(),
        }
    }

    /// A Bash call that runs one program.
    pub fn shell(argv: impl IntoIterator<Item = impl Into<Word>>) -> Self {
        let command = FakeCommand::new(argv);
        let line: Vec<_> = [&command.program].into_iter().chain(&command.args).map(Word::as_str).collect();
        Self::new(Kind::PreToolUse).tool("Bash", json!({"command": line.join(" ")})).command(command)
    }

    /// A Write call.
    pub fn write(path: &str, content: &str) -> Self {
        let file = FakeFile { new_text: Some(content.into()), ..FakeFile::new(path, Access::Write) };
        Self::new(Kind::PreToolUse).tool("Write", json!({"file_path": file.path.text, "content": content})).file(file)
    }

    /// A Read call.
    pub fn read(path: &str) -> Self {
        let file = FakeFile::new(path, Access::Read);
        Self::new(Kind::PreToolUse).tool("Read", json!({"file_path": file.path.text})).file(file)
    }

    /// A submitted prompt.
    pub fn prompt(text: &str) -> Self {
        Self::new(Kind::UserPromptSubmit).field("prompt", text)
    }

    /// Sets the tool and its input.
    pub fn tool(self, name: &str, input: Value) -> Self {
        self.field("tool_name", name).field("tool_input", input)
    }

    /// Sets a top-level field of the payload.
    pub fn field(mut self, key: &str, value: impl Into<Value>) -> Self {
        if let Value::Object(fields) = &mut self.payload {
            fields.insert(key.into(), value.into());
        }
        self
    }

    /// Adds a program that the call would run.
    pub fn command(mut self, command: FakeCommand) -> Self {
        self.commands.push(command);
        self
    }

    /// Adds a path that the call would touch.
    pub fn file(mut self, file: FakeFile) -> Self {
        self.files.push(file);
        self
    }

    /// Adds a statement that the tool itself would send.
    pub fn sql(mut self, statement: FakeStatement) -> Self {
        self.sql.push(statement);
        self
    }

    /// Sets the agent that called.
    pub fn agent(self, name: &str) -> Self {
        Self { agent: name.into(), ..self }
    }

    /// Sets the branch that is checked out.
    pub fn branch(self, name: Option<&str>) -> Self {
        Self { branch: name.map(Into::into), ..self }
    }

    /// Says that the effects may be missing something.
    pub fn incomplete(self, why: &str) -> Self {
        Self { incomplete: Some(why.into()), ..self }
    }

    /// Sets a fact, such as `case-insensitive`.
    pub fn fact(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.facts.insert(name.into(), value.into());
        self
    }

    /// The event, to hand to a policy.
    pub fn build(self) -> crate::Event {
        crate::Event::new(Event(self))
    }
}

fn word(word: &Word) -> input::Word {
    let certainty = match word.certainty {
        Certainty::Literal => input::Certainty::Literal,
        Certainty::Pattern => input::Certainty::Pattern,
        Certainty::Unknown => input::Certainty::Unknown,
    };
    input::Word { text: word.text.clone(), certainty }
}

fn option(CommandOption { name, value, depth }: CommandOption) -> input::CommandOption {
    input::CommandOption { name, value: value.as_ref().map(word), depth }
}

fn operand(Operand { word: text, maybe_value_of, after_dashes }: Operand) -> input::Operand {
    input::Operand { word: word(&text), maybe_value_of, after_dashes }
}

fn commands(fakes: &[FakeCommand]) -> Vec<Command> {
    fakes.iter().cloned().map(Command).collect()
}

/// Gives a fake the methods of the resource in `wit/input.wit` that it stands for.
macro_rules! handle {
    ($name:ident($fake:ident: $source:ty) { $($method:ident($($argument:ident)?) -> $result:ty = $body:expr;)* }) => {
        pub(crate) struct $name($source);

        impl $name {
            $(pub(crate) fn $method(&self $(, $argument: &str)?) -> $result {
                #[allow(unused_variables)]
                let $fake = &self.0;
                $body
            })*
        }
    };
}

impl FakeEvent {
    fn text(&self, pointer: &str) -> Option<String> {
        self.payload.pointer(pointer)?.as_str().map(Into::into)
    }
}

handle!(Event(fake: FakeEvent) {
    name() -> String = fake.text("/hook_event_name").unwrap_or_default();
    agent() -> String = fake.agent.clone();
    session_id() -> String = fake.text("/session_id").unwrap_or_default();
    tool() -> Option<String> = fake.text("/tool_name");
    cwd() -> String = fake.text("/cwd").unwrap_or_default();
    project_dir() -> String = PROJECT.into();
    home_dir() -> String = HOME.into();
    branch() -> Option<String> = fake.branch.clone();
    default_branch() -> Option<String> = Some("main".into());
    field(pointer) -> Option<String> = fake.payload.pointer(pointer).map(Value::to_string);
    raw_field(pointer) -> Option<String> = fake.payload.pointer(pointer).map(Value::to_string);
    text(pointer) -> Option<String> = fake.text(pointer);
    commands() -> Vec<Command> = commands(&fake.commands);
    files() -> Vec<File> = fake.files.iter().cloned().map(File).collect();
    incomplete() -> Option<String> = fake.incomplete.clone();
    fact(name) -> Option<String> = fake.facts.get(name).map(Value::to_string);
    sql() -> Vec<Statement> = {
        let own = fake.sql.iter().map(|statement| Statement((statement.clone(), None)));
        own.chain(fake.commands.iter().flat_map(FakeCommand::statements)).collect()
    };
});

handle!(Command(fake: FakeCommand) {
    program() -> input::Word = word(&fake.program);
    args() -> Vec<input::Word> = fake.args.iter().map(word).collect();
    cwd() -> input::Word = word(&fake.cwd);
    env() -> Vec<(String, input::Word)> = fake.env.iter().map(|(name, value)| (name.clone(), word(value))).collect();
    via() -> Vec<String> = fake.via.clone();
    remote() -> Option<input::Word> = fake.remote.as_ref().map(word);
    stdin() -> Option<String> = fake.stdin.clone();
    fed_by() -> Vec<Command> = commands(&fake.fed_by);
    code_from() -> Vec<Command> = commands(&fake.code_from);
    usual_name() -> String = fake.usual_name.clone().unwrap_or_else(|| fake.program.text.clone());
    subcommand() -> Vec<String> = fake.sorted().subcommand;
    options() -> Vec<input::CommandOption> = fake.sorted().options.into_iter().map(option).collect();
    operands() -> Vec<input::Operand> = fake.sorted().operands.into_iter().map(operand).collect();
    takes_targets() -> bool = fake.sorted().takes_targets;
    sql() -> Vec<Statement> = fake.statements();
    presumed() -> bool = fake.presumed;
    reached_by() -> Vec<String> = fake.reached_by.clone();
    caller() -> Option<Command> = fake.caller.as_deref().cloned().map(Command);
    discards() -> Option<input::Loss> =
        fake.discards.clone().map(|Loss { files, commits, unknown }| input::Loss { files, commits, unknown });
});

handle!(Statement(fake: (FakeStatement, Option<FakeCommand>)) {
    text() -> String = fake.0.text.clone();
    verb() -> String = fake.0.verb.clone();
    effect() -> String = json!(fake.0.effect).as_str().unwrap_or_default().into();
    target() -> Option<String> = fake.0.target.clone();
    command() -> Option<Command> = fake.1.clone().map(Command);
    reached_by() -> Vec<String> = fake.0.reached_by.clone();
});

handle!(File(fake: FakeFile) {
    path() -> input::Word = word(&fake.path);
    access() -> input::Access = match fake.access {
        Access::Read => input::Access::Read,
        Access::Write => input::Access::Write,
        Access::Delete => input::Access::Delete,
    };
    recursive() -> bool = fake.recursive;
    exists() -> bool = fake.exists;
    new_text() -> Option<String> = fake.new_text.clone();
    command() -> Option<Command> = fake.command.clone().map(Command);
    link() -> Option<String> = fake.link.clone();
    quiet() -> bool = fake.quiet;
    copy_of() -> Option<String> = fake.copy_of.clone();
    status() -> input::FileStatus = match fake.status {
        FileStatus::Missing => input::FileStatus::Missing,
        FileStatus::Clean => input::FileStatus::Clean,
        FileStatus::Changed => input::FileStatus::Changed,
        FileStatus::Untracked => input::FileStatus::Untracked,
        FileStatus::Ignored => input::FileStatus::Ignored,
        FileStatus::Unknown => input::FileStatus::Unknown,
    };
    saved() -> bool = fake.saved;
    reached_by() -> Vec<String> = fake.reached_by.clone();
});
