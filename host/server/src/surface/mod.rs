//! Which tools a client sees. Each surface is a module that lists its tools and says what a call of one asks for.

mod board;
mod code;
mod thoughtbox;

use std::str::FromStr;

use rmcp::model::{JsonObject, Tool};
use witmoot_runtime::{Dialect, Limits, Mode, Program};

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
        }
    }

    /// The same for every client, in a fixed order.
    pub(crate) fn tools(self, limits: &Limits) -> Vec<Tool> {
        match self {
            Self::Code => code::PAIR.tools(limits),
            Self::Thoughtbox => thoughtbox::PAIR.tools(limits),
            Self::Board => board::tools(),
        }
    }

    /// `None` if there is no such tool; an error if the arguments do not fit it.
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
        })
    }

    pub(crate) fn dialect(self) -> Dialect {
        match self {
            Self::Code | Self::Board => Dialect::Native,
            Self::Thoughtbox => Dialect::Thoughtbox,
        }
    }

    /// Our name for a prompt, or our URI for a resource.
    pub(crate) fn native_name(self, name: &str) -> &str {
        let aliases = match self {
            Self::Code | Self::Board => &[],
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
            _ => Err("use `code`, `thoughtbox` or `board`".into()),
        }
    }
}
