//! Turns on an agent's own OS sandbox, derived from our config, and takes exactly that back.

mod bounds;
mod edits;
mod profiles;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};
use hookcore::agents::Agent;
use hookcore::store::files::write_atomic;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use self::bounds::Bounds;
use self::edits::{Added, Edit, Settings};
pub use self::profiles::{is_supported, missing_programs};
use super::document::Document;
use super::{Target, file};
use crate::context::Context;

const FORMAT: u32 = 1;

/// What was added for one target.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    format: u32,
    /// To the file that holds the hooks.
    beside_hooks: Vec<Added>,
    other: Option<Other>,
}

#[derive(Serialize, Deserialize)]
struct Other {
    file: PathBuf,
    existed: bool,
    added: Vec<Added>,
}

/// A change that has been made to the hooks' document, and has yet to be written anywhere.
pub struct Change {
    record: Option<Record>,
    record_file: PathBuf,
    pub other: Option<OtherChange>,
    pub notes: Vec<String>,
}

pub struct OtherChange {
    pub file: PathBuf,
    pub old: String,
    /// None removes it.
    pub new: Option<String>,
}

fn record_file(target: &Target, context: &Context) -> PathBuf {
    let digest = hex::encode(Sha256::digest(target.file.as_os_str().as_encoded_bytes()));
    context.dirs.data.join("sandboxes").join(digest + ".json")
}

fn read_record(path: &Path) -> anyhow::Result<Option<Record>> {
    let Some(text) = file::read(path)? else { return Ok(None) };
    let record: Record = serde_json::from_str(&text).with_context(|| format!("{} is damaged", path.display()))?;
    if record.format != FORMAT {
        bail!("{} was written by a newer hookcli", path.display());
    }
    Ok(Some(record))
}

/// Takes back what was added before, and with `on` adds what the config now calls for.
pub fn set(on: bool, document: &Document, target: &Target, context: &Context) -> anyhow::Result<Change> {
    let record_file = record_file(target, context);
    let old = read_record(&record_file)?.unwrap_or_default();
    let profile = on.then(|| profiles::of(target, &Bounds::of(target.scope, context)?, context)).transpose()?;
    let (edits, other_edits, notes) = profile.map(|it| (it.beside_hooks, it.other, it.notes)).unwrap_or_default();

    let mut record = Record { format: FORMAT, ..Record::default() };
    record.beside_hooks = edits::replace(&mut Settings::Json(document), old.beside_hooks, edits)?;
    let mut other = None;
    if let Some(path) = other_edits.as_ref().map(|(path, _)| path).or(old.other.as_ref().map(|it| &it.file)).cloned() {
        let text = file::read(&path)?;
        let (existed, added) = old.other.map_or((text.is_some(), Vec::new()), |it| (it.existed, it.added));
        let old = text.unwrap_or_default();
        let mut settings = Settings::of(&path, &old).with_context(|| format!("cannot read {}", path.display()))?;
        let added = edits::replace(&mut settings, added, other_edits.map(|(_, edits)| edits).unwrap_or_default())?;
        let new = Some(settings.text()).filter(|text| existed || !text.trim().is_empty());
        record.other = Some(Other { file: path.clone(), existed, added });
        other = (new.as_deref().unwrap_or_default() != old).then_some(OtherChange { file: path, old, new });
    }
    Ok(Change { record: on.then_some(record), record_file, other, notes })
}

impl Change {
    /// Before the hooks' file is written, so that nothing is ever added without a record.
    pub fn write(&self) -> anyhow::Result<()> {
        if let Some(record) = &self.record {
            let written = write_atomic(&self.record_file, &serde_json::to_vec(record)?);
            written.with_context(|| format!("cannot write {}", self.record_file.display()))?;
        }
        let Some(OtherChange { file, new, .. }) = &self.other else { return Ok(()) };
        let written = new.as_ref().map_or_else(|| file::remove(file, &[]), |text| file::write(file, text));
        written.with_context(|| format!("cannot write {}", file.display()))
    }

    /// After it is written.
    pub fn finish(&self) {
        if self.record.is_none() {
            std::fs::remove_file(&self.record_file).ok();
        }
    }
}

/// None if we haven't turned it on. Otherwise the settings that aren't as the config now calls for.
pub fn drift(target: &Target, context: &Context) -> anyhow::Result<Option<Vec<String>>> {
    let Some(record) = read_record(&record_file(target, context))? else { return Ok(None) };
    let profile = profiles::of(target, &Bounds::of(target.scope, context)?, context)?;
    let document = Document::parse(&file::read_settings(&target.file)?.unwrap_or_default())?;
    let mut drifted = edits::unmet(&Settings::Json(&document), &profile.beside_hooks, &record.beside_hooks);
    if let Some((path, edits)) = &profile.other {
        let settings = Settings::of(path, &file::read(path)?.unwrap_or_default())?;
        drifted.extend(edits::unmet(&settings, edits, &record.other.map(|it| it.added).unwrap_or_default()));
    }
    drifted.dedup();
    Ok(Some(drifted))
}

pub fn supported_titles() -> String {
    let supported = Agent::ALL.iter().filter(|agent| is_supported(**agent));
    supported.map(|agent| agent.title()).collect::<Vec<_>>().join(", ")
}

/// What an agent needs for its sandbox.
struct Profile {
    beside_hooks: Vec<Edit>,
    other: Option<(PathBuf, Vec<Edit>)>,
    notes: Vec<String>,
}
