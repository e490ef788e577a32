//! Makes a snapshot of an engine into a component that has only the exports that were asked for.

use anyhow::{Context, Result, bail};
use wasm_encoder::{ExportKind, ExportSection, RawSection};
use wasmparser::{ExternalKind, Parser, Payload};
use wit_component::{ComponentEncoder, DecodedWasm, StringEncoding};
use wit_parser::WorldKey;

use crate::glue;

pub(crate) fn script(snapshot: &[u8]) -> Result<Vec<u8>> {
    let engine = engine_module(snapshot, &[glue::REALLOC, "run", "cabi_post_run"], Some("run"))?;
    ComponentEncoder::default().validate(true).module(&engine)?.encode()
}

pub(crate) fn plugin(snapshot: &[u8], glue_module: &[u8]) -> Result<Vec<u8>> {
    let engine = engine_module(snapshot, &[glue::REALLOC, glue::CALL_EXPORT], None)?;
    ComponentEncoder::default().validate(true).module(&engine)?.adapter(glue::INTERFACE, glue_module)?.encode()
}

/// The engine's core module, exporting only `functions`, and described as a world with at most one export.
fn engine_module(snapshot: &[u8], functions: &[&str], export: Option<&str>) -> Result<Vec<u8>> {
    let mut module = keep_exports(first_module(snapshot)?, functions)?;
    let DecodedWasm::Component(mut resolve, id) = wit_component::decode(snapshot)? else {
        bail!("the engine is not a component");
    };
    let mut world = resolve.worlds[id].clone();
    world.exports.retain(|key, _| Some(&*resolve.name_world_key(key)) == export);
    world
        .imports
        .retain(|key, _| matches!(key, WorldKey::Interface(_)) && resolve.name_world_key(key) != glue::INTERFACE);
    resolve.worlds[id] = world;
    wit_component::embed_component_metadata(&mut module, &resolve, id, StringEncoding::UTF8)?;
    Ok(module)
}

/// The modules after the first only wire up its imports, and are made afresh.
fn first_module(component: &[u8]) -> Result<&[u8]> {
    for payload in Parser::new(0).parse_all(component) {
        if let Payload::ModuleSection { unchecked_range, .. } = payload? {
            return component.get(unchecked_range).context("the engine is cut short");
        }
    }
    bail!("the engine has no core module")
}

fn keep_exports(module: &[u8], functions: &[&str]) -> Result<Vec<u8>> {
    let mut kept = wasm_encoder::Module::new();
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        if let Payload::ExportSection(all) = payload {
            let mut exports = ExportSection::new();
            for export in all {
                let export = export?;
                if export.kind == ExternalKind::Memory {
                    exports.export(export.name, ExportKind::Memory, export.index);
                } else if functions.contains(&export.name) {
                    exports.export(export.name, ExportKind::Func, export.index);
                }
            }
            kept.section(&exports);
        } else if let Some((id, range)) = payload.as_section() {
            kept.section(&RawSection { id, data: &module[range] });
        }
    }
    Ok(kept.finish())
}
