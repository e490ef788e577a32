//! An [`Entry`](crate::Entry) that borrows from its text, since copying would be most of the cost of reading it.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::fields::Text;

#[derive(Deserialize)]
pub(super) struct Attestation<'a> {
    pub(super) seq: u64,
    #[serde(borrow, rename = "summaryHash")]
    pub(super) summary_hash: Cow<'a, str>,
    #[serde(borrow)]
    pub(super) changes: Vec<AttestedChange<'a>>,
    #[serde(default)]
    pub(super) extensions: Map<String, Value>,
    #[serde(borrow)]
    pub(super) prev: Cow<'a, str>,
    // The rest is read only so that an entry which verifies can also be shown.
    #[serde(borrow, rename = "time")]
    _time: Text<'a>,
    #[serde(borrow, rename = "caller")]
    _caller: AttestedAuthor<'a>,
    #[serde(borrow, rename = "persona")]
    _persona: Option<Text<'a>>,
    #[serde(borrow, rename = "run")]
    _run: Option<Text<'a>>,
    #[serde(borrow, rename = "operations")]
    _operations: Vec<AttestedStep<'a>>,
}

#[derive(Deserialize)]
struct AttestedAuthor<'a> {
    #[serde(borrow, rename = "identity")]
    _identity: Text<'a>,
    #[serde(rename = "authenticated")]
    _authenticated: bool,
}

#[derive(Deserialize)]
struct AttestedStep<'a> {
    #[serde(borrow, rename = "name")]
    _name: Text<'a>,
    #[serde(borrow, rename = "component")]
    _component: Option<Text<'a>>,
}

#[derive(Deserialize)]
pub(super) struct AttestedChange<'a> {
    #[serde(borrow)]
    pub(super) collection: Cow<'a, str>,
    #[serde(borrow)]
    pub(super) key: Cow<'a, str>,
    #[serde(borrow)]
    pub(super) hash: Cow<'a, str>,
    #[serde(default)]
    pub(super) deleted: bool,
}
