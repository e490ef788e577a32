//! The `Mcp-Session-Id` of clients older than revision 2026-07-28.
//!
//! They give their name only once, in `initialize`, and many never recover from "session not found". So the id
//! itself holds all that must be remembered, grants nothing, and is good for ever: `1.LABEL.NAME`, with the name in
//! URL-safe base64.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::names::{random_label, usable_name};

pub(super) struct Session {
    pub client_name: Option<String>,
    pub label: String,
}

impl Session {
    pub(super) fn mint(client_name: &str) -> String {
        format!("1.{}.{}", random_label(), URL_SAFE_NO_PAD.encode(usable_name(client_name).unwrap_or_default()))
    }

    /// `None` for an id that some other server minted.
    pub(super) fn read(id: &str) -> Option<Self> {
        let (label, name) = id.strip_prefix("1.")?.split_once('.')?;
        let name = String::from_utf8(URL_SAFE_NO_PAD.decode(name).ok()?).ok()?;
        Some(Self { client_name: usable_name(&name), label: usable_name(label)? })
    }
}
