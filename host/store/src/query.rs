//! Questions that a collection answers, and their answers.

use crate::{Error, Result};

const MAX_PAGE_ROWS: u32 = 1_000;

/// A value in an index. Flags sort before numbers, and numbers before text.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Flag(bool),
    Number(f64),
    Text(String),
}

/// A stretch of one index, or of the keys. The bounds apply to the first field after `equals`.
#[derive(Clone, Debug, Default)]
pub struct Range {
    pub index: Option<String>,
    pub equals: Vec<Value>,
    pub min: Option<Value>,
    pub max: Option<Value>,
    pub prefix: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Paging {
    pub descending: bool,
    /// The `next` of the page before.
    pub after: Option<String>,
    pub offset: u32,
    pub limit: u32,
}

#[derive(Clone, Debug)]
pub struct Search<'a> {
    /// Plain words, never syntax.
    pub text: &'a str,
    pub matching: Matching,
    pub offset: u32,
    pub limit: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Matching {
    All,
    Any,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub key: String,
    pub body: String,
    /// The ledger entry that wrote this version.
    pub seq: u64,
    pub redacted: bool,
}

#[derive(Debug, Default)]
pub struct Page {
    pub rows: Vec<Row>,
    pub next: Option<String>,
}

#[derive(Debug)]
pub struct Hit {
    pub row: Row,
    pub score: f64,
}

pub(crate) fn check_limit(limit: u32) -> Result<()> {
    match limit {
        1..=MAX_PAGE_ROWS => Ok(()),
        _ => Err(Error::Invalid(format!("a page holds 1 to {MAX_PAGE_ROWS} rows, not {limit}"))),
    }
}
