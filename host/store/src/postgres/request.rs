//! Statements with their values, and the rows that come back.

use std::borrow::Cow;

use tokio_postgres::types::{FromSql, ToSql, Type};

use crate::Result;
use crate::error::damaged_row;

/// In its SQL, `witmoot.` stands for the schema.
pub(super) enum Request {
    /// Any number of statements that take no values and return no rows.
    Script(Cow<'static, str>),
    Statement(Cow<'static, str>, Vec<Param>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Param {
    Int(i64),
    Bytes(Option<Vec<u8>>),
    /// The server's `text`, which only our own ASCII is kept as.
    Ascii(String),
    Ints(Vec<i64>),
    Blobs(Vec<Option<Vec<u8>>>),
}

pub(super) struct Cells(pub(super) tokio_postgres::Row);

/// The bytes of a `text` or a `bytea`.
struct Raw<'a>(&'a [u8]);

macro_rules! params {
    ($($value:expr),* $(,)?) => { vec![$($crate::postgres::request::Param::from($value)),*] };
}

pub(super) use params;

impl Request {
    pub(super) fn new(sql: impl Into<Cow<'static, str>>, params: Vec<Param>) -> Self {
        Self::Statement(sql.into(), params)
    }

    pub(super) fn script(sql: impl Into<Cow<'static, str>>) -> Self {
        Self::Script(sql.into())
    }
}

impl Param {
    pub(super) fn typed(&self) -> (&(dyn ToSql + Sync), Type) {
        match self {
            Self::Int(value) => (value, Type::INT8),
            Self::Bytes(value) => (value, Type::BYTEA),
            Self::Ascii(value) => (value, Type::TEXT),
            Self::Ints(values) => (values, Type::INT8_ARRAY),
            Self::Blobs(values) => (values, Type::BYTEA_ARRAY),
        }
    }
}

impl From<i64> for Param {
    fn from(value: i64) -> Self {
        Self::Int(value)
    }
}

impl From<u32> for Param {
    fn from(value: u32) -> Self {
        Self::Int(value.into())
    }
}

impl From<&[u8]> for Param {
    fn from(value: &[u8]) -> Self {
        Some(value).into()
    }
}

impl From<Option<&[u8]>> for Param {
    fn from(value: Option<&[u8]>) -> Self {
        Self::Bytes(value.map(<[u8]>::to_vec))
    }
}

impl From<&str> for Param {
    fn from(value: &str) -> Self {
        value.as_bytes().into()
    }
}

impl From<Option<&str>> for Param {
    fn from(value: Option<&str>) -> Self {
        value.map(str::as_bytes).into()
    }
}

impl Cells {
    pub(super) fn get<'a, T: FromSql<'a>>(&'a self, column: usize) -> Result<T> {
        self.0.try_get(column).map_err(damaged_row)
    }

    pub(super) fn int(&self, column: usize) -> Result<i64> {
        self.get(column)
    }

    pub(super) fn bytes(&self, column: usize) -> Result<&[u8]> {
        self.get(column).map(|Raw(bytes)| bytes)
    }

    pub(super) fn text(&self, column: usize) -> Result<&str> {
        str::from_utf8(self.bytes(column)?).map_err(damaged_row)
    }

    pub(super) fn text_or_null(&self, column: usize) -> Result<Option<&str>> {
        let raw: Option<Raw> = self.get(column)?;
        raw.map(|Raw(bytes)| str::from_utf8(bytes).map_err(damaged_row)).transpose()
    }
}

impl<'a> FromSql<'a> for Raw<'a> {
    fn from_sql(_: &Type, bytes: &'a [u8]) -> Result<Self, Box<dyn std::error::Error + Sync + Send>> {
        Ok(Self(bytes))
    }

    fn accepts(kind: &Type) -> bool {
        [Type::BYTEA, Type::TEXT].contains(kind)
    }
}
