//! Keeps secrets out of what the model reads: which values a project has, and how they are hidden in output.
//!
//! The values never leave this module. It guards against accidents: a program that sets out to can always encode a
//! secret in a way that isn't recognised.

mod files;
mod listed;
mod masker;
mod output;
mod parse;
mod printers;
mod sensitive;
mod stream;
#[cfg(test)]
mod tests;

pub(crate) use self::files::find as secrets_files;
pub(crate) use self::listed::new_secret;
pub(crate) use self::masker::{Hidden, Masker, Settings};
pub(crate) use self::output::fitted;
pub use self::output::withheld;
pub(crate) use self::printers::Prints;
pub use self::stream::MaskedStream;

/// What stands for a policy's name in reports and the log.
pub(crate) const NAME: &str = "mask";
