//! Scripts written in Rust. Build one as a `cdylib` for `wasm32-wasip2`, and run it with
//! `witmoot exec chain.wasm`.
//!
//! ```ignore
//! use witmoot_sdk::script::{self, Failure};
//! use witmoot_sdk::serde_json::{Value, json};
//!
//! witmoot_sdk::script!(run);
//!
//! fn run() -> Result<Value, Failure> {
//!     script::call("thought.forward", &json!({ "content": "Measure first." }))
//! }
//! ```

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use bindings::witmoot::script::operations::Failure;

/// The bindings of `witmoot:script`, which also offer overlapping calls and the catalog.
pub mod bindings {
    wit_bindgen::generate!({
        path: ["../../wit/host", "../../wit/script"],
        world: "witmoot:script/script@0.1.0",
        with: { "witmoot:host/types@0.1.0": crate::host::types, "witmoot:host/log@0.1.0": crate::host::log },
        pub_export_macro: true,
        export_macro_name: "export_script",
    });
}

use bindings::witmoot::script::operations;

/// Calls an operation and waits for its result.
pub fn call<T: DeserializeOwned>(operation: &str, arguments: &impl Serialize) -> Result<T, Failure> {
    let arguments = serde_json::to_string(arguments).map_err(|error| unexpected_json(operation, &error))?;
    serde_json::from_str(&operations::call(operation, &arguments)?).map_err(|error| unexpected_json(operation, &error))
}

/// Makes all of the calls in one transaction, or none of them.
pub fn batch<T: DeserializeOwned>(calls: &[(&str, impl Serialize)]) -> Result<Vec<T>, Failure> {
    let requests = calls.iter().map(|(operation, arguments)| {
        let arguments = serde_json::to_string(arguments).map_err(|error| unexpected_json(operation, &error))?;
        Ok(operations::Request { operation: (*operation).to_owned(), arguments })
    });
    let results = operations::batch(&requests.collect::<Result<Vec<_>, Failure>>()?)?;
    let parsed = calls.iter().zip(results).map(|((operation, _), result)| {
        serde_json::from_str(&result).map_err(|error| unexpected_json(operation, &error))
    });
    parsed.collect()
}

/// Exports a `fn() -> Result<impl Serialize, E>` as the script. `E` is a [`Failure`], an
/// [`Error`](crate::Error) or a `String`.
#[macro_export]
macro_rules! script {
    ($run:path) => {
        const _: () = {
            struct Script;
            impl $crate::script::bindings::Guest for Script {
                fn run() -> ::core::result::Result<String, String> {
                    $crate::script::reply($run())
                }
            }
    $crate::script::bindings::export_script!(Script with_types_in $crate::script::bindings);
        };
    };
}

#[doc(hidden)]
pub fn reply(outcome: Result<impl Serialize, impl Into<String>>) -> Result<String, String> {
    serde_json::to_string(&outcome.map_err(Into::into)?).map_err(|error| format!("The result is not JSON: {error}."))
}

impl From<Failure> for String {
    fn from(failure: Failure) -> Self {
        format!("{}: {}", failure.operation, failure.message)
    }
}

impl From<crate::Error> for String {
    fn from(error: crate::Error) -> Self {
        error.message
    }
}

fn unexpected_json(operation: &str, error: &serde_json::Error) -> Failure {
    let message = format!("Unexpected JSON: {error}.");
    Failure { code: "internal".into(), message, operation: operation.to_owned(), payload: None }
}
