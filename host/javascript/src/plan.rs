//! Describes a world to the engine, in the form that `sdk/js/plugin/plan.d.ts` gives.

use std::collections::HashMap;

use anyhow::{Result, bail};
use heck::{ToLowerCamelCase, ToSnakeCase};
use serde::Deserialize;
use serde_json::{Value, json};
use wit_parser::{LiveTypes, Type, TypeDef, TypeDefKind, TypeId, WorldKey};
use witmoot_catalog::Manifest;

use crate::world::{Member, World};

/// The one key of the manifest that changes how values look.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Spelling {
    enum_case: Option<String>,
}

struct Types {
    snake_cases: bool,
    definitions: Vec<Value>,
    /// What stands for each type: a name, or a place in `definitions`.
    references: HashMap<TypeId, Value>,
}

pub(crate) fn write(world: &World, manifest: &str, entry: &str) -> Result<String> {
    Manifest::parse(manifest)?;
    let snake_cases = witmoot_catalog::parse_toml::<Spelling>(manifest)?.enum_case.is_some_and(|case| case == "snake");
    let mut types = Types { snake_cases, definitions: Vec::new(), references: HashMap::new() };
    let mut live = LiveTypes::default();
    world.exports.iter().chain(&world.imports).for_each(|member| live.add_func(&world.resolve, &member.function));
    // Each comes after those that it is made of.
    for id in live.iter() {
        let reference = types.define(&world.resolve.types[id])?;
        types.references.insert(id, reference);
    }
    let signatures = |members: &[Member]| all(members, |member| types.signature(world, member));
    let (exports, imports) = (signatures(&world.exports)?, signatures(&world.imports)?);
    Ok(json!({ "entry": entry, "types": types.definitions, "exports": exports, "imports": imports }).to_string())
}

impl Types {
    fn signature(&self, world: &World, Member { interface, function }: &Member) -> Result<Value> {
        let holder = interface.as_ref().and_then(|key| match key {
            WorldKey::Name(name) => Some(name),
            WorldKey::Interface(id) => world.resolve.interfaces[*id].name.as_ref(),
        });
        Ok(json!({
            "interface": interface.as_ref().map(|key| world.resolve.name_world_key(key)),
            "holder": holder.map(|name| name.to_lower_camel_case()),
            "name": function.name.to_lower_camel_case(),
            "parameters": all(&function.params, |parameter| self.field(&parameter.name, parameter.ty))?,
            "result": self.optional(function.result)?,
        }))
    }

    fn define(&mut self, definition: &TypeDef) -> Result<Value> {
        let described = match &definition.kind {
            TypeDefKind::Type(target) => {
                let target = self.reference(*target)?;
                let is_json = target == "string" && definition.name.as_deref() == Some("json");
                return Ok(if is_json { json!("json") } else { target });
            }
            TypeDefKind::List(item) if self.reference(*item)? == "u8" => return Ok(json!("bytes")),
            TypeDefKind::List(item) => json!({ "kind": "list", "of": self.reference(*item)? }),
            TypeDefKind::Option(inner) => json!({ "kind": "option", "of": self.reference(*inner)? }),
            TypeDefKind::Tuple(tuple) => {
                json!({ "kind": "tuple", "items": all(&tuple.types, |item| self.reference(*item))? })
            }
            TypeDefKind::Record(record) => {
                json!({ "kind": "record", "fields": all(&record.fields, |field| self.field(&field.name, field.ty))? })
            }
            TypeDefKind::Flags(flags) => {
                let names: Vec<_> = flags.flags.iter().map(|flag| flag.name.to_lower_camel_case()).collect();
                json!({ "kind": "flags", "names": names })
            }
            TypeDefKind::Enum(cases) => {
                let names: Vec<_> = cases.cases.iter().map(|case| self.case_name(&case.name)).collect();
                json!({ "kind": "enum", "names": names })
            }
            TypeDefKind::Variant(variant) => {
                json!({ "kind": "variant", "cases": all(&variant.cases, |case| self.case(&case.name, case.ty))? })
            }
            TypeDefKind::Result(result) => {
                json!({ "kind": "result", "cases": [self.case("ok", result.ok)?, self.case("err", result.err)?] })
            }
            other => bail!("JavaScript has no form for a `{}` type", other.as_str()),
        };
        self.definitions.push(described);
        Ok(json!(self.definitions.len() - 1))
    }

    fn reference(&self, ty: Type) -> Result<Value> {
        Ok(json!(match ty {
            Type::Bool => "bool",
            Type::U8 => "u8",
            Type::U16 => "u16",
            Type::U32 => "u32",
            Type::U64 => "u64",
            Type::S8 => "s8",
            Type::S16 => "s16",
            Type::S32 => "s32",
            Type::S64 => "s64",
            Type::F32 => "f32",
            Type::F64 => "f64",
            Type::Char => "char",
            Type::String => "string",
            Type::ErrorContext => bail!("JavaScript has no form for `error-context`; use a record"),
            Type::Id(id) => return Ok(self.references[&id].clone()),
        }))
    }

    fn optional(&self, ty: Option<Type>) -> Result<Value> {
        ty.map_or(Ok(Value::Null), |ty| self.reference(ty))
    }

    fn field(&self, name: &str, ty: Type) -> Result<Value> {
        Ok(json!([name.to_lower_camel_case(), self.reference(ty)?]))
    }

    fn case(&self, name: &str, payload: Option<Type>) -> Result<Value> {
        Ok(json!([self.case_name(name), self.optional(payload)?]))
    }

    fn case_name(&self, name: &str) -> String {
        if self.snake_cases { name.to_snake_case() } else { name.to_owned() }
    }
}

fn all<T>(items: &[T], describe: impl Fn(&T) -> Result<Value>) -> Result<Value> {
    items.iter().map(describe).collect()
}
