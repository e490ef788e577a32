//! How large one MCP message may be.

use witmoot_runtime::Limits;

/// JSON spells a control character as `\u0000`.
const MAX_ESCAPE_BYTES: usize = 6;

/// Room for the JSON-RPC envelope, `_meta` and the other arguments.
const ENVELOPE_BYTES: usize = 256 * 1024;

/// Large enough for any script or component that the runtime accepts, however it is encoded.
#[derive(Clone, Copy)]
pub(crate) struct RequestLimit {
    pub bytes: usize,
}

impl RequestLimit {
    pub(crate) fn new(limits: &Limits) -> Self {
        let script = limits.input.saturating_mul(MAX_ESCAPE_BYTES);
        // Base64 adds a third, and line breaks a little more.
        let component = limits.component.saturating_add(limits.component / 2);
        Self { bytes: script.max(component).saturating_add(ENVELOPE_BYTES) }
    }

    pub(crate) fn refusal(self) -> String {
        format!("the message is larger than {} bytes; send less, or raise the `input` or `component` limit", self.bytes)
    }
}
