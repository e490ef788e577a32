//! Reads JSON into WIT values. It forgives whatever has only one meaning.

use std::borrow::Cow;
use std::fmt;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use wasmtime::component::Val;
use witmoot_catalog::{Case, Field, Integer, Name, Shape, fold, misspelt};

use crate::failure::excerpt;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
const QUOTED_CHARS: usize = 60;

/// Values stay unparsed text until their shape is known, so a `json` field is passed on untouched.
#[derive(Clone, Copy)]
pub(super) struct Reader(pub(super) Unknown);

/// What to do with a field that the shape lacks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unknown {
    Refuse,
    Ignore,
}

pub(super) struct Problem {
    /// Built from the inside out, so that nothing is spent on it until something is wrong.
    path: String,
    complaint: String,
}

type Result<T> = std::result::Result<T, Problem>;

impl Reader {
    pub(super) fn arguments(self, fields: &[Field], json: &RawValue) -> Result<Vec<(String, Val)>> {
        let members = if is_null(json) { Some(Members(Vec::new())) } else { parse(json) };
        self.record(fields, members.ok_or_else(|| wrong("must be one object", json))?)
    }

    pub(super) fn value(self, shape: &Shape, json: &RawValue) -> Result<Val> {
        let expected = || wrong(&format!("must be {}", expectation(shape)), json);
        let items = || parse::<Vec<&RawValue>>(json).ok_or_else(expected);
        let nth =
            |index: usize, shape, json| self.value(shape, json).map_err(|p: Problem| p.within(&format!("[{index}]")));
        Ok(match shape {
            Shape::Bool => Val::Bool(parse(json).ok_or_else(expected)?),
            Shape::Integer(kind) => integer(*kind, json).ok_or_else(expected)?,
            Shape::Float32 => Val::Float32(float(json, f32::is_finite).ok_or_else(expected)?),
            Shape::Float64 => Val::Float64(float(json, f64::is_finite).ok_or_else(expected)?),
            Shape::Char => Val::Char(text(json).and_then(|text| text.parse().ok()).ok_or_else(expected)?),
            Shape::Text => Val::String(text(json).ok_or_else(expected)?),
            Shape::Id => Val::String(text(json).or_else(|| Some(whole(json)?.to_string())).ok_or_else(expected)?),
            Shape::Json => Val::String(json.get().to_owned()),
            Shape::Bytes => {
                let bytes = text(json).map_or_else(|| parse(json), |text| BASE64.decode(text).ok());
                Val::List(bytes.ok_or_else(expected)?.into_iter().map(Val::U8).collect())
            }
            Shape::List(item) => Val::List(
                items()?.into_iter().enumerate().map(|(at, json)| nth(at, item, json)).collect::<Result<_>>()?,
            ),
            Shape::Tuple(shapes) => {
                let items = Some(items()?).filter(|items| items.len() == shapes.len()).ok_or_else(expected)?;
                let pairs = shapes.iter().zip(items).enumerate();
                Val::Tuple(pairs.map(|(at, (shape, json))| nth(at, shape, json)).collect::<Result<_>>()?)
            }
            Shape::Record(fields) => Val::Record(self.record(fields, parse(json).ok_or_else(expected)?)?),
            Shape::Enum(names) => {
                let flag = || parse::<bool>(json).map(|flag| flag.to_string());
                let given = text(json).or_else(flag);
                let found = given.and_then(|given| position(names.iter(), &given));
                Val::Enum(names[found.ok_or_else(expected)?].wit.clone())
            }
            Shape::Flags(names) => Val::Flags(self.flags(names, json)?.ok_or_else(expected)?),
            Shape::Variant(cases) => {
                let (index, payload) = self.case(cases, json)?.ok_or_else(expected)?;
                Val::Variant(cases[index].name.wit.clone(), payload)
            }
            Shape::Result(cases) => match self.case(cases, json)?.ok_or_else(expected)? {
                (0, payload) => Val::Result(Ok(payload)),
                (_, payload) => Val::Result(Err(payload)),
            },
            Shape::Option(_) if is_null(json) => Val::Option(None),
            Shape::Option(inner) if inner.is_option() => match tagged(json).ok_or_else(expected)? {
                (tag, _) if fold(&tag) == "none" => Val::Option(None),
                (tag, val) if fold(&tag) == "some" => Val::Option(Some(Box::new(self.value(inner, val)?))),
                _ => return Err(expected()),
            },
            Shape::Option(inner) => Val::Option(Some(Box::new(self.value(inner, json)?))),
        })
    }

