//! The options of a store's URL that are Witmoot's own.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::{Error, Result};

pub(super) const DEFAULT_SCHEMA: &str = "witmoot";
const MAX_SCHEMA_BYTES: usize = 63;

pub(super) struct Options {
    pub(super) schema: String,
    pub(super) pool_size: usize,
    /// How long the server may be silent in an ordinary call.
    pub(super) patience: Duration,
    /// Whether each transaction may get another of the server's sessions, so that statements cannot be prepared.
    /// None leaves it to each connection to find out.
    pub(super) is_behind_pooler: Option<bool>,
}

impl Default for Options {
    fn default() -> Self {
        Self { schema: DEFAULT_SCHEMA.into(), pool_size: 12, patience: Duration::from_secs(10), is_behind_pooler: None }
    }
}

impl Options {
    /// Returns whether it is one of these. The names are Prisma's where it has one, as hosting services print those.
    pub(super) fn set(&mut self, name: &str, value: &str) -> Result<bool> {
        let refuse = |expected: &str| Error::Invalid(format!("the URL's option `{name}` takes {expected}"));
        let number = |range: RangeInclusive<u16>| {
            let expected = format!("a number from {} to {}", range.start(), range.end());
            value.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| refuse(&expected))
        };
        let fits = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
        match name {
            "connection_limit" => self.pool_size = number(4..=1000)?.into(),
            "socket_timeout" => self.patience = Duration::from_secs(number(1..=600)?.into()),
            "pgbouncer" => self.is_behind_pooler = Some(value.parse().map_err(|_| refuse("true or false"))?),
            "schema" if value == "public" => {
                return Err(refuse("a schema for Witmoot alone, as others can often read `public`"));
            }
            "schema" if (1..=MAX_SCHEMA_BYTES).contains(&value.len()) && value.bytes().all(fits) => {
                self.schema = value.into()
            }
            "schema" => return Err(refuse("up to 63 lower-case letters, digits and `_`")),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn qualify(&self, sql: &str) -> String {
        sql.replace("witmoot.", &format!("\"{}\".", self.schema))
    }
}
