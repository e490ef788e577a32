//! Writes that the server has not been sent yet. All those of one kind become one statement, over arrays.

use std::collections::HashMap;

use super::request::{Param, Request};

/// Beyond this they are sent, which bounds both memory and how long the server takes to answer.
const MAX_BYTES: usize = 2 << 20;
/// What a value counts for besides its bytes.
const VALUE_BYTES: usize = 32;

/// A table whose rows are set and removed by key. In each statement, `$1` is the store and the rest are arrays.
#[derive(PartialEq)]
pub(super) struct Keyed {
    pub(super) set: &'static str,
    pub(super) remove: &'static str,
}

type Values = Vec<Param>;

#[derive(Default)]
pub(super) struct Pending {
    /// Only the last write to a key counts, so the order of these does not matter.
    keyed: Vec<(&'static Keyed, HashMap<Values, Option<Values>>)>,
    /// These run afterwards.
    listed: Vec<(&'static str, Vec<Values>)>,
    bytes: usize,
}

impl Pending {
    pub(super) fn set(&mut self, table: &'static Keyed, key: Values, rest: Option<Values>) {
        self.bytes += size(&key) + rest.as_deref().map_or(0, size);
        slot(&mut self.keyed, table).insert(key, rest);
    }

    pub(super) fn add(&mut self, sql: &'static str, row: Values) {
        self.bytes += size(&row);
        slot(&mut self.listed, sql).push(row);
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes >= MAX_BYTES
    }

    pub(super) fn into_requests(self, store: i64) -> impl Iterator<Item = Request> {
        let keyed = self.keyed.into_iter().flat_map(|(table, rows)| {
            let (mut set, mut removed) = (Vec::new(), Vec::new());
            for (mut key, rest) in rows {
                let list = if rest.is_some() { &mut set } else { &mut removed };
                key.extend(rest.into_iter().flatten());
                list.push(key);
            }
            [(table.remove, removed), (table.set, set)]
        });
        let statements = keyed.chain(self.listed).filter(|(_, rows)| !rows.is_empty());
        statements.map(move |(sql, rows)| Request::new(sql, [store.into()].into_iter().chain(columns(rows)).collect()))
    }
}

fn slot<K: PartialEq, V: Default>(slots: &mut Vec<(K, V)>, key: K) -> &mut V {
    let index = slots.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
        slots.push((key, V::default()));
        slots.len() - 1
    });
    &mut slots[index].1
}

fn size(values: &[Param]) -> usize {
    values.iter().map(|value| VALUE_BYTES + if let Param::Bytes(Some(bytes)) = value { bytes.len() } else { 0 }).sum()
}

/// An array for each column.
fn columns(rows: Vec<Values>) -> Values {
    let empty =
        |value: &Param| if let Param::Int(_) = value { Param::Ints(Vec::new()) } else { Param::Blobs(Vec::new()) };
    let mut columns: Values = rows.first().into_iter().flatten().map(empty).collect();
    for row in rows {
        for pair in columns.iter_mut().zip(row) {
            match pair {
                (Param::Ints(column), Param::Int(value)) => column.push(value),
                (Param::Blobs(column), Param::Bytes(value)) => column.push(value),
                _ => unreachable!("the rows of one statement have the same types"),
            }
        }
    }
    columns
}
