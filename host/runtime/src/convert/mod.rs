//! JSON to and from WIT values.

mod canonical;
mod from_json;
mod to_json;

use wasmtime::component::Val;
use witmoot_catalog::{Function, Shape};

pub(crate) use self::canonical::canonical;
use self::from_json::{Reader, Unknown};
use self::to_json::{Nones, Writer};
use crate::failure::{code, excerpt};
use crate::limits::Limit;
use crate::{Failure, Limits};

const MAX_MESSAGE_CHARS: usize = 4_000;

/// A call's JSON object as the function's parameters. Fails with what is wrong, and where.
pub(crate) fn arguments(function: &Function, json: &str) -> Result<Vec<Val>, String> {
    if function.foreign.is_some() {
        return match serde_json::from_str::<Option<serde_json::Map<_, _>>>(json) {
            Ok(given) => Ok(vec![Val::String(given.map_or("{}", |_| json).to_owned())]),
            Err(error) => Err(format!("the arguments must be one JSON object: {}", excerpt(&error.to_string(), 200))),
        };
    }
    let json = serde_json::from_str(json).map_err(|error| format!("the arguments are not JSON: {error}"))?;
    let fields = Reader(Unknown::Refuse).arguments(&function.input, json).map_err(|problem| problem.to_string())?;
    Ok(if function.takes_record {
        vec![Val::Record(fields)]
    } else {
        fields.into_iter().map(|field| field.1).collect()
    })
}

/// What a function returned, as JSON. An `err` becomes a failure.
pub(crate) fn outcome(function: &Function, returned: Option<&Val>, limits: &Limits) -> Result<String, Failure> {
    let json = |shape: Option<&Shape>, value: Option<&Val>| {
        let mut writer = Writer::new(Nones::Null, limits.output);
        writer.optional(shape, value).map_err(|unwritable| unwritable.explain(limits)).map(|()| writer.finish())
    };
    match (function.result.as_deref(), returned) {
        (Some(Shape::Result([ok, _])), Some(Val::Result(Ok(value)))) => json(ok.payload.as_deref(), value.as_deref()),
        (Some(Shape::Result([_, err])), Some(Val::Result(Err(value)))) => {
            Err(failure(err.payload.as_deref(), json(err.payload.as_deref(), value.as_deref())?))
        }
        (shape, value) => json(shape, value),
    }
}

/// Finds a code and a message in an error value of any type.
fn failure(shape: Option<&Shape>, payload: String) -> Failure {
    let value: serde_json::Value = serde_json::from_str(&payload).unwrap_or_default();
    let (code, message) = match shape {
        None => (None, Some("the operation gave no reason")),
        Some(Shape::Enum(_)) => (value.as_str(), value.as_str()),
        Some(Shape::Variant(_)) => {
            let (tag, val) = (value["tag"].as_str(), &value["val"]);
            (tag, val.as_str().or(val["message"].as_str()).or(tag.filter(|_| val.is_null())))
        }
        Some(_) => (value["code"].as_str(), value.as_str().or(value["message"].as_str())),
    };
    let code = excerpt(code.unwrap_or(code::FAILED), 64);
    let failure = Failure::new(&code, excerpt(message.unwrap_or(&payload), MAX_MESSAGE_CHARS));
    Failure { payload: shape.map(|_| payload), ..failure }
}

/// An importer's parameters as a call's JSON object. Fields that are none are left out, so that a
/// provider which is older than the importer need not know them.
pub(crate) fn imported_call(function: &Function, parameters: &[Val], limits: &Limits) -> Result<String, Failure> {
    let mut writer = Writer::new(Nones::Omit, limits.input);
    let written = match parameters {
        [Val::Record(fields)] if function.takes_record => writer.object(&function.input, fields.iter().map(|f| &f.1)),
        _ => writer.object(&function.input, parameters.iter()),
    };
    written.map(|()| writer.finish()).map_err(|unwritable| match unwritable {
        to_json::Unwritable::TooLarge => limits.exceeded(Limit::Input, "the call's argument"),
        other => other.explain(limits),
    })
}

/// A call's outcome as the value that the importer was built to expect. Fields that the provider has
/// gained since are dropped. Fails if that type has no room for the outcome.
pub(crate) fn imported_result(function: &Function, outcome: Result<String, Failure>) -> Result<Option<Val>, Failure> {
    let read = |shape: Option<&Shape>, json: &str| {
        let Some(shape) = shape else { return Ok(None) };
        let json = serde_json::from_str(json).map_err(|error| error.to_string())?;
        Reader(Unknown::Ignore).value(shape, json).map(Some).map_err(|problem| problem.to_string())
    };
    let misfit = |problem: String| {
        let message =
            format!("what `{}` returns no longer fits the plugin that imports it: {problem}", function.wit_name);
        Failure::new(code::CRASHED, format!("{message}; build that plugin again"))
    };
    match (function.result.as_deref(), outcome) {
        (Some(Shape::Result([ok, _])), Ok(json)) => {
            Ok(Some(Val::Result(Ok(read(ok.payload.as_deref(), &json).map_err(misfit)?.map(Box::new)))))
        }
        (Some(Shape::Result([_, err])), Err(failure)) => {
            let general = serde_json::json!({"code": failure.code, "message": failure.message});
            let forms = failure.payload.iter().cloned().chain([general.to_string(), general["message"].to_string()]);
            let value = forms.into_iter().find_map(|json| read(err.payload.as_deref(), &json).ok());
            value.map(|value| Some(Val::Result(Err(value.map(Box::new))))).ok_or(failure)
        }
        (shape, outcome) => read(shape, &outcome?).map_err(misfit),
    }
}
