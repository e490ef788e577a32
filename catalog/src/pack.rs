//! Turns a component into a plugin package.

use wasm_encoder::{ComponentSection, CustomSection};
use wit_component::{DecodedWasm, WitPrinter};

use crate::package::{MANIFEST_SECTION, WIT_SECTION, sections};
use crate::{Invalid, Package, WitPackage, invalid, wit_docs};

/// The WIT that is packed is the component's own, so the two cannot disagree. `sources` supply
/// only the doc comments, which compilers drop. A package may be packed again.
pub fn pack(component: &[u8], manifest: &str, sources: &[WitPackage]) -> Result<Vec<u8>, Invalid> {
    let mut packed = wasm_encoder::Component::HEADER.to_vec();
    for section in sections(component)? {
        if !section.custom.is_some_and(|(name, _)| name.starts_with("witmoot:")) {
            packed.extend(&component[section.span]);
        }
    }
    let wit = documented_wit(&packed, sources)?;
    for (name, text) in [(MANIFEST_SECTION, manifest), (WIT_SECTION, &wit)] {
        CustomSection { name: name.into(), data: text.as_bytes().into() }.append_to_component(&mut packed);
    }
    Package::read(&packed)?.describe()?;
    Ok(packed)
}

fn documented_wit(component: &[u8], sources: &[WitPackage]) -> Result<String, Invalid> {
    let unreadable = |error: anyhow::Error| invalid!("the component's types cannot be read: {error:#}");
    let DecodedWasm::Component(mut resolve, world) = wit_component::decode(component).map_err(unreadable)? else {
        return Err(invalid!("the file holds only WIT, or exports no function; pack a compiled component"));
    };
    wit_docs::copy(sources, &mut resolve)?;
    let main = resolve.worlds[world].package.ok_or_else(|| invalid!("the component's world has no package"))?;
    let others: Vec<_> = resolve.packages.iter().map(|(id, _)| id).filter(|id| *id != main).collect();
    let mut printer = WitPrinter::default();
    printer.print(&resolve, main, &others).map_err(unreadable)?;
    Ok(printer.output.into())
}
