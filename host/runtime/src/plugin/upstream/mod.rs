//! The other MCP servers that the operator has added, as the system store keeps them.

mod checkup;
mod credentials;
mod definition;
mod keeper;
mod manage;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use witmoot_catalog::{Description, Foreign, fold};
use witmoot_store::{Collection, Records};
pub use witmoot_upstream::Condition as UpstreamCondition;
use witmoot_upstream::{Listing, Server};

pub use self::definition::UpstreamDefinition;
use self::keeper::Keeper;
pub use self::manage::{UpstreamListing, Upstreams};
use super::system;
use crate::host::Shared;
use crate::secrets::Disclosed;

pub(super) static SERVERS: LazyLock<Collection> =
    LazyLock::new(|| system::collection("upstreams", &["name", "definition", "disabled", "epoch", "ownSecrets"]));
/// Apart from the servers, so that turning one off does not write its tools again.
pub(super) static TOOLS: LazyLock<Collection> = LazyLock::new(|| system::collection("upstream-tools", &["name"]));

/// Keyed by the folded name.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct Record {
    name: String,
    definition: UpstreamDefinition,
    disabled: bool,
    /// When this changes, every host ends its connection.
    epoch: String,
    /// Those that were made for it, and go with it.
    own_secrets: Vec<String>,
}

/// What a server last listed, so that reading the catalog starts nothing.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
struct Remembered {
    name: String,
    revision: Option<String>,
    /// As JSON, which is parsed only when the tools are wanted.
    listing: Option<String>,
}

/// By folded name.
#[derive(Default, PartialEq)]
pub(crate) struct Servers(BTreeMap<String, (Record, Remembered)>);

impl Servers {
    pub(super) fn read(records: &mut Records) -> witmoot_store::Result<Self> {
        let mut servers = BTreeMap::new();
        for record in system::read_all::<Record>(records, &SERVERS)? {
            let key = fold(&record.name);
            let remembered = system::read_one(records, &TOOLS, &key)?.unwrap_or_default();
            servers.insert(key, (record, remembered));
        }
        Ok(Self(servers))
    }

    pub(super) fn add_tools_to(&self, bridge: &mut Description) {
        for (record, remembered) in self.0.values().filter(|(record, _)| !record.disabled) {
            let tools = remembered.listing().tools.into_iter().map(|tool| Foreign {
                server: record.name.clone(),
                tool: tool.name,
                description: tool.description,
                input_schema: tool.input_schema,
                output_schema: tool.output_schema,
                hints: tool.hints,
            });
            bridge.add_foreign(tools.collect());
        }
    }

    /// Why a server has no operations, if the operator can do something about it.
    pub(super) fn absence(&self, name: &str) -> Option<String> {
        match self.0.get(&fold(name)) {
            Some((record, _)) if record.disabled => {
                Some(format!("the server is disabled; the operator can run `witmoot upstream enable {}`", record.name))
            }
            Some(_) => None,
            None => Some("no such server has been added; the operator can run `witmoot upstream add`".into()),
        }
    }

    /// All that a call needs, and its time-out. The secrets that the server gets are added to `disclosed`.
    pub(crate) fn prepare(
        &self,
        host: &Arc<Shared>,
        name: &str,
        disclosed: &Disclosed,
    ) -> Result<(Server, Duration), String> {
        let Some((record, remembered)) = self.0.get(&fold(name)).filter(|(record, _)| !record.disabled) else {
            return Err(self.absence(name).unwrap_or_default());
        };
        let (launch, secrets) = record.launch(host, &BTreeMap::new())?;
        secrets.iter().for_each(|secret| disclosed.add(secret));
        let keeper = Arc::new(Keeper::new(host, record, remembered.revision.clone(), secrets));
        Ok((Server { name: fold(name), launch, keeper }, record.definition.timeout()))
    }
}

impl Remembered {
    fn listing(&self) -> Listing {
        self.listing.as_ref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }
}
