//! One file per agent, and the list of them.

pub(super) mod claude;
mod codex;
mod copilot;
mod cursor;
mod devin;
mod droid;
mod gemini;
mod grok;
mod kimi;
mod opencode;
mod pi;
mod qwen;
mod vscode;

use super::Agent;

impl Agent {
    /// Every agent. A payload is taken for the first that recognises it, so the vaguest signs come last.
    pub const ALL: &'static [Self] = &[
        Self::OPENCODE,
        Self::PI,
        Self::KIMI,
        Self::DEVIN,
        Self::GROK,
        Self::QWEN,
        Self::DROID,
        Self::CLAUDE,
        Self::CODEX,
        Self::GEMINI,
        Self::CURSOR,
        Self::VSCODE,
        Self::COPILOT,
    ];
}
