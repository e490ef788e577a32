//! Which tools a client sees. Each surface is a module that lists its tools and says what a call of one asks for.

mod board;
mod code;
pub(crate) mod flat;
mod thoughtbox;

use std::str::FromStr;

use rmcp::ErrorData;
use rmcp::model::{JsonObject, Tool};
use witmoot_runtime::{Caller, Dialect, Host, Mode, Program};

pub use self::board::BoardOptions;
pub(crate) use self::board::{OperationCall, in_tools, operation_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// `witmoot_search` and `witmoot_execute`.
    Code,
    /// The same two under Thoughtbox's names.
    Thoughtbox,
    /// Octopus Blackboard's tools, each an operation of the `board` plugin.
    Board,
    /// One tool for each operation.
    Flat,
}

/// What a tool call asks for.
pub(crate) enum ToolCall {
    Script(ScriptCall),
    Operation(OperationCall),
}

pub(crate) struct ScriptCall {
    pub mode: Mode,
    pub program: Program,
    /// A context label, in place of the connection's.
    pub context: Option<String>,
}

impl Surface {
    pub(crate) fn instructions(self) -> String {
        match self {
            Self::Code => code::PAIR.instructions(),
            Self::Thoughtbox => thoughtbox::PAIR.instructions(),
            Self::Board => board::INSTRUCTIONS.to_owned(),
            Self::Flat => flat::INSTRUCTIONS.to_owned(),
        }
    }

    /// In a fixed order. Only the flat surface's depend on the caller.
    pub(crate) async fn tools(self, host: &Host, caller: &Caller) -> Result<Vec<Tool>, ErrorData> {
        match self {
            Self::Code => Ok(code::PAIR.tools(host.limits())),
            Self::Thoughtbox => Ok(thoughtbox::PAIR.tools(host.limits())),
            Self::Board => Ok(board::tools()),
            Self::Flat => flat::tools(host, caller).await,
        }
    }

    /// `None` if the surface has no such tool of its own; an error if the arguments do not fit it.
    pub(crate) fn call(
        self,
        tool: &str,
        arguments: JsonObject,
        board: &BoardOptions,
    ) -> Option<Result<ToolCall, String>> {
        Some(match self {
            Self::Code => code::PAIR.call(tool, arguments)?.map(ToolCall::Script),
            Self::Thoughtbox => thoughtbox::PAIR.call(tool, arguments)?.map(ToolCall::Script),
            Self::Board => board::call(tool, arguments, board)?.map(ToolCall::Operation),
            Self::Flat => return None,
        })
    }

    pub(crate) fn dialect(self) -> Dialect {
        match self {
            Self::Code | Self::Board | Self::Flat => Dialect::Native,
            Self::Thoughtbox => Dialect::Thoughtbox,
        }
    }

    /// Our name for a prompt, or our URI for a resource.
    pub(crate) fn native_name(self, name: &str) -> &str {
        let aliases = match self {
            Self::Code | Self::Board | Self::Flat => &[],
            Self::Thoughtbox => thoughtbox::ALIASES,
        };
        aliases.iter().find(|(theirs, _)| *theirs == name).map_or(name, |(_, ours)| ours)
    }
}

impl FromStr for Surface {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match &*name.to_lowercase() {
            "code" => Ok(Self::Code),
            "thoughtbox" => Ok(Self::Thoughtbox),
            "board" => Ok(Self::Board),
            "flat" => Ok(Self::Flat),
            _ => Err("use `code`, `thoughtbox`, `board` or `flat`".into()),
        }
    }
}
