//! Generates a language's side of the WIT, for those that have no SDK of ours.

use std::path::Path;

use wit_bindgen_core::wit_parser::{Resolve, WorldId};
use wit_bindgen_core::{Files, WorldGenerator};

use crate::commands::policy::assets;

pub fn world() -> anyhow::Result<(Resolve, WorldId)> {
    let wit = tempfile::tempdir()?;
    assets::unpack("wit", wit.path())?;
    let mut resolve = Resolve::new();
    let (package, _) = resolve.push_dir(wit.path())?;
    let world = resolve.select_world(&[package], Some("policy"))?;
    Ok((resolve, world))
}

pub fn write(mut generator: Box<dyn WorldGenerator>, folder: &Path) -> anyhow::Result<()> {
    let ((mut resolve, world), mut files) = (world()?, Files::default());
    generator.generate(&mut resolve, world, &mut files)?;
    files.iter().try_for_each(|(name, content)| assets::write(&folder.join(name), content))
}