    fn record(self, fields: &[Field], Members(members): Members) -> Result<Vec<(String, Val)>> {
        let (mut given, mut stranger) = (vec![None; fields.len()], None);
        for (name, json) in members {
            match position(fields.iter().map(|field| &field.name), &name) {
                Some(index) if given[index].replace(json).is_some() => {
                    return Err(complain("is given twice".into()).within(&fields[index].name.json));
                }
                None if self.0 == Unknown::Refuse => drop(stranger.get_or_insert(name)),
                _ => {}
            }
        }
        if let Some(name) = stranger {
            let mut problem = unknown(&name, fields.iter().map(|field| &field.name));
            if let Some((field, _)) =
                fields.iter().zip(&given).find(|(field, json)| json.is_none() && !field.shape.is_option())
            {
                problem.complaint += &format!(", and `{}` is missing", field.name.json);
            }
            return Err(problem);
        }
        let read = |(field, json): (&Field, Option<&RawValue>)| {
            let value = match json {
                Some(json) => self.value(&field.shape, json),
                None if field.shape.is_option() => Ok(Val::Option(None)),
                None => Err(complain("is missing".into())),
            };
            Ok((field.name.wit.clone(), value.map_err(|problem| problem.within(&field.name.json))?))
        };
        fields.iter().zip(given).map(read).collect()
    }

    /// An object of booleans, or a list of the names that are set. None if it is neither.
    fn flags(self, names: &[Name], json: &RawValue) -> Result<Option<Vec<String>>> {
        let listed = || Some(parse::<Vec<String>>(json)?.into_iter().map(|name| (name, true)).collect());
        let as_object =
            || parse::<Members>(json)?.0.into_iter().map(|(name, set)| Some((name.into(), parse(set)?))).collect();
        let Some(given): Option<Vec<(String, bool)>> = listed().or_else(as_object) else { return Ok(None) };
        let mut set = vec![false; names.len()];
        for (name, is_set) in given {
            match position(names.iter(), &name) {
                Some(index) => set[index] = is_set,
                None if self.0 == Unknown::Refuse => return Err(unknown(&name, names.iter())),
                None => {}
            }
        }
        Ok(Some(names.iter().zip(set).filter(|(_, is_set)| *is_set).map(|(name, _)| name.wit.clone()).collect()))
    }

    /// Which case, and its payload. None if the JSON names no case.
    fn case(self, cases: &[Case], json: &RawValue) -> Result<Option<(usize, Option<Box<Val>>)>> {
        let Some((tag, val)) = tagged(json) else { return Ok(None) };
        let Some(index) = position(cases.iter().map(|case| &case.name), &tag) else { return Ok(None) };
        let payload = match &cases[index].payload {
            Some(shape) => self.value(shape, val).map(|value| Some(Box::new(value))),
            None if is_null(val) || self.0 == Unknown::Ignore => Ok(None),
            None => Err(wrong(&format!("must be left out for \"{}\"", cases[index].name.json), val)),
        };
        Ok(Some((index, payload.map_err(|problem| problem.within("val"))?)))
    }
}

fn position<'a>(mut names: impl Iterator<Item = &'a Name> + Clone, given: &str) -> Option<usize> {
    names.clone().position(|name| name.json == given).or_else(|| {
        let folded = fold(given);
        names.position(|name| name.folded == folded)
    })
}

/// `{tag, val}`, or the tag alone.
fn tagged(json: &RawValue) -> Option<(String, &RawValue)> {
    let (mut tag, mut val) = (text(json), RawValue::NULL);
    for (name, member) in parse::<Members>(json).map(|members| members.0).unwrap_or_default() {
        match fold(&name).as_str() {
            "tag" => tag = text(member),
            "val" => val = member,
            _ => return None,
        }
    }
    Some((tag?, val))
}

