//! Bounds on the analysis, which runs outside any sandbox. Past one, the answer is marked incomplete.

pub(super) const MAX_SOURCE_BYTES: usize = 8 << 20;
pub(super) const MAX_DEPTH: usize = 64;
pub(super) const MAX_TOKENS: usize = 200_000;
pub(super) const MAX_COMMANDS: usize = 20_000;
pub(super) const MAX_FILES: usize = 50_000;
/// Work is counted rather than timed, so the answer is the same on every machine. A unit is about a byte copied.
pub(super) const MAX_WORK: usize = 128 << 20;
/// For all the scripts that a call runs, and as much again for skimming what is past it.
pub(super) const MAX_FOLLOWED_WORK: usize = 16 << 20;
pub(super) const MAX_FOLLOWED_BYTES: usize = 2 << 20;
/// The work in one step: a token, a statement, a word.
pub(super) const STEP: usize = 128;
/// The work in one look at the disk.
pub(super) const LOOKUP: usize = 1024;

/// Why the analysis could not go on. The text ends up in `Effects::incomplete`.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub(super) enum Refusal {
    #[error("the command cannot be parsed: {0}")]
    Syntax(String),
    #[error("the command is longer than {} MiB", MAX_SOURCE_BYTES >> 20)]
    TooLong,
    #[error("the command nests more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("the command has more than {0} {1}")]
    TooMany(usize, &'static str),
    #[error("the command expands to more than can be analysed")]
    TooMuchWork,
    #[error("the {0} call has no `{1}` that can be read")]
    Input(String, String),
    #[error("`{0}` runs more than can be read")]
    Unread(String),
}

/// Runs one level of a recursion with stack to spare, on whatever thread we were called.
pub(super) fn with_stack<T>(depth: usize, run: impl FnOnce() -> T) -> T {
    // Measuring the main thread's stack reads /proc, which ordinary commands need not pay for.
    if depth < 6 { run() } else { stacker::maybe_grow(256 << 10, 2 << 20, run) }
}
