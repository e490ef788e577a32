//! The system store's record of each plugin.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use witmoot_catalog::fold;
use witmoot_store::{self as store, Collection, Definition, Paging, Range, Records, Row, Transaction};

static PLUGINS: LazyLock<Collection> = LazyLock::new(|| {
    let structural = ["name", "digest"].map(String::from).to_vec();
    Collection::new("witmoot/plugins".into(), Definition { structural, ..Definition::default() })
});

/// Keyed by the folded name, so that two plugins cannot differ only in their hyphens.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub(super) struct Installed {
    pub(super) name: String,
    /// Names its file. A built-in plugin has none, and a record only once it has settings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) digest: Option<String>,
    #[serde(default)]
    pub(super) settings: BTreeMap<String, String>,
}

impl Installed {
    pub(super) fn all(mut records: Records) -> store::Result<Vec<Self>> {
        let (mut all, mut paging) = (Vec::new(), Paging { limit: 1_000, ..Paging::default() });
        loop {
            let page = records.query(&PLUGINS, &Range::default(), &paging)?;
            all.extend(page.rows.into_iter().map(Self::decode).collect::<store::Result<Vec<_>>>()?);
            let Some(next) = page.next else { return Ok(all) };
            paging.after = Some(next);
        }
    }

    pub(super) fn get(transaction: &mut Transaction, name: &str) -> store::Result<Option<Self>> {
        transaction.read(|mut records| records.get(&PLUGINS, &fold(name)))?.map(Self::decode).transpose()
    }

    pub(super) fn put(&self, transaction: &mut Transaction) -> store::Result<()> {
        transaction.put(&PLUGINS, &fold(&self.name), &serde_json::json!(self).to_string())
    }

    pub(super) fn delete(transaction: &mut Transaction, name: &str) -> store::Result<bool> {
        transaction.delete(&PLUGINS, &fold(name))
    }

    fn decode(row: Row) -> store::Result<Self> {
        serde_json::from_str(&row.body)
            .map_err(|error| store::Error::Fault(format!("the record of the plugin `{}` is damaged: {error}", row.key)))
    }
}
