//! The vocabulary in which the tables say what a program does with its arguments.

use super::super::scripts::Language;
use super::super::sql::Dialect;
use super::super::text::listed;

/// What one operand, or the value of an option, is to its program.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::effects) enum Role {
    /// Not a file.
    Text,
    /// Read, if it looks like a path. For programs whose arguments we can't know.
    Guess,
    Read,
    /// Read without its content being shown, copied or sent.
    Load,
    Write,
    /// Written without a change to its content.
    Touch,
    /// Changed in place.
    Edit,
    Delete,
    /// Read in place of standard input.
    Input,
    /// Receives what would have been printed.
    Save,
    /// A value in which `@file` names a file to send.
    Upload,
    /// Written if the operands are read, else loaded.
    Archive,
    /// `REVISION:path`, or a path.
    Revision,
    /// A glob that picks among the files below the operands.
    Names,
    /// The folder that copies or downloads go into.
    Into,
    /// The folder to work in.
    Folder,
    /// A shell command.
    Shell,
    /// Git's `NAME=value`, where some names take a shell command.
    Setting,
    /// Code in the program's own language.
    Code,
    /// The same as PowerShell encodes it.
    EncodedCode,
    /// A file of such code.
    Script,
    /// The first words of the command to run.
    Prefix,
    /// The host or container in which the command runs.
    Host,
    /// `NAME=value` for the command's environment.
    Variable,
    /// `LOCAL:INSIDE` or `source=LOCAL,target=INSIDE`.
    Mount,
    /// The text that stands for each input item.
    Placeholder,
    /// Statements for the program's database.
    Sql,
    /// Text that is joined to its option, or else left out: `mysql -psecret`.
    Attached,
    /// Two words: a name, then a value in this role. `jq --rawfile NAME FILE`.
    NameThen(&'static Role),
}

/// What a program does with the operands after its leading ones.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::effects) enum Rest {
    Each(Role),
    /// Sources, then a destination.
    Copy,
    Move,
    Link,
    /// A command and its arguments.
    Command,
    /// Words that are joined and given to a shell.
    ShellWords,
    /// A command that is run with the items of standard input.
    ForEachItem,
    /// A `find` expression.
    Find,
    /// The same as `fd` spells it.
    Fd,
    /// A patch in the agents' format, as an operand or on standard input.
    Patch,
}

/// What a program prints.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::effects) enum Output {
    Unknown,
    Echo,
    Printf,
    /// Its files one after another, or standard input.
    Contents,
    /// Some of the lines of those, in any order.
    Lines,
    /// Standard input, which also goes into the files that it writes.
    Tee,
    FromBase64,
    WorkingFolder,
    ProjectFolder,
    User,
    /// A new path in the temporary folder.
    TempPath,
    Dirname,
    Basename,
    AbsolutePaths,
    Operands,
    /// The names in each folder given.
    Listing,
    /// Next to all the files below the working folder, or with operands some of them.
    AllPaths,
    /// Some paths below the operands.
    SomePaths,
}

/// What an option without a value changes.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::effects) enum Flag {
    Recursive,
    /// Reads show nothing.
    Quiet,
    /// No file is touched and no command run.
    Inert,
    /// The operands are edited. What follows it in a cluster is a backup suffix.
    InPlace,
    /// The operands are used differently.
    Operands(Rest),
    Prints(Output),
    /// The first operand is code, not a script's path.
    CodeOperand,
    /// The code is on standard input, whatever the operands.
    CodeOnStdin,
    /// With no operand, the working folder is meant.
    DefaultsHere,
    KeepExisting,
    /// What the destination has and the source lacks is deleted.
    Mirror,
    RemoveSources,
    /// The destination is the copy itself, even if it is a folder.
    ExactDestination,
    /// `HOST:path` is on another machine.
    RemoteOperands,
    Symbolic,
    /// The download is saved under the last part of its URL.
    SaveByName,
    /// A wrapper that does enough on its own to be listed as a command.
    Listed,
    /// The command runs in a container made for it.
    FreshContainer,
    /// With no command, standard input is given to a shell.
    ShellByDefault,
    /// Each item is run as `{}`, through a shell.
    Parallel,
    /// The words after it are not operands: `zip -x`.
    EndsOperands,
    /// The row lists every option that takes a value, so the word after any other is an operand.
    Exhaustive,
    /// Each operand is a job of its own: `make clean release`.
    Targets,
    /// With no operand, a whole archive is unpacked into the folder.
    Unpacks,
    /// Changes nothing, but must not be taken for an option that has a value.
    Ignored,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::effects) enum Style {
    /// `-abc`, `-ovalue`, `--name=value`, `--name value`.
    Getopt,
    /// The same, and the first argument is options even with no dash: `tar czf`.
    Bundled,
    /// `-name value`: no clusters.
    Words,
    /// PowerShell's: any case, any unambiguous prefix, `-Name:value`.
    Cmdlet,
}

