//! A parsed command, reduced to what bears on its effects.

use std::rc::Rc;

/// A word as it was written.
pub(in crate::effects) type RawWord = Vec<Part>;

pub(in crate::effects) enum Part {
    /// Unquoted text, open to brace, tilde and glob expansion.
    Bare(String),
    Quoted(String),
    Parameter(Box<Parameter>),
    /// `$(…)` or backticks.
    Command {
        body: Statement,
        quoted: bool,
        written: String,
    },
    /// `<(…)`, or `>(…)` when it `consumes`.
    Process {
        body: Statement,
        consumes: bool,
    },
    /// Something whose value we don't work out, such as arithmetic. Substitutions in it still run.
    Opaque {
        inner: RawWord,
        written: String,
    },
    /// The `(a b)` of an assignment.
    Array(Vec<RawWord>),
}

pub(in crate::effects) struct Parameter {
    pub name: String,
    pub subscript: Option<String>,
    /// `${!name}`.
    pub indirect: bool,
    /// Such as `:-` or `%%`; empty for none.
    pub operator: &'static str,
    pub operand: RawWord,
    pub quoted: bool,
    pub written: String,
}

pub(in crate::effects) enum Statement {
    Simple {
        assignments: Vec<RawWord>,
        words: Vec<RawWord>,
        redirects: Vec<Redirect>,
    },
    Pipeline(Vec<Statement>),
    List(Vec<(Join, Statement)>),
    Not(Box<Statement>),
    If {
        /// Each test with what it guards.
        arms: Vec<(Statement, Statement)>,
        otherwise: Option<Box<Statement>>,
    },
    Case {
        subject: RawWord,
        arms: Vec<Arm>,
    },
    While {
        test: Box<Statement>,
        body: Box<Statement>,
    },
    For {
        variable: String,
        items: Option<Vec<RawWord>>,
        body: Box<Statement>,
    },
    Subshell(Box<Statement>),
    Redirected(Box<Statement>, Vec<Redirect>),
    Function(String, Rc<Statement>),
}

pub(in crate::effects) struct Arm {
    pub patterns: Vec<RawWord>,
    pub body: Statement,
    pub end: ArmEnd,
}

/// `;;`, `;&` or `;;&`.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::effects) enum ArmEnd {
    Leave,
    RunNext,
    TestNext,
}

/// How a list's item follows the one before.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::effects) enum Join {
    Then,
    And,
    Or,
}

/// A heredoc is given as `<<<` with its body as the target.
pub(in crate::effects) struct Redirect {
    pub operator: String,
    pub descriptor: Option<i32>,
    pub target: RawWord,
}

pub(in crate::effects) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The text of a word with no quotes or expansions.
pub(super) fn bare(word: &[Part]) -> Option<&str> {
    match word {
        [Part::Bare(text)] => Some(text),
        _ => None,
    }
}

/// Whether a word starts with `NAME=`, `NAME+=` or `NAME[…]=`.
pub(super) fn is_assignment(word: &[Part]) -> bool {
    assigned_name(word).is_some()
}

/// The name in such a word, and the unquoted text after it.
pub(super) fn assigned_name(word: &[Part]) -> Option<(&str, &str)> {
    let Some(Part::Bare(start)) = word.first() else { return None };
    let (name, rest) = start.split_at(start.find(['=', '+', '[']).unwrap_or(start.len()));
    let closes = |part: &Part| matches!(part, Part::Bare(text) if text.contains("]=") || text.contains("]+="));
    let assigns = rest.starts_with('=') || rest.starts_with("+=") || rest.starts_with('[') && word.iter().any(closes);
    (is_name(name) && assigns).then_some((name, rest))
}
