//! What a tool call would run and touch, as the host worked it out.

use std::cell::OnceCell;
use std::fmt;
use std::ops::Deref;

use crate::guest::input;
use crate::{FileStatus, Loss, Parsed, Statement, host};

/// How much of a word is known before the command runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Certainty {
    /// Exactly this text.
    #[default]
    Literal,
    /// A glob.
    Pattern,
    /// It depends on something only known at run time, which stays as written: `$DIR/build`.
    Unknown,
}

/// An argument or a path after expansion. It derefs to its text, and equals a string with the same text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Word {
    /// The text, without quotes.
    pub text: String,
    /// How much of it is known.
    pub certainty: Certainty,
}

impl Word {
    /// The text, whatever its certainty.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The text, if it is exactly what the program gets.
    pub fn literal(&self) -> Option<&str> {
        (self.certainty == Certainty::Literal).then_some(&self.text)
    }

    /// Whether it can't be known before running.
    pub fn is_unknown(&self) -> bool {
        self.certainty == Certainty::Unknown
    }
}

impl Deref for Word {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.text)
    }
}

impl PartialEq<str> for Word {
    fn eq(&self, text: &str) -> bool {
        self.text == text
    }
}

impl PartialEq<&str> for Word {
    fn eq(&self, text: &&str) -> bool {
        self.text == *text
    }
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Self { text: text.into(), certainty: Certainty::Literal }
    }
}

pub(crate) fn word(word: input::Word) -> Word {
    let certainty = match word.certainty {
        input::Certainty::Literal => Certainty::Literal,
        input::Certainty::Pattern => Certainty::Pattern,
        input::Certainty::Unknown => Certainty::Unknown,
    };
    Word { text: word.text, certainty }
}

/// One program that would run, with wrappers and nested shells peeled off.
pub struct Command {
    handle: host::Command,
    program: OnceCell<Word>,
    args: OnceCell<Vec<Word>>,
    cwd: OnceCell<Word>,
    usual_name: OnceCell<String>,
    parsed: OnceCell<Parsed>,
}

impl Command {
    pub(crate) fn new(handle: host::Command) -> Self {
        let (usual_name, parsed) = Default::default();
        Self { handle, program: OnceCell::new(), args: OnceCell::new(), cwd: OnceCell::new(), usual_name, parsed }
    }

    pub(crate) fn list(handles: Vec<host::Command>) -> Vec<Self> {
        handles.into_iter().map(Self::new).collect()
    }

    /// The program's name without its folder: `rm` for `/bin/rm`.
    pub fn program(&self) -> &Word {
        self.program.get_or_init(|| word(self.handle.program()))
    }

    /// The arguments after the program.
    pub fn args(&self) -> &[Word] {
        self.args.get_or_init(|| self.handle.args().into_iter().map(word).collect())
    }

    /// The folder it would run in, after any `cd`.
    pub fn cwd(&self) -> &Word {
        self.cwd.get_or_init(|| word(self.handle.cwd()))
    }

    /// The variables set for it on the command line.
    pub fn env(&self) -> Vec<(String, Word)> {
        self.handle.env().into_iter().map(|(name, value)| (name, word(value))).collect()
    }

    /// The wrappers it runs under, outermost first: `sudo`, `xargs`.
    pub fn via(&self) -> Vec<String> {
        self.handle.via()
    }

    /// The host or container, when it doesn't run here.
    pub fn remote(&self) -> Option<Word> {
        self.handle.remote().map(word)
    }

    /// Literal standard input: a heredoc, a here-string, a piped `echo`.
    pub fn stdin(&self) -> Option<String> {
        self.handle.stdin()
    }

    /// The commands whose output it consumes, by pipe or substitution.
    pub fn fed_by(&self) -> Vec<Self> {
        Self::list(self.handle.fed_by())
    }

    /// The commands whose output it runs as a program, through any filters or a file in between.
    pub fn code_from(&self) -> Vec<Self> {
        Self::list(self.handle.code_from())
    }

