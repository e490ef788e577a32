//! Which tools a client sees. Each surface is a module that lists its tools and turns a call of one into a run.

mod code;

use rmcp::model::{JsonObject, Tool};
use witmoot_runtime::{Limits, Mode, Program};

#[derive(Clone, Copy)]
pub(crate) enum Surface {
    /// `witmoot_search` and `witmoot_execute`.
    Code,
}

/// The run that a tool call asks for.
pub(crate) struct ToolCall {
    pub mode: Mode,
    pub program: Program,
    /// A context label, in place of the connection's.
    pub context: Option<String>,
}

impl Surface {
    pub(crate) fn instructions(self) -> &'static str {
        match self {
            Self::Code => code::INSTRUCTIONS,
        }
    }

    /// The same for every client, in a fixed order.
    pub(crate) fn tools(self, limits: &Limits) -> Vec<Tool> {
        match self {
            Self::Code => code::tools(limits),
        }
    }

    /// `None` if there is no such tool; an error if the arguments do not fit it.
    pub(crate) fn call(self, tool: &str, arguments: JsonObject) -> Option<Result<ToolCall, String>> {
        match self {
            Self::Code => code::call(tool, arguments),
        }
    }
}
