//! The plugin package: a component, followed by custom sections that describe it.

use std::ops::Range;

use sha2::{Digest, Sha256};
use wasmparser::BinaryReader;

use crate::{Description, Invalid, Manifest, invalid};

pub(crate) const MANIFEST_SECTION: &str = "witmoot:manifest";
pub(crate) const WIT_SECTION: &str = "witmoot:wit";
const HEADER_BYTES: usize = 8;

/// The parts of a packed plugin. Reading it looks only at the outermost section headers.
pub struct Package<'a> {
    manifest: &'a str,
    wit: &'a str,
}

pub(crate) struct Section<'a> {
    /// Where it is in the file, header included.
    pub(crate) span: Range<usize>,
    /// A custom section's name and content.
    pub(crate) custom: Option<(&'a str, &'a [u8])>,
}

impl<'a> Package<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, Invalid> {
        let sections = sections(bytes)?;
        let text = |wanted: &str| {
            let mut found = sections.iter().filter_map(|section| section.custom).filter(|(name, _)| *name == wanted);
            match (found.next().map(|(_, content)| std::str::from_utf8(content)), found.next()) {
                (None, _) => Err(invalid!("the component has no manifest; add one with `witmoot plugin pack`")),
                (Some(Ok(text)), None) => Ok(text),
                _ => Err(invalid!("the plugin's `{wanted}` section is damaged; pack the plugin again")),
            }
        };
        Ok(Self { manifest: text(MANIFEST_SECTION)?, wit: text(WIT_SECTION)? })
    }

    pub fn describe(&self) -> Result<Description, Invalid> {
        Description::new(Manifest::parse(self.manifest)?, self.wit)
    }
}

/// What identifies a component: the SHA-256 of the whole file, in hex.
pub fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Whether the bytes have the outline of a whole component.
pub fn check_component(bytes: &[u8]) -> Result<(), Invalid> {
    sections(bytes).map(drop)
}

pub(crate) fn sections(bytes: &[u8]) -> Result<Vec<Section<'_>>, Invalid> {
    if wasmparser::Parser::is_core_wasm(bytes) {
        return Err(invalid!("the file is a core WebAssembly module, not a component; build it for wasm32-wasip2"));
    }
    if !wasmparser::Parser::is_component(bytes) {
        return Err(invalid!("the file is not a WebAssembly component"));
    }
    let mut reader = BinaryReader::new(&bytes[HEADER_BYTES..], HEADER_BYTES);
    let mut sections = Vec::new();
    while !reader.eof() {
        let section = read_section(&mut reader);
        sections.push(section.map_err(|_| invalid!("the component is cut short or damaged; fetch or build it again"))?);
    }
    Ok(sections)
}

fn read_section<'a>(reader: &mut BinaryReader<'a>) -> wasmparser::Result<Section<'a>> {
    let start = reader.original_position();
    let is_custom = reader.read_u8()? == 0;
    let mut content = reader.read_reader()?;
    let custom = match is_custom {
        true => Some((content.read_string()?, content.read_bytes(content.bytes_remaining())?)),
        false => None,
    };
    Ok(Section { span: start..reader.original_position(), custom })
}
