//! What the analysis reports.

use std::fmt;

use serde::Serialize;

/// The commands that a tool call would run and the files that it would touch.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Effects {
    /// In the order they would start, with wrappers and nested shells peeled off.
    pub commands: Vec<Command>,
    /// One entry for each path and kind of access.
    pub files: Vec<File>,
    /// What would be sent to a database, by any command or tool.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sql: Vec<Statement>,
    /// Why the lists may be missing something, such as a parse error or a limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
    /// The commands whose standard output is the call's. None where that isn't followed, as in PowerShell.
    #[serde(skip)]
    pub(crate) printed: Option<Vec<usize>>,
    /// The tool has a name that we know, and not that tool's fields.
    #[serde(skip)]
    pub(crate) lacks_a_field: bool,
}

/// How much of a [`Word`] is known before the call runs. Ordered from most to least certain.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Certainty {
    /// Exactly this text.
    #[default]
    Literal,
    /// A glob.
    Pattern,
    /// Part of it is only known at run time, and stays as it was written: `$DIR/build`.
    Unknown,
}

/// One argument or path after expansion.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Word {
    /// The text, without the shell's quotes.
    pub text: String,
    /// Whether the text is exact.
    pub certainty: Certainty,
}

impl Word {
    /// A word that is exactly `text`.
    pub fn literal(text: impl Into<String>) -> Self {
        Self { text: text.into(), certainty: Certainty::Literal }
    }

    /// A glob.
    pub fn pattern(text: impl Into<String>) -> Self {
        Self { text: text.into(), certainty: Certainty::Pattern }
    }

    /// A word that depends on something only known at run time.
    pub fn unknown(text: impl Into<String>) -> Self {
        Self { text: text.into(), certainty: Certainty::Unknown }
    }

    /// Whether the text is exact.
    pub fn is_literal(&self) -> bool {
        self.certainty == Certainty::Literal
    }
}

impl fmt::Display for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// One program that would run. To make one, start from the default and set its fields.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Command {
    /// The program's name without its folder: `rm` for `/bin/rm`.
    pub program: Word,
    /// Its arguments, without the program.
    pub args: Vec<Word>,
    /// The folder it starts in.
    pub cwd: Word,
    /// Variables set for it on the command line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<(String, Word)>,
    /// The wrappers it runs under, outermost first: `sudo`, `xargs`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub via: Vec<String>,
    /// The host or container, when it doesn't run here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote: Option<Word>,
    /// Literal standard input: a heredoc, a here-string, a piped `echo`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stdin: Option<String>,
    /// The commands whose output it consumes, by pipe or substitution, as indexes into [`Effects::commands`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fed_by: Vec<usize>,
    /// The commands whose output it runs as a program, through any filters or a file in between:
    /// `curl` and `gunzip` for the `sh` of `curl URL | gunzip | sh`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub code_from: Vec<usize>,
    /// The latest command that must have run and succeeded for this one to run. Its own leads to the rest.
    #[serde(skip)]
    pub(crate) needs: Option<usize>,
    /// Its arguments as the program reads them. The host fills this in for a command that an embedder made.
    pub parsed: Parsed,
    /// It is the tail of an unknown program's arguments, and runs only if that program is a wrapper.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub presumed: bool,
    /// The scripts, targets and aliases that lead to it, outermost first. Empty for what was typed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reached_by: Vec<String>,
    /// The typed command that leads to it, as an index into [`Effects::commands`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller: Option<usize>,
}

/// A command's arguments, sorted by its program's grammar.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Parsed {
    /// The program's usual name: `pip` for `pip3.12`, `make` for `gmake`.
    pub usual_name: String,
    /// `compose` and `down` for `docker -H box compose down -v`. Words not known to be a subcommand are operands.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub subcommand: Vec<String>,
    /// In the order given. `-rf` is two.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<CommandOption>,
    /// The remaining arguments.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub operands: Vec<Operand>,
    /// Each operand is a job of its own, as in `make clean release`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub takes_targets: bool,
}

/// One option of a command.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CommandOption {
    /// With its dashes, as written.
    pub name: String,
    /// Its value, attached or in the next argument.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Word>,
    /// How many words of the subcommand come before it.
    pub depth: usize,
}

/// An argument that is no option, no option's value and no part of the subcommand.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Operand {
    /// The argument.
    pub word: Word,
    /// The option before it, if the tables don't say whether that takes a value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maybe_value_of: Option<String>,
    /// It follows `--`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub after_dashes: bool,
}

/// One statement that would be sent to a database. Redis commands and MongoDB scripts are among them.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Statement {
    /// Without its comments and its closing `;`.
    pub text: String,
    /// Its main keyword in capitals: `DELETE` for `with old as (…) delete …`.
    pub verb: String,
    /// The most that it does to the data.
    pub effect: SqlEffect,
    /// The table or other object that it changes, where it names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The command that sends it, as an index into [`Effects::commands`]; none for a tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<usize>,
    /// The scripts and files that lead to it, outermost first. Empty for what was typed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reached_by: Vec<String>,
}

/// What a [`Statement`] does to the data. Ordered from least to most alarming.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SqlEffect {
    /// Nothing, though a function that it calls may.
    Read,
    /// Any change that is not named below.
    Write,
    /// It only exists at run time, or is in a script that wasn't read.
    #[default]
    Unknown,
    /// It can't be parsed, or is past a limit.
    Unreadable,
    /// It changes every row of a table.
    UpdateAll,
    /// It deletes every row of a table.
    DeleteAll,
    /// It drops or truncates a database or something in it.
    Drop,
}

impl SqlEffect {
    /// As policies see it: `delete-all`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Unknown => "unknown",
            Self::Unreadable => "unreadable",
            Self::UpdateAll => "update-all",
            Self::DeleteAll => "delete-all",
            Self::Drop => "drop",
        }
    }
}

/// What happens to a [`File`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    /// Its content is read.
    #[default]
    Read,
    /// It is created or changed.
    Write,
    /// It is removed, or moved away.
    Delete,
}

/// One path that would be touched. To make one, start from the default and set its fields.
///
/// ```
/// use hookcore::effects::{Access, Effects, File, Word};
///
/// let (mut effects, mut file) = (Effects::default(), File::default());
/// (file.path, file.access) = (Word::literal("/srv/app/notes.md"), Access::Write);
/// effects.files.push(file);
/// assert!(effects.commands.is_empty());
/// ```
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct File {
    /// Absolute, with `..` and symlinks resolved as far as they can be known. A path whose start is
    /// unknown, or that is on another machine, stays as it was written.
    pub path: Word,
    /// What happens to it.
    pub access: Access,
    /// Whether everything below it is affected too.
    pub recursive: bool,
    /// Whether it is there now.
    pub exists: bool,
    /// The text that would be written, where it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_text: Option<String>,
    /// The command that touches it, as an index into [`Effects::commands`]; none for a file tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<usize>,
    /// The absolute path before symlinks were followed, where that differs from `path`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    /// The content stays out of it: a read that prints, copies and sends nothing (`source .env`,
    /// `ssh -i KEY`), a write that changes only the mode or times, a delete that is half of a move.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub quiet: bool,
    /// For a write, the file that it would be a copy of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy_of: Option<String>,
    /// The scripts, targets and aliases that lead to it, outermost first. Empty for what was typed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reached_by: Vec<String>,
    /// A write that is known to keep what is there.
    #[serde(skip)]
    pub(crate) appends: bool,
}