    /// The program's usual name: `pip` for `pip3.12`, `make` for `gmake`.
    pub fn usual_name(&self) -> &str {
        self.usual_name.get_or_init(|| self.handle.usual_name())
    }

    /// Its subcommand, options and operands, by the program's own grammar.
    pub fn parsed(&self) -> &Parsed {
        self.parsed.get_or_init(|| Parsed::of(&self.handle))
    }

    /// What it would send to a database.
    pub fn sql(&self) -> Vec<Statement> {
        self.handle.sql().into_iter().map(Statement::new).collect()
    }

    /// Whether it is the tail of an unknown program's arguments, and runs only if that program is a wrapper.
    pub fn presumed(&self) -> bool {
        self.handle.presumed()
    }

    /// The scripts, targets and aliases that lead to it, outermost first. Empty for what was typed.
    pub fn reached_by(&self) -> Vec<String> {
        self.handle.reached_by()
    }

    /// The typed command that leads to it.
    pub fn caller(&self) -> Option<Self> {
        self.handle.caller().map(Self::new)
    }

    /// What it would discard, if it is a git command of a kind that does, such as `reset --hard`.
    pub fn discards(&self) -> Option<Loss> {
        self.handle.discards().map(|input::Loss { files, commits, unknown }| Loss { files, commits, unknown })
    }
}

/// The program and its arguments, for a message. It is not quoted for a shell.
impl fmt::Display for Command {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.program())?;
        self.args().iter().try_for_each(|arg| write!(formatter, " {arg}"))
    }
}

/// What would be done to a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    /// It would be read.
    Read,
    /// It would be created or changed.
    Write,
    /// It would be removed.
    Delete,
}

/// One path that would be touched, by any tool or command.
pub struct File {
    handle: host::File,
    path: OnceCell<Word>,
}

impl File {
    pub(crate) fn new(handle: host::File) -> Self {
        Self { handle, path: OnceCell::new() }
    }

    /// Absolute, with `..` and symlinks resolved as far as they can be known.
    pub fn path(&self) -> &Word {
        self.path.get_or_init(|| word(self.handle.path()))
    }

    /// What would be done to it.
    pub fn access(&self) -> Access {
        match self.handle.access() {
            input::Access::Read => Access::Read,
            input::Access::Write => Access::Write,
            input::Access::Delete => Access::Delete,
        }
    }

    /// Whether everything under it is touched too.
    pub fn recursive(&self) -> bool {
        self.handle.recursive()
    }

    /// Whether it exists now.
    pub fn exists(&self) -> bool {
        self.handle.exists()
    }

    /// The text that would be written, where it is known.
    pub fn new_text(&self) -> Option<String> {
        self.handle.new_text()
    }

    /// The command that touches it; none for a file tool.
    pub fn command(&self) -> Option<Command> {
        self.handle.command().map(Command::new)
    }

    /// The absolute path before symlinks were followed, where that differs from [`path`](Self::path).
    pub fn link(&self) -> Option<String> {
        self.handle.link()
    }

    /// Whether the content stays out of it: `source .env`, a change of mode, the delete in a move.
    pub fn quiet(&self) -> bool {
        self.handle.quiet()
    }

    /// For a write, the file that it would be a copy of.
    pub fn copy_of(&self) -> Option<String> {
        self.handle.copy_of()
    }

    /// Its standing in git now. A folder is changed if it holds tracked files and any uncommitted work.
    pub fn status(&self) -> FileStatus {
        FileStatus::of(self.handle.status())
    }

    /// Whether `hookcli undo` could bring back what this write or delete destroys.
    pub fn saved(&self) -> bool {
        self.handle.saved()
    }

    /// The scripts, targets and aliases that lead to it, outermost first. Empty for what was typed.
    pub fn reached_by(&self) -> Vec<String> {
        self.handle.reached_by()
    }
}
