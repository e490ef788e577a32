//! The core module that gives the engine one world's exports and imports.
//!
//! It knows nothing of types. An export spills its flat arguments to a frame, one to each slot, and
//! has the engine read them. For an import the engine fills the frame, and this loads it.

use anyhow::Result;
use wasm_encoder::{
    BlockType, CodeSection, EntityType, ExportKind, ExportSection, Function, FunctionSection, ImportSection,
    InstructionSink, MemArg, MemoryType, Module, TypeSection, ValType,
};
use wit_component::StringEncoding;
use wit_parser::abi::{AbiVariant, WasmSignature, WasmType};
use wit_parser::{LiftLowerAbi, ManglingAndAbi, WasmExport, WasmExportKind, WasmImport};

use crate::world::{Member, World};

/// The interface of `wit/script/engine.wit` that this module provides to the engine.
pub(crate) const INTERFACE: &str = "witmoot:script/glue@0.1.0";
/// The engine's functions that this module calls.
pub(crate) const REALLOC: &str = "cabi_realloc";
pub(crate) const CALL_EXPORT: &str = "call-export";

/// What wit-component calls the engine, when it links this module to it as an adapter.
const ENGINE: &str = "__main_module__";
const MANGLING: ManglingAndAbi = ManglingAndAbi::Legacy(LiftLowerAbi::Sync);
const SLOT_BYTES: usize = 8;
const I32: ValType = ValType::I32;

#[derive(Default)]
struct Sections {
    types: TypeSection,
    imports: ImportSection,
    functions: FunctionSection,
    exports: ExportSection,
    code: CodeSection,
}

pub(crate) fn module(world: &World) -> Result<Vec<u8>> {
    let (resolve, mut sections) = (&world.resolve, Sections::default());
    let realloc = sections.import(ENGINE, REALLOC, &[I32; 4], &[I32]);
    let call_export = sections.import(ENGINE, CALL_EXPORT, &[I32; 2], &[I32]);
    let mut imports = Vec::new();
    for Member { interface, function: func } in &world.imports {
        let (module, name) =
            resolve.wasm_import_name(MANGLING, WasmImport::Func { interface: interface.as_ref(), func });
        let signature = resolve.wasm_signature(AbiVariant::GuestImport, func);
        imports.push((sections.import(&module, &name, &core(&signature.params), &core(&signature.results)), signature));
    }

    for (index, Member { interface, function: func }) in (0..).zip(&world.exports) {
        let export = WasmExport::Func { interface: interface.as_ref(), func, kind: WasmExportKind::Normal };
        let signature = resolve.wasm_signature(AbiVariant::GuestExport, func);
        let (name, body) = (resolve.wasm_export_name(MANGLING, export), spill(index, &signature, realloc, call_export));
        sections.export(&name, &core(&signature.params), &core(&signature.results), &body);
    }
    sections.export("witmoot-call-import", &[I32; 2], &[], &dispatch(&imports));

    let mut forward = Function::new([]);
    forward.instructions().local_get(0).local_get(1).local_get(2).local_get(3).call(realloc).end();
    sections.export(REALLOC, &[I32; 4], &[I32], &forward);
    // The engine reads modules only while it is being built.
    let mut trap = Function::new([]);
    trap.instructions().unreachable().end();
    sections.export("witmoot-read-module", &[I32; 3], &[], &trap);

    let mut module = sections.finish();
    wit_component::embed_component_metadata(&mut module, resolve, world.id, StringEncoding::UTF8)?;
    Ok(module)
}

/// The body of an export.
fn spill(index: i32, signature: &WasmSignature, realloc: u32, call_export: u32) -> Function {
    let (mut function, frame) = (Function::new([(1, I32)]), signature.params.len() as u32);
    let mut code = function.instructions();
    let frame_bytes = signature.params.len() * SLOT_BYTES;
    code.i32_const(0).i32_const(0).i32_const(SLOT_BYTES as i32).i32_const(frame_bytes as i32);
    code.call(realloc).local_set(frame);
    for (slot, ty) in core(&signature.params).into_iter().enumerate() {
        store(code.local_get(frame).local_get(slot as u32), ty, slot);
    }
    code.i32_const(index).local_get(frame).call(call_export);
    match core(&signature.results).first() {
        Some(_) if signature.retptr => {}
        Some(ty) => load(&mut code, *ty, 0),
        None => _ = code.drop(),
    }
    code.end();
    function
}

/// The body of `witmoot-call-import`.
fn dispatch(imports: &[(u32, WasmSignature)]) -> Function {
    let (mut function, index, frame) = (Function::new([]), 0, 1);
    let mut code = function.instructions();
    for (number, (import, signature)) in (0..).zip(imports) {
        code.local_get(index).i32_const(number).i32_eq().if_(BlockType::Empty);
        let result = core(&signature.results).pop();
        if result.is_some() {
            code.local_get(frame);
        }
        for (slot, ty) in core(&signature.params).into_iter().enumerate() {
            load(code.local_get(frame), ty, slot);
        }
        code.call(*import);
        if let Some(ty) = result {
            store(&mut code, ty, 0);
        }
        code.return_().end();
    }
    code.unreachable().end();
    function
}

fn load(code: &mut InstructionSink<'_>, ty: ValType, slot: usize) {
    match ty {
        ValType::I64 => code.i64_load(at(slot)),
        ValType::F32 => code.f32_load(at(slot)),
        ValType::F64 => code.f64_load(at(slot)),
        _ => code.i32_load(at(slot)),
    };
}

fn store(code: &mut InstructionSink<'_>, ty: ValType, slot: usize) {
    match ty {
        ValType::I64 => code.i64_store(at(slot)),
        ValType::F32 => code.f32_store(at(slot)),
        ValType::F64 => code.f64_store(at(slot)),
        _ => code.i32_store(at(slot)),
    };
}

fn at(slot: usize) -> MemArg {
    MemArg { offset: (slot * SLOT_BYTES) as u64, align: 2, memory_index: 0 }
}

fn core(types: &[WasmType]) -> Vec<ValType> {
    let core = |ty: &WasmType| match ty {
        WasmType::I32 | WasmType::Pointer | WasmType::Length => ValType::I32,
        WasmType::I64 | WasmType::PointerOrI64 => ValType::I64,
        WasmType::F32 => ValType::F32,
        WasmType::F64 => ValType::F64,
    };
    types.iter().map(core).collect()
}

impl Sections {
    /// Every function has a type of its own, so one number is the index of both. Imports must come first.
    fn declare(&mut self, parameters: &[ValType], results: &[ValType]) -> u32 {
        self.types.ty().function(parameters.iter().copied(), results.iter().copied());
        self.types.len() - 1
    }

    fn import(&mut self, module: &str, name: &str, parameters: &[ValType], results: &[ValType]) -> u32 {
        let index = self.declare(parameters, results);
        self.imports.import(module, name, EntityType::Function(index));
        index
    }

    fn export(&mut self, name: &str, parameters: &[ValType], results: &[ValType], body: &Function) {
        let index = self.declare(parameters, results);
        self.functions.function(index);
        self.code.function(body);
        self.exports.export(name, ExportKind::Func, index);
    }

    fn finish(mut self) -> Vec<u8> {
        let memory = MemoryType { minimum: 0, maximum: None, memory64: false, shared: false, page_size_log2: None };
        self.imports.import("env", "memory", memory);
        let mut module = Module::new();
        module.section(&self.types).section(&self.imports).section(&self.functions);
        module.section(&self.exports).section(&self.code);
        module.finish()
    }
}
