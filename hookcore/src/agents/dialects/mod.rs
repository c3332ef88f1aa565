//! One file per agent, and the list of them.

pub(super) mod claude;
mod codex;
mod copilot;
mod cursor;
mod devin;
mod gemini;
mod grok;
mod vscode;

use super::Agent;

impl Agent {
    /// Every agent. A payload is taken for the first that recognises it, so the vaguest signs come last.
    pub const ALL: &'static [Self] =
        &[Self::DEVIN, Self::GROK, Self::CLAUDE, Self::CODEX, Self::GEMINI, Self::CURSOR, Self::VSCODE, Self::COPILOT];
}
