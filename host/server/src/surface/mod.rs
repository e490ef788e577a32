//! Which tools a client sees. Each surface is a module that lists its tools and turns a call of one into a run.

mod code;
mod thoughtbox;

use std::str::FromStr;

use rmcp::model::{JsonObject, Tool};
use witmoot_runtime::{Dialect, Limits, Mode, Program};

use self::code::Pair;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// `witmoot_search` and `witmoot_execute`.
    Code,
    /// The same two under Thoughtbox's names.
    Thoughtbox,
}

/// The run that a tool call asks for.
pub(crate) struct ToolCall {
    pub mode: Mode,
    pub program: Program,
    /// A context label, in place of the connection's.
    pub context: Option<String>,
}

impl Surface {
    pub(crate) fn instructions(self) -> String {
        self.pair().instructions()
    }

    /// The same for every client, in a fixed order.
    pub(crate) fn tools(self, limits: &Limits) -> Vec<Tool> {
        self.pair().tools(limits)
    }

    /// `None` if there is no such tool; an error if the arguments do not fit it.
    pub(crate) fn call(self, tool: &str, arguments: JsonObject) -> Option<Result<ToolCall, String>> {
        self.pair().call(tool, arguments)
    }

    pub(crate) fn dialect(self) -> Dialect {
        match self {
            Self::Code => Dialect::Native,
            Self::Thoughtbox => Dialect::Thoughtbox,
        }
    }

    /// Our name for a prompt, or our URI for a resource.
    pub(crate) fn native_name(self, name: &str) -> &str {
        let aliases = match self {
            Self::Code => &[],
            Self::Thoughtbox => thoughtbox::ALIASES,
        };
        aliases.iter().find(|(theirs, _)| *theirs == name).map_or(name, |(_, ours)| ours)
    }

    fn pair(self) -> &'static Pair {
        match self {
            Self::Code => &code::PAIR,
            Self::Thoughtbox => &thoughtbox::PAIR,
        }
    }
}

impl FromStr for Surface {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match &*name.to_lowercase() {
            "code" => Ok(Self::Code),
            "thoughtbox" => Ok(Self::Thoughtbox),
            _ => Err("use `code` or `thoughtbox`".into()),
        }
    }
}
