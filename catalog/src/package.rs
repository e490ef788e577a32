//! The plugin package: a component, followed by custom sections that describe it. `docs/trust.md`
//! gives the format.

use std::ops::Range;

use sha2::{Digest, Sha256};
use wasmparser::BinaryReader;

use crate::{Description, Invalid, Manifest, Operation, PublicKey, invalid, migration, signature};

pub(crate) const MANIFEST_SECTION: &str = "witmoot:manifest";
pub(crate) const WIT_SECTION: &str = "witmoot:wit";
/// Format 1 needs none. A later format has it, so that this reader refuses what it would misread.
const FORMAT_SECTION: &str = "witmoot:format";
const OWN_SECTIONS: &str = "witmoot:";
const HEADER_BYTES: usize = 8;
/// Compilers make a few thousand at most. Listing millions would cost more memory than the file.
const MAX_SECTIONS: usize = 100_000;
/// For the manifest, and for the WIT: ten thousand documented operations take a few MiB.
const MAX_TEXT_BYTES: usize = 16 << 20;

/// The parts of a packed plugin. Reading it looks only at the outermost section headers, and at the
/// signature.
pub struct Package<'a> {
    manifest: &'a str,
    wit: &'a str,
    signer: Option<PublicKey>,
}

pub(crate) struct Section<'a> {
    /// Where it is in the file, header included.
    pub(crate) span: Range<usize>,
    /// A custom section's name and content.
    pub(crate) custom: Option<(&'a str, &'a [u8])>,
}

impl<'a> Package<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, Invalid> {
        let package = Self::read_if_packed(bytes)?;
        package.ok_or_else(|| {
            invalid!(
                "the component has no manifest; add one with `witmoot plugin pack`, or if it is a compiled script, \
                 share the file and run it with `witmoot exec`"
            )
        })
    }

    /// None for a component with no manifest, such as a compiled script.
    pub fn read_if_packed(bytes: &'a [u8]) -> Result<Option<Self>, Invalid> {
        let sections = sections(bytes)?;
        let signer = signature::verify(bytes, &sections)?;
        Self::from_sections(&sections, signer)
    }

    /// Leaves the signature unchecked, for bytes whose digest is that of a package which was checked.
    pub fn read_again(bytes: &'a [u8]) -> Result<Self, Invalid> {
        Self::from_sections(&sections(bytes)?, None)?.ok_or_else(|| damaged(MANIFEST_SECTION))
    }

    fn from_sections(sections: &[Section<'a>], signer: Option<PublicKey>) -> Result<Option<Self>, Invalid> {
        let text = |wanted: &str| {
            let mut found = sections.iter().filter_map(|section| section.custom).filter(|(name, _)| *name == wanted);
            match (found.next().map(|(_, content)| std::str::from_utf8(content)), found.next()) {
                (None, _) => Ok(None),
                (Some(Ok(text)), None) if text.len() <= MAX_TEXT_BYTES => Ok(Some(text)),
                (Some(Ok(_)), None) => {
                    Err(invalid!("the `{wanted}` section is over {} MiB; split the plugin", MAX_TEXT_BYTES >> 20))
                }
                _ => Err(damaged(wanted)),
            }
        };
        if text(FORMAT_SECTION)?.is_some_and(|format| format != "1") {
            return Err(invalid!("the package has a format that is newer than this Witmoot; upgrade Witmoot"));
        }
        let Some(manifest) = text(MANIFEST_SECTION)? else { return Ok(None) };
        Ok(Some(Self { manifest, wit: text(WIT_SECTION)?.ok_or_else(|| damaged(WIT_SECTION))?, signer }))
    }

    /// The key that signed it. Whether that key is trusted is the host's to say.
    pub fn signer(&self) -> Option<&PublicKey> {
        self.signer.as_ref()
    }

    pub fn describe(&self) -> Result<Description, Invalid> {
        self.describe_with_migration().map(|(description, _)| description)
    }

    /// The migration is called as an operation is, by the host alone, and is in no catalog.
    pub fn describe_with_migration(&self) -> Result<(Description, Option<Operation>), Invalid> {
        let mut description = Description::new(Manifest::parse(self.manifest)?, self.wit)?;
        let migration = migration::take(&mut description)?;
        Ok((description, migration))
    }
}

fn damaged(section: &str) -> Invalid {
    invalid!("the plugin's `{section}` section is damaged; pack the plugin again")
}

/// What identifies a component: the SHA-256 of the whole file, in hex.
pub fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The digest of the component without our sections. Packages that share it compile to the same code.
pub fn code_digest(bytes: &[u8]) -> Result<String, Invalid> {
    let sections = sections(bytes)?;
    let mut code = Sha256::new_with_prefix(&bytes[..HEADER_BYTES]);
    for section in sections {
        if !section.custom.is_some_and(|(name, _)| name.starts_with(OWN_SECTIONS)) {
            code.update(&bytes[section.span]);
        }
    }
    Ok(hex::encode(code.finalize()))
}

/// Whether the bytes have the outline of a whole component, and no signature that fails.
pub fn check_component(bytes: &[u8]) -> Result<(), Invalid> {
    signature::signer(bytes).map(drop)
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
        if sections.len() == MAX_SECTIONS {
            return Err(invalid!("the component has over {MAX_SECTIONS} sections; build it again"));
        }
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

#[cfg(test)]
pub(crate) mod tests {
    use wasm_encoder::{ComponentSection, CustomSection};

    use super::*;

    /// An empty component with these custom sections.
    pub(crate) fn component(sections: &[(&str, &str)]) -> Vec<u8> {
        let mut bytes = wasm_encoder::Component::HEADER.to_vec();
        for (name, text) in sections {
            CustomSection { name: (*name).into(), data: text.as_bytes().into() }.append_to_component(&mut bytes);
        }
        bytes
    }

    #[test]
    fn refuses_sections_that_it_would_misread() {
        let (manifest, wit) = ((MANIFEST_SECTION, "m"), (WIT_SECTION, "w"));
        let huge = "x".repeat(MAX_TEXT_BYTES + 1);
        assert!(Package::read(&component(&[(FORMAT_SECTION, "1"), manifest, wit])).is_ok());
        for (sections, expected) in [
            (vec![(FORMAT_SECTION, "2"), manifest, wit], "upgrade Witmoot"),
            (vec![manifest, wit, manifest], "`witmoot:manifest` section is damaged"),
            (vec![manifest], "`witmoot:wit` section is damaged"),
            (vec![manifest, (WIT_SECTION, &huge)], "over 16 MiB"),
            (vec![("", ""); MAX_SECTIONS + 1], "over 100000 sections"),
        ] {
            let error = Package::read(&component(&sections)).err().unwrap().0;
            assert!(error.contains(expected), "{error}");
        }
    }

    #[test]
    fn the_code_digest_leaves_out_only_our_sections() {
        let code = component(&[("name", "a")]);
        assert_eq!(code_digest(&component(&[("name", "a"), (MANIFEST_SECTION, "m")])).unwrap(), digest(&code));
        assert_ne!(code_digest(&component(&[("name", "b"), (MANIFEST_SECTION, "m")])).unwrap(), digest(&code));
    }
}
