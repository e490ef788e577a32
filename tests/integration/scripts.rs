//! Scripts: the forms that they take, what they can use, and how they fail.

mod calls;
mod errors;
mod forms;
mod globals;

use serde_json::Value;

use crate::harness::Witmoot;

/// A script's reply, on an empty store.
fn run(source: &str) -> Value {
    Witmoot::new().reply(source)
}

/// Each script must succeed with its result.
#[track_caller]
fn check_results(cases: impl IntoIterator<Item = (impl AsRef<str>, Value)>) {
    let wrong = cases.into_iter().filter_map(|(source, expected)| {
        let reply = run(source.as_ref());
        let right = reply["error"].is_null() && reply["result"] == expected;
        (!right).then(|| format!("{:.400}\n  expected {expected}, got {reply}\n", source.as_ref()))
    });
    let report: String = wrong.collect();
    assert!(report.is_empty(), "{report}");
}

/// Each script must fail with an error that holds all of its phrases.
#[track_caller]
fn check_errors(cases: &[(&str, &[&str])]) {
    let wrong = cases.iter().filter_map(|(source, phrases)| {
        let reply = run(source);
        let right = reply["error"].as_str().is_some_and(|error| phrases.iter().all(|phrase| error.contains(phrase)));
        (!right).then(|| format!("{source:.400}\n  expected an error with {phrases:?}, got {reply}\n"))
    });
    let report: String = wrong.collect();
    assert!(report.is_empty(), "{report}");
}
