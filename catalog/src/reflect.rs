//! Reads WIT functions and types into shapes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use heck::{ToLowerCamelCase, ToSnakeCase};
use wit_parser::{Docs, FunctionKind, Resolve, Type, TypeDefKind, TypeId};

use crate::manifest::EnumCase;
use crate::{Case, Field, Function, Integer, Invalid, Name, Shape, fold, invalid};

/// Everything that walks a shape recurses; the component model itself stops at 100.
const MAX_DEPTH: usize = 64;
/// Schemas spell shared types out, which a few lines of WIT could make exponentially long.
const MAX_PARTS: usize = 10_000;

pub(crate) struct Reflector<'a> {
    resolve: &'a Resolve,
    enum_case: EnumCase,
    known: HashMap<TypeId, Known>,
    depth: usize,
    deepest: usize,
    parts: usize,
}

struct Known {
    shape: Arc<Shape>,
    height: usize,
    parts: usize,
}

impl<'a> Reflector<'a> {
    pub(crate) fn new(resolve: &'a Resolve, enum_case: EnumCase) -> Self {
        Self { resolve, enum_case, known: HashMap::new(), depth: 0, deepest: 0, parts: 0 }
    }

    pub(crate) fn function(&mut self, function: &wit_parser::Function) -> Result<Function, Invalid> {
        self.parts = 0;
        self.signature(function).map_err(|error| invalid!("`{}` cannot be an operation: {error}", function.name))
    }

    fn signature(&mut self, function: &wit_parser::Function) -> Result<Function, Invalid> {
        match function.kind {
            FunctionKind::Freestanding => {}
            FunctionKind::AsyncFreestanding => return Err(invalid!("it is `async`; use a plain function")),
            _ => return Err(invalid!("it belongs to a resource; use plain functions and records")),
        }
        let no_docs = Docs::default();
        let parameters = self.fields(function.params.iter().map(|param| (&*param.name, &no_docs, param.ty)))?;
        let (input, takes_record) = match parameters.as_slice() {
            [only] if let Shape::Record(fields) = &*only.shape => (fields.clone(), true),
            _ => (parameters, false),
        };
        let result = function.result.map(|ty| self.shape(ty)).transpose()?;
        let (wit_name, docs) = (function.name.clone(), prose(&function.docs));
        Ok(Function { wit_name, docs, input, takes_record, result, foreign: None })
    }

    fn shape(&mut self, ty: Type) -> Result<Arc<Shape>, Invalid> {
        self.grow(0, 1)?;
        Ok(Arc::new(match ty {
            Type::Bool => Shape::Bool,
            Type::U8 => Shape::Integer(Integer::U8),
            Type::U16 => Shape::Integer(Integer::U16),
            Type::U32 => Shape::Integer(Integer::U32),
            Type::U64 => Shape::Integer(Integer::U64),
            Type::S8 => Shape::Integer(Integer::S8),
            Type::S16 => Shape::Integer(Integer::S16),
            Type::S32 => Shape::Integer(Integer::S32),
            Type::S64 => Shape::Integer(Integer::S64),
            Type::F32 => Shape::Float32,
            Type::F64 => Shape::Float64,
            Type::Char => Shape::Char,
            Type::String => Shape::Text,
            Type::ErrorContext => return Err(invalid!("it uses `error-context`, which has no JSON form")),
            Type::Id(id) => return self.shared(id),
        }))
    }

    fn grow(&mut self, height: usize, parts: usize) -> Result<(), Invalid> {
        self.deepest = self.deepest.max(self.depth + height);
        self.parts += parts;
        if self.depth + height > MAX_DEPTH || self.parts > MAX_PARTS {
            return Err(invalid!("its types nest over {MAX_DEPTH} deep or have over {MAX_PARTS} parts; simplify them"));
        }
        Ok(())
    }

    fn shared(&mut self, id: TypeId) -> Result<Arc<Shape>, Invalid> {
        if let Some(known) = self.known.get(&id) {
            let (shape, height, parts) = (known.shape.clone(), known.height, known.parts);
            return self.grow(height, parts).map(|()| shape);
        }
        let (deepest_before, parts_before) = (std::mem::replace(&mut self.deepest, self.depth), self.parts);
        self.depth += 1;
        let shape = self.defined(id);
        self.depth -= 1;
        let shape = shape?;
        let known = Known { shape: shape.clone(), height: self.deepest - self.depth, parts: self.parts - parts_before };
        self.known.insert(id, known);
        self.deepest = self.deepest.max(deepest_before);
        Ok(shape)
    }

