//! `plugin publish`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use witmoot_distribution::{IndexFile, Listed, Published, Source};
use witmoot_runtime::Plugins;

use super::{index, on_conflict, progress};
use crate::input;
use crate::terminal::{note, say};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The plugin's .wasm file
    file: PathBuf,
    /// oci://HOST/REPOSITORY[:TAG]; the tag is the plugin's version unless you give one
    reference: String,
    /// Also add the plugin to this index file, which is made if need be
    #[arg(long, value_name = "FILE")]
    index: Option<PathBuf>,
    /// Replace other content under the same tag, and another entry for this version in the index
    #[arg(long)]
    replace: bool,
}

pub(super) fn run(args: Args) -> Result<()> {
    let Source::Oci(target) = Source::parse(&args.reference)? else {
        bail!("a plugin is published to a registry; give its reference as oci://HOST/REPOSITORY[:TAG]");
    };
    let package = input::read(&args.file, Plugins::MAX_PACKAGE_BYTES)?;
    let (index, on_conflict) = (args.index.as_deref().map(IndexFile::open).transpose()?, on_conflict(args.replace));
    let Published { manifest, is_signed, tagged, pinned, was_there, replaced } =
        progress::shown("Publishing", |client| client.publish(package, &target, on_conflict))?;

    let plugin = format!("{} {}", manifest.name, manifest.version);
    if !is_signed {
        note(&format!(
            "warning: {plugin} is not signed, so installing it needs --allow-unsigned; see `witmoot plugin sign`"
        ));
    }
    say(&match replaced {
        Some(replaced) => format!("Published {plugin} as {tagged}, in place of {replaced}"),
        None if was_there => format!("{plugin} is already published as {tagged}"),
        None => format!("Published {plugin} as {tagged}"),
    })?;
    if let Some(index) = index {
        Listed::new(&manifest, &Source::Oci(pinned.clone()))
            .and_then(|listed| index::append(&index, &listed, on_conflict))
            .with_context(|| format!("{plugin} is published as {pinned}, but is not in the index"))?;
    }
    Ok(say(&pinned.to_string())?)
}
