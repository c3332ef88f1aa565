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
    /// Why the lists may be missing something, such as a parse error or a limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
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
}
