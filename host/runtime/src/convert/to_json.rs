//! Writes WIT values as JSON.

use base64::Engine;
use serde::Serialize;
use serde_json::value::RawValue;
use wasmtime::component::Val;
use witmoot_catalog::{Field, Integer, Shape};

use crate::failure::code;
use crate::limits::Limit;
use crate::{Failure, Limits};

pub(super) struct Writer {
    json: Vec<u8>,
    nones: Nones,
    max_bytes: usize,
}

/// How to write a field that is none.
#[derive(PartialEq)]
pub(super) enum Nones {
    Null,
    Omit,
}

pub(super) enum Unwritable {
    TooLarge,
    NotJson,
    /// The component is not the one that its WIT describes.
    Misdescribed,
}

type Result<T = ()> = std::result::Result<T, Unwritable>;

impl Writer {
    pub(super) fn new(nones: Nones, max_bytes: usize) -> Self {
        Self { json: Vec::with_capacity(256), nones, max_bytes }
    }

    pub(super) fn finish(self) -> String {
        String::from_utf8(self.json).expect("only text was written")
    }

    pub(super) fn optional(&mut self, shape: Option<&Shape>, value: Option<&Val>) -> Result {
        match (shape, value) {
            (Some(shape), Some(value)) => self.value(shape, value),
            (None, None) => self.raw("null"),
            _ => Err(Unwritable::Misdescribed),
        }
    }

    pub(super) fn object<'a>(&mut self, fields: &[Field], values: impl Iterator<Item = &'a Val>) -> Result {
        let omits = self.nones == Nones::Omit;
        let members = fields.iter().zip(values).filter(|(_, value)| !(omits && matches!(value, Val::Option(None))));
        self.sequence(["{", "}"], members, |writer, (field, value)| {
            writer.key(&field.name.json)?;
            writer.value(&field.shape, value)
        })
    }

    fn value(&mut self, shape: &Shape, value: &Val) -> Result {
        match (shape, value) {
            (_, Val::Bool(flag)) => self.plain(flag),
            (_, Val::U8(number)) => self.plain(number),
            (_, Val::U16(number)) => self.plain(number),
            (_, Val::U32(number)) => self.plain(number),
            (_, Val::S8(number)) => self.plain(number),
            (_, Val::S16(number)) => self.plain(number),
            (_, Val::S32(number)) => self.plain(number),
            (_, Val::U64(number)) => self.wide((*number).into()),
            (_, Val::S64(number)) => self.wide((*number).into()),
            (_, Val::Float32(number)) => self.float(*number),
            (_, Val::Float64(number)) => self.float(*number),
            (_, Val::Char(character)) => self.plain(character),
            (Shape::Json, Val::String(json)) => {
                self.raw(serde_json::from_str::<&RawValue>(json).map_err(|_| Unwritable::NotJson)?.get())
            }
            (_, Val::String(text)) if text.len() > self.max_bytes => Err(Unwritable::TooLarge),
            (_, Val::String(text)) => self.plain(text),
            (Shape::Bytes, Val::List(items)) => {
                let byte =
                    |item: &Val| if let Val::U8(byte) = item { Ok(*byte) } else { Err(Unwritable::Misdescribed) };
                let bytes = items.iter().map(byte).collect::<Result<Vec<_>>>()?;
                self.plain(&base64::engine::general_purpose::STANDARD.encode(bytes))
            }
            (Shape::List(shape), Val::List(items)) => self.sequence(["[", "]"], items, |w, item| w.value(shape, item)),
            (Shape::Tuple(shapes), Val::Tuple(items)) => {
                self.sequence(["[", "]"], shapes.iter().zip(items), |w, (shape, item)| w.value(shape, item))
            }
            (Shape::Record(fields), Val::Record(values)) => self.object(fields, values.iter().map(|(_, value)| value)),
            (Shape::Enum(names), Val::Enum(wit)) => {
                self.plain(&names.iter().find(|name| name.wit == *wit).ok_or(Unwritable::Misdescribed)?.json)
            }
            (Shape::Flags(names), Val::Flags(set)) => {
                let omits = self.nones == Nones::Omit;
                let shown = names.iter().filter(|name| !omits || set.contains(&name.wit));
                self.sequence(["{", "}"], shown, |w, name| w.key(&name.json).and(w.plain(&set.contains(&name.wit))))
            }
            (Shape::Variant(cases), Val::Variant(wit, payload)) => {
                let case = cases.iter().find(|case| case.name.wit == *wit).ok_or(Unwritable::Misdescribed)?;
                self.tagged(&case.name.json, case.payload.as_deref(), payload.as_deref())
            }
            (Shape::Result([case, _]), Val::Result(Ok(payload)))
            | (Shape::Result([_, case]), Val::Result(Err(payload))) => {
                self.tagged(&case.name.json, case.payload.as_deref(), payload.as_deref())
            }
            (_, Val::Option(None)) => self.raw("null"),
            (Shape::Option(inner), Val::Option(Some(value))) => match inner.is_option() {
                true => self.tagged("some", Some(inner), Some(value)),
                false => self.value(inner, value),
            },
            _ => Err(Unwritable::Misdescribed),
        }
    }

    fn tagged(&mut self, tag: &str, shape: Option<&Shape>, payload: Option<&Val>) -> Result {
        self.raw("{\"tag\":")?;
        self.plain(tag)?;
        if payload.is_some() {
            self.raw(",\"val\":")?;
            self.optional(shape, payload)?;
        }
        self.raw("}")
    }

    fn wide(&mut self, number: i128) -> Result {
        if number.abs() <= Integer::MAX_SAFE { self.plain(&number) } else { self.plain(&number.to_string()) }
    }

    fn float(&mut self, number: impl Into<f64> + Serialize + Copy) -> Result {
        match number.into() {
            f64::INFINITY => self.plain("Infinity"),
            f64::NEG_INFINITY => self.plain("-Infinity"),
            wide if wide.is_nan() => self.plain("NaN"),
            _ => self.plain(&number),
        }
    }

    fn sequence<T>(
        &mut self,
        [open, close]: [&str; 2],
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Result,
    ) -> Result {
        self.raw(open)?;
        for (index, item) in items.into_iter().enumerate() {
            self.raw(if index == 0 { "" } else { "," })?;
            write(self, item)?;
        }
        self.raw(close)
    }

    fn key(&mut self, name: &str) -> Result {
        self.plain(name)?;
        self.raw(":")
    }

    fn plain(&mut self, value: &(impl Serialize + ?Sized)) -> Result {
        serde_json::to_writer(&mut self.json, value).map_err(|_| Unwritable::NotJson)?;
        self.raw("")
    }

    fn raw(&mut self, json: &str) -> Result {
        if self.json.len() + json.len() > self.max_bytes {
            return Err(Unwritable::TooLarge);
        }
        self.json.extend(json.as_bytes());
        Ok(())
    }
}

impl Unwritable {
    pub(super) fn explain(self, limits: &Limits) -> Failure {
        match self {
            Self::TooLarge => limits.exceeded(Limit::Output, "the plugin"),
            Self::NotJson => Failure::new(code::CRASHED, "the plugin put text that is not JSON in a `json` value"),
            Self::Misdescribed => Failure::new(code::CRASHED, "the plugin does not match its WIT; pack it again"),
        }
    }
}
