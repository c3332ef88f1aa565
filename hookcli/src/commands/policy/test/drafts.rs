//! Remembers that a component is older than the sources whose cases were run, until it is built and they are again.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail, ensure};
use hookcore::store::files::write_atomic;
use hookcore::{Failure, Policy};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Suite, Tried, print, under_test, with_settings};
use crate::commands::policy::build::{self, Source};
use crate::commands::policy::loading;
use crate::context::Context;
use crate::terminal::say;

fn marker(component: &Path, context: &Context) -> Option<PathBuf> {
    let name = hex::encode(Sha256::digest(component.canonicalize().ok()?.as_os_str().as_encoded_bytes()));
    Some(context.dirs.cache.join("build").join(name).with_extension("drafted"))
}

/// Notes the source and the cases of a draft, or that the component is up to date.
pub(super) fn note(component: &Path, drafted: Option<(&Path, &Path)>, context: &Context) -> anyhow::Result<()> {
    let Some(marker) = marker(component, context) else { return Ok(()) };
    match drafted {
        Some((source, cases)) => {
            let paths = (std::path::absolute(source)?, std::path::absolute(cases)?);
            Ok(write_atomic(&marker, &serde_json::to_vec(&paths)?)?)
        }
        None if marker.exists() => Ok(std::fs::remove_file(marker)?),
        None => Ok(()),
    }
}

/// False if the last build lacks something that the draft needs. A mistake in the draft is an error, told at once.
pub(super) fn can_run(last: Policy, draft: &Value, suite: &Suite, context: &Context) -> anyhow::Result<bool> {
    let settings = suite.file.cases.first().map_or(&suite.file.settings, |case| suite.settings_of(case));
    match loading::manifest(with_settings(last, Some(draft), settings), context) {
        Ok(manifest) => Ok(manifest.version.as_deref() == Some("draft")),
        Err(error) => match error.downcast_ref().map(Failure::cause) {
            // Only a component that knows of drafts names the author's lines.
            Some(cause)
                if cause.contains("\n  at ")
                    && !cause.contains("ModuleNotFound")
                    && !cause.contains("not in the component") =>
            {
                bail!("cannot load it: {cause}")
            }
            _ => Ok(false),
        },
    }
}

/// If this component's sources were last tested as a draft, builds them and runs those cases on the result.
pub fn prove_drafts(component: &Path, context: &Context) -> anyhow::Result<()> {
    let noted = marker(component, context).and_then(|marker| serde_json::from_slice(&std::fs::read(marker).ok()?).ok());
    let Some((source, cases)): Option<(PathBuf, PathBuf)> = noted.filter(|(source, _): &(PathBuf, _)| source.exists())
    else {
        return Ok(());
    };
    let built = build::testable(&Source::find(&source)?, false, context)
        .context("its sources were edited since it was built")?;
    if cases.exists() {
        let show = |tried: &Tried| if tried.passed || context.json { Ok(()) } else { print(tried) };
        let all = Suite::read(&cases, "")?.run(&under_test(&built.component), None, context, show)?;
        let failed = all.iter().filter(|tried| !tried.passed).count();
        ensure!(failed == 0, "{failed} of the cases in {} fail on {}", cases.display(), component.display());
        if !context.json {
            say!("The {} cases that ran on a draft pass on the built component.", all.len())?;
        }
    }
    note(component, None, context)
}