    fn defined(&mut self, id: TypeId) -> Result<Arc<Shape>, Invalid> {
        let definition = &self.resolve.types[id];
        Ok(Arc::new(match &definition.kind {
            TypeDefKind::Type(target) => {
                let (shape, alias) = (self.shape(*target)?, definition.name.as_deref().unwrap_or_default());
                match *shape {
                    Shape::Text if alias == "json" => Shape::Json,
                    Shape::Text if names_an_id(alias) => Shape::Id,
                    _ => return Ok(shape),
                }
            }
            TypeDefKind::List(item) => match self.shape(*item)? {
                item if matches!(*item, Shape::Integer(Integer::U8)) => Shape::Bytes,
                item => Shape::List(item),
            },
            TypeDefKind::Option(inner) => Shape::Option(self.shape(*inner)?),
            TypeDefKind::Tuple(tuple) => {
                Shape::Tuple(tuple.types.iter().map(|ty| self.shape(*ty)).collect::<Result<_, _>>()?)
            }
            TypeDefKind::Record(record) => {
                Shape::Record(self.fields(record.fields.iter().map(|field| (&*field.name, &field.docs, field.ty)))?)
            }
            TypeDefKind::Flags(flags) => Shape::Flags(distinct(flags.flags.iter().map(|f| field_name(&f.name)))?),
            TypeDefKind::Enum(cases) => Shape::Enum(distinct(cases.cases.iter().map(|c| self.case_name(&c.name)))?),
            TypeDefKind::Variant(variant) => {
                let names = distinct(variant.cases.iter().map(|case| self.case_name(&case.name)))?;
                let cases = names.into_iter().zip(&variant.cases).map(|(name, case)| self.case(name, case.ty));
                Shape::Variant(cases.collect::<Result<_, _>>()?)
            }
            TypeDefKind::Result(result) => {
                Shape::Result([self.case(field_name("ok"), result.ok)?, self.case(field_name("err"), result.err)?])
            }
            TypeDefKind::Resource | TypeDefKind::Handle(_) => {
                return Err(invalid!("it passes a resource, which cannot outlive a call; pass an id instead"));
            }
            other => return Err(invalid!("it uses a `{}` type, which WASI 0.2 lacks; use a list", other.as_str())),
        }))
    }

    fn fields<'f>(
        &mut self,
        fields: impl Iterator<Item = (&'f str, &'f Docs, Type)> + Clone,
    ) -> Result<Vec<Field>, Invalid> {
        let names = distinct(fields.clone().map(|(name, ..)| field_name(name)))?;
        let field = |(name, (_, docs, ty)): (Name, (_, &Docs, Type))| {
            let shape = self.shape(ty)?;
            let shape = if names_an_id(&name.wit) { as_id(shape) } else { shape };
            Ok(Field { name, docs: prose(docs), shape })
        };
        names.into_iter().zip(fields).map(field).collect()
    }

    fn case(&mut self, name: Name, payload: Option<Type>) -> Result<Case, Invalid> {
        Ok(Case { name, payload: payload.map(|ty| self.shape(ty)).transpose()? })
    }

    fn case_name(&self, wit: &str) -> Name {
        let json = match self.enum_case {
            EnumCase::Kebab => wit.to_owned(),
            EnumCase::Snake => wit.to_snake_case(),
        };
        Name { wit: wit.to_owned(), json, folded: fold(wit) }
    }
}

fn field_name(wit: &str) -> Name {
    Name { wit: wit.to_owned(), json: wit.to_lower_camel_case(), folded: fold(wit) }
}

/// Input ignores case and separators, so names that differ only in those would be ambiguous.
fn distinct(names: impl Iterator<Item = Name>) -> Result<Vec<Name>, Invalid> {
    let names: Vec<Name> = names.collect();
    let mut seen = HashSet::new();
    if let Some(twin) = names.iter().find(|name| !seen.insert(&name.folded)) {
        return Err(invalid!("`{}` differs from a name beside it only by hyphens; rename it", twin.wit));
    }
    Ok(names)
}

fn names_an_id(name: &str) -> bool {
    matches!(name.rsplit('-').next(), Some("id" | "ids" | "ref" | "refs"))
}

fn as_id(shape: Arc<Shape>) -> Arc<Shape> {
    match &*shape {
        Shape::Text => Arc::new(Shape::Id),
        Shape::Option(inner) => Arc::new(Shape::Option(as_id(inner.clone()))),
        Shape::List(item) => Arc::new(Shape::List(as_id(item.clone()))),
        _ => shape,
    }
}

/// A doc comment with the line breaks inside its paragraphs removed.
fn prose(docs: &Docs) -> String {
    let text = docs.contents.as_deref().unwrap_or_default();
    let paragraphs = text.split("\n\n").map(|paragraph| paragraph.split_whitespace().collect::<Vec<_>>().join(" "));
    paragraphs.filter(|paragraph| !paragraph.is_empty()).collect::<Vec<_>>().join("\n\n")
}
