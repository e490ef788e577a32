//! JSON for plain data, which nearly all arguments and results are. It is several times quicker
//! than `JSON.stringify` with a replacer, which the prelude uses for everything else.

use rquickjs::{Filter, Function, Object, Result, Type, Value};

use super::Text;

/// Anything deeper may be a cycle.
const MAX_DEPTH: usize = 24;

pub(super) fn add_to(native: &Object<'_>) -> Result<()> {
    native.set("plainJson", Function::new(native.ctx().clone(), plain_json))
}

/// None unless the value is made only of plain objects, arrays, strings, booleans, null and integers.
/// `prototype` is `Object.prototype`.
fn plain_json<'js>(value: Value<'js>, prototype: Object<'js>) -> Result<Option<String>> {
    let mut json = Vec::with_capacity(256);
    Ok(write(&mut json, &value, &prototype, 0)?.then(|| String::from_utf8(json).ok()).flatten())
}

fn write<'js>(json: &mut Vec<u8>, value: &Value<'js>, prototype: &Object<'js>, depth: usize) -> Result<bool> {
    let written = match (value.type_of(), value.as_object()) {
        _ if depth > MAX_DEPTH => return Ok(false),
        (Type::Null | Type::Undefined, _) => serde_json::to_writer(json, &()),
        (Type::Bool, _) => serde_json::to_writer(json, &value.as_bool()),
        (Type::Int, _) => serde_json::to_writer(json, &value.as_int()),
        (Type::String, _) => serde_json::to_writer(json, &value.get::<Text>()?.0),
        (Type::Array, Some(array)) => {
            json.push(b'[');
            for index in 0..array.get::<_, u32>("length")? {
                if !write(json, &array.get(index)?, prototype, depth + 1)? {
                    return Ok(false);
                }
                json.push(b',');
            }
            return Ok(close(json, b']'));
        }
        (Type::Object, Some(object)) if object.get_prototype().as_ref() == Some(prototype) => {
            json.push(b'{');
            for member in object.own_props::<rquickjs::String, Value>(Filter::new().string().enum_only()) {
                let (name, member) = member?;
                if member.is_undefined() {
                    continue;
                }
                let named =
                    serde_json::to_writer(&mut *json, &name.into_value().get::<Text>()?.0).map(|()| json.push(b':'));
                if named.is_err() || !write(json, &member, prototype, depth + 1)? {
                    return Ok(false);
                }
                json.push(b',');
            }
            return Ok(close(json, b'}'));
        }
        _ => return Ok(false),
    };
    Ok(written.is_ok())
}

fn close(json: &mut Vec<u8>, bracket: u8) -> bool {
    json.pop_if(|last| *last == b',');
    json.push(bracket);
    true
}