/// One row of a table. Lists of names are separated by spaces.
#[derive(Clone, Copy)]
pub(in crate::effects) struct Program {
    pub names: &'static str,
    /// The options that take a value. A name ending in `=` is an operand's prefix, as with `dd`.
    pub values: &'static [(&'static str, Role)],
    /// The options without a value that matter. All others are taken to have no value and no effect.
    pub switches: &'static [(&'static str, Flag)],
    pub always: &'static [Flag],
    pub leading: &'static [Role],
    /// Options that stand in for the leading operands, as `-e` does for grep's pattern.
    pub instead_of_leading: &'static str,
    pub rest: Rest,
    pub language: Option<Language>,
    pub output: Output,
    pub style: Style,
    /// A row named `*` takes any word that no other does.
    pub subcommands: &'static [Program],
    /// How many of the first operands are a subcommand that needs no row of its own.
    pub verbs: usize,
    /// What it speaks, if it is a database's client.
    pub dialect: Option<Dialect>,
}

pub(in crate::effects) const fn program(names: &'static str, rest: Rest) -> Program {
    Program {
        names,
        values: &[],
        switches: &[],
        always: &[],
        leading: &[],
        instead_of_leading: "",
        rest,
        language: None,
        output: Output::Unknown,
        style: Style::Getopt,
        subcommands: &[],
        verbs: 0,
        dialect: None,
    }
}

/// A program whose operands all have one role.
pub(in crate::effects) const fn each(names: &'static str, role: Role) -> Program {
    program(names, Rest::Each(role))
}

/// A program that runs its operands as a command.
pub(in crate::effects) const fn wrapper(names: &'static str) -> Program {
    program(names, Rest::Command)
}

impl Program {
    pub const fn values(self, values: &'static [(&'static str, Role)]) -> Self {
        Self { values, ..self }
    }

    pub const fn switches(self, switches: &'static [(&'static str, Flag)]) -> Self {
        Self { switches, ..self }
    }

    pub const fn always(self, always: &'static [Flag]) -> Self {
        Self { always, ..self }
    }

    pub const fn leading(self, leading: &'static [Role]) -> Self {
        Self { leading, ..self }
    }

    pub const fn unless(self, instead_of_leading: &'static str) -> Self {
        Self { instead_of_leading, ..self }
    }

    pub const fn runs(self, language: Language) -> Self {
        Self { language: Some(language), ..self }
    }

    pub const fn prints(self, output: Output) -> Self {
        Self { output, ..self }
    }

    pub const fn style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    pub const fn subcommands(self, subcommands: &'static [Self]) -> Self {
        Self { subcommands, ..self }
    }

    pub const fn verbs(self, verbs: usize) -> Self {
        Self { verbs, ..self }
    }

    pub const fn speaks(self, dialect: Dialect) -> Self {
        Self { dialect: Some(dialect), ..self }
    }

    /// Whether this is the row for programs that have none.
    pub fn is_unknown(&self) -> bool {
        self.names.is_empty()
    }

    pub fn subcommand(&self, word: &str) -> Option<&'static Self> {
        self.subcommands.iter().find(|inner| inner.is_named(word) || inner.names == "*")
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.names.contains(name) && listed(self.names, name)
    }
}
