//! Index values as bytes that sort in the same order, so that any back end can range over them.

use crate::{Error, Paging, Range, Result, Value};

const FLAG: u8 = 1;
const NUMBER: u8 = 2;
const TEXT: u8 = 3;
/// Greater than any tag and any byte of UTF-8.
const PAST: u8 = 0xFF;

pub(crate) fn push(key: &mut Vec<u8>, value: &Value) {
    match value {
        Value::Flag(flag) => key.extend([FLAG, u8::from(*flag)]),
        Value::Number(number) => {
            // Adding zero turns -0 into 0. Negative numbers sort backwards, so their bits are flipped.
            let bits = (number + 0.0).to_bits();
            key.push(NUMBER);
            key.extend((if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }).to_be_bytes());
        }
        Value::Text(text) => push_text(key, text),
    }
}

pub(crate) fn push_text(key: &mut Vec<u8>, text: &str) {
    push_unfinished_text(key, text);
    key.push(0);
}

/// Each byte is raised by one, which UTF-8 has room for, to keep zero free as the terminator.
fn push_unfinished_text(key: &mut Vec<u8>, text: &str) {
    key.push(TEXT);
    key.extend(text.bytes().map(|byte| byte + 1));
}

/// The positions from `start` up to, and without, `end`.
pub(crate) struct Span {
    pub(crate) start: Vec<u8>,
    pub(crate) end: Vec<u8>,
}

impl Span {
    pub(crate) fn in_index(range: &Range) -> Self {
        let mut lead = Vec::new();
        range.equals.iter().for_each(|value| push(&mut lead, value));
        let after_lead = |extend: &dyn Fn(&mut Vec<u8>)| {
            let mut key = lead.clone();
            extend(&mut key);
            key
        };
        let mut span = Self::starting_with(lead.clone());
        if let Some(prefix) = &range.prefix {
            span = Self::starting_with(after_lead(&|key| push_unfinished_text(key, prefix)));
        }
        if let Some(min) = &range.min {
            span.start = span.start.max(after_lead(&|key| push(key, min)));
        }
        if let Some(max) = &range.max {
            span.end = span.end.min(followed_by(after_lead(&|key| push(key, max)), PAST));
        }
        span
    }

    pub(crate) fn in_keys(range: &Range) -> Result<Self> {
        let bytes = |value: &Value| match value {
            Value::Text(text) => Ok(text.clone().into_bytes()),
            _ => Err(Error::Invalid("keys are text, so a range of keys takes only text".into())),
        };
        let mut span = Self::starting_with(range.prefix.clone().unwrap_or_default().into_bytes());
        for min in range.min.iter().chain(&range.equals) {
            span.start = span.start.max(bytes(min)?);
        }
        for max in range.max.iter().chain(&range.equals) {
            span.end = span.end.min(followed_by(bytes(max)?, 0));
        }
        Ok(span)
    }

    fn starting_with(start: Vec<u8>) -> Self {
        Self { end: followed_by(start.clone(), PAST), start }
    }

    /// Leaves out what earlier pages held.
    pub(crate) fn resume(mut self, paging: &Paging) -> Result<Self> {
        let Some(cursor) = &paging.after else { return Ok(self) };
        let last = hex::decode(cursor).map_err(|_| Error::Invalid("the cursor is not one that a page gave".into()))?;
        if paging.descending {
            self.end = self.end.min(last);
        } else {
            self.start = self.start.max(followed_by(last, 0));
        }
        Ok(self)
    }
}

fn followed_by(mut key: Vec<u8>, byte: u8) -> Vec<u8> {
    key.push(byte);
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_sort_as_values_do() {
        let numbers = [f64::MIN, -2.5, -1.0, 0.0, 0.5, 2.0, 10.0, f64::MAX].map(Value::Number);
        let texts = ["", "\0", "\0\0", "a", "a\0", "ab", "b", "é", "\u{10FFFF}"].map(|text| Value::Text(text.into()));
        let ascending = [Value::Flag(false), Value::Flag(true)].into_iter().chain(numbers).chain(texts);
        let encode = |value: Value| {
            let mut key = Vec::new();
            push(&mut key, &value);
            key
        };
        let keys: Vec<_> = ascending.map(encode).collect();
        assert!(keys.windows(2).all(|pair| followed_by(pair[0].clone(), PAST) < pair[1]));
        assert_eq!(encode(Value::Number(-0.0)), encode(Value::Number(0.0)));
    }
}
