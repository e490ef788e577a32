//! Reads the few fields of a record that its indexes need, and only checks the rest.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

/// Some of a record's top-level fields.
pub(crate) struct Fields<'a>(Vec<(Cow<'a, str>, Value)>);

impl<'a> Fields<'a> {
    /// Fails on whatever would not parse whole, so that every stored record can be redacted.
    pub(crate) fn read(body: &'a str, is_wanted: impl Fn(&str) -> bool) -> serde_json::Result<Self> {
        let mut json = serde_json::Deserializer::from_str(body);
        let fields = json.deserialize_map(Picker(is_wanted))?;
        json.end().map(|()| fields)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(known, _)| known == name)
    }

    /// Visits the values at a dotted path, which looks through lists.
    pub(crate) fn each_leaf_at<'v>(&'v self, path: &str, visit: &mut impl FnMut(&'v Value)) {
        fn walk<'v>(value: Option<&'v Value>, path: Option<&str>, visit: &mut impl FnMut(&'v Value)) {
            match (value, path) {
                (Some(Value::Array(items)), _) => items.iter().for_each(|item| walk(Some(item), path, visit)),
                (Some(Value::Object(fields)), Some(path)) => {
                    let (name, rest) = first_step(path);
                    walk(fields.get(name), rest, visit);
                }
                (Some(leaf), None) => visit(leaf),
                _ => {}
            }
        }
        let (name, rest) = first_step(path);
        walk(self.0.iter().rfind(|(known, _)| known == name).map(|(_, value)| value), rest, visit);
    }
}

pub(crate) fn first_step(path: &str) -> (&str, Option<&str>) {
    // Paths are short, so setting up `split_once` would cost more than the search.
    path.bytes().position(|byte| byte == b'.').map_or((path, None), |dot| (&path[..dot], Some(&path[dot + 1..])))
}

struct Picker<IsWanted>(IsWanted);

/// A string that is copied only if it has escapes.
#[derive(serde::Deserialize)]
pub(crate) struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de, IsWanted: Fn(&str) -> bool> Visitor<'de> for Picker<IsWanted> {
    type Value = Fields<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields<'de>, A::Error> {
        let mut fields = Vec::new();
        while let Some(Text(name)) = map.next_key()? {
            if self.0(&name) {
                fields.push((name, map.next_value()?));
            } else {
                map.next_value::<Checked>()?;
            }
        }
        Ok(Fields(fields))
    }
}

/// Any value, parsed and dropped. `IgnoredAny` would let through what `Value` later refuses: endless
/// nesting, half a surrogate pair, a number out of range.
struct Checked;

impl<'de> Deserialize<'de> for Checked {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($visit:ident($($value:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $value)?) -> Result<Self, E> { Ok(self) })*
    };
}

impl<'de> Visitor<'de> for Checked {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        while map.next_entry::<Self, Self>()?.is_some() {}
        Ok(self)
    }
}