fn integer(kind: Integer, json: &RawValue) -> Option<Val> {
    let number = whole(json).or_else(|| text(json)?.parse().ok())?;
    Some(match kind {
        Integer::U8 => Val::U8(number.try_into().ok()?),
        Integer::U16 => Val::U16(number.try_into().ok()?),
        Integer::U32 => Val::U32(number.try_into().ok()?),
        Integer::U64 => Val::U64(number.try_into().ok()?),
        Integer::S8 => Val::S8(number.try_into().ok()?),
        Integer::S16 => Val::S16(number.try_into().ok()?),
        Integer::S32 => Val::S32(number.try_into().ok()?),
        Integer::S64 => Val::S64(number.try_into().ok()?),
    })
}

/// A JSON number with no fraction, which may be spelt `3.0` or `1e3`.
fn whole(json: &RawValue) -> Option<i128> {
    let is_exact = |number: &f64| number.fract() == 0.0 && number.abs() <= Integer::MAX_SAFE as f64;
    json.get().parse().ok().or_else(|| parse::<f64>(json).filter(is_exact).map(|number| number as i128))
}

/// A number that the type can hold, or one of the words that JSON has no number for.
fn float<Float: std::str::FromStr + Copy>(json: &RawValue, is_finite: fn(Float) -> bool) -> Option<Float> {
    match json.get() {
        word @ ("\"NaN\"" | "\"Infinity\"" | "\"-Infinity\"") => word.trim_matches('"').parse().ok(),
        number => number.parse().ok().filter(|number| is_finite(*number)),
    }
}

/// JavaScript cuts strings between the halves of a character. Such a half becomes U+FFFD.
fn text(json: &RawValue) -> Option<String> {
    struct Lossy;
    impl Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> std::result::Result<String, E> {
            let half = |chunk: &std::str::Utf8Chunk| if chunk.invalid() == [0xED] { "\u{FFFD}" } else { "" };
            Ok(bytes.utf8_chunks().flat_map(|chunk| [chunk.valid(), half(&chunk)]).collect())
        }
    }
    serde_json::Deserializer::from_str(json.get()).deserialize_bytes(Lossy).ok()
}

fn parse<'a, T: Deserialize<'a>>(json: &'a RawValue) -> Option<T> {
    serde_json::from_str(json.get()).ok()
}

fn is_null(json: &RawValue) -> bool {
    json.get() == "null"
}

/// An object's members in their order, with repeats kept so that they can be refused.
pub(super) struct Members<'a>(pub(super) Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

fn expectation(shape: &Shape) -> String {
    match shape {
        Shape::Bool => "true or false".into(),
        Shape::Integer(kind) => format!("a whole number from {} to {}", kind.range().start(), kind.range().end()),
        Shape::Float32 | Shape::Float64 => "a number".into(),
        Shape::Char => "one character".into(),
        Shape::Text => "a string".into(),
        Shape::Id => "a string or a whole number".into(),
        Shape::Bytes => "bytes in base64".into(),
        Shape::List(_) => format!("a list, {}", shape.expectation()),
        other => other.expectation(),
    }
}

fn complain(complaint: String) -> Problem {
    Problem { path: String::new(), complaint }
}

fn wrong(requirement: &str, json: &RawValue) -> Problem {
    complain(format!("{requirement}, not {}", excerpt(json.get(), QUOTED_CHARS)))
}

fn unknown<'a>(given: &str, names: impl Iterator<Item = &'a Name>) -> Problem {
    let hint = misspelt(given, names.map(|name| &*name.json)).map(|name| format!(" (the nearest is `{name}`)"));
    complain(format!("is not a known field{}", hint.unwrap_or_default())).within(&excerpt(given, QUOTED_CHARS))
}

impl Problem {
    fn within(mut self, step: &str) -> Self {
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        self.path = format!("{step}{dot}{}", self.path);
        self
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.as_str() {
            "" => write!(f, "the value {}", self.complaint),
            path => write!(f, "`{path}` {}", self.complaint),
        }
    }
}
