//! Bash, from source text to the programs that it starts.
//!
//! `rable` supplies the grammar. It can't be interrupted, and some words cost it cubic time or
//! unbounded stack, so it is only shown a skeleton: the operators and reserved words of one level,
//! with a number in place of every other word. Reading words takes one pass of our own.

mod assign;
mod braces;
mod builtins;
mod conditions;
mod expand;
mod folders;
mod grammar;
mod loops;
mod parameters;
mod redirects;
mod simple;
mod skeleton;
mod syntax;
mod variants;
mod walk;
mod words;

pub(super) use syntax::{Statement, is_name};
