//! Where each test runner's projects keep a file's tests, and how to run just those.

mod cargo;
mod go;
mod javascript;
mod pytest;

use hookpolicy::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use workflow::paths;

use crate::edited::Edited;

/// A test runner.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Preset {
    Pytest,
    Vitest,
    Jest,
    Cargo,
    Go,
}

pub(crate) enum Related {
    /// The file is another runner's, or needs no test.
    NotMine,
    Missing {
        expected: String,
    },
    /// The arguments of each run.
    Found(Vec<Vec<String>>),
}

impl Related {
    /// The candidates that exist, each run alone: pytest refuses two files of one name. The first is the usual place.
    pub(crate) fn among(candidates: Vec<String>) -> Self {
        let found: Vec<_> =
            candidates.iter().filter(|path| paths::is_file(path)).map(|path| vec![path.clone()]).collect();
        match candidates.into_iter().next() {
            Some(expected) if found.is_empty() => Self::Missing { expected },
            _ => Self::Found(found),
        }
    }

    pub(crate) fn map(self, complete: impl Fn(Vec<String>) -> Vec<String>) -> Self {
        match self {
            Self::Found(runs) => Self::Found(runs.into_iter().map(complete).collect()),
            other => other,
        }
    }
}

impl Preset {
    pub(crate) fn command(self) -> Vec<String> {
        let line = match self {
            Self::Pytest => "pytest -q --tb=short",
            Self::Vitest => "vitest run --passWithNoTests",
            Self::Jest => "jest --passWithNoTests --runTestsByPath",
            Self::Cargo => "cargo test --quiet",
            Self::Go => "go test",
        };
        line.split(' ').map(str::to_owned).collect()
    }

    pub(crate) fn related(self, edited: &Edited) -> Result<Related> {
        Ok(match self {
            Self::Pytest => pytest::related(edited),
            Self::Vitest => javascript::related(edited, "vitest", "jest"),
            Self::Jest => javascript::related(edited, "jest", "vitest"),
            Self::Cargo => cargo::related(edited)?,
            Self::Go => go::related(edited)?,
        })
    }

    /// pytest has no switch to pass on a file without tests.
    pub(crate) fn found_no_tests(self, status: Option<i32>) -> bool {
        self == Self::Pytest && status == Some(5)
    }
}
