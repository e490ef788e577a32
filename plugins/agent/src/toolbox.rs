//! The tools that one run is offered, and the calls that go through the gate.

use crate::agent::Agent;
use crate::api::agent::ToolStyle;
use crate::event::{Event, Outcome, ToolResult};
use crate::limits::{self, clip};
use crate::run::{Brief, Run};
use crate::tool::{self, Tool};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;
use witmoot_sdk::deputy::{self, Bounds};
use witmoot_sdk::scripts::Program;
use witmoot_sdk::{Error, Result, chat};

pub(crate) struct Toolbox {
    pub(crate) offered: Vec<chat::Tool>,
    /// Each flat tool's operation.
    operations: BTreeMap<String, String>,
    bounds: Bounds,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Script {
    code: String,
    timeout_seconds: Option<u32>,
}

impl Toolbox {
    pub(crate) fn new(agent: &Agent, run: &Run, brief: &Brief) -> Result<Self> {
        let mut toolbox = Self { offered: Vec::new(), operations: BTreeMap::new(), bounds: agent.bounds(run) };
        if run.terms.tools && agent.profile.tool_style == ToolStyle::Flat {
            toolbox.offer_operations()?;
        }
        let own = Tool::ALL.into_iter().filter(|tool| tool.is_offered(agent, run, brief));
        toolbox.offered.extend(own.map(|tool| tool.describe(agent, run, brief)));
        Ok(toolbox)
    }

    fn offer_operations(&mut self) -> Result<()> {
        let operations = deputy::operations(&self.bounds)?;
        if operations.len() > limits::FLAT_TOOLS {
            return Err(Error::new(
                "limit",
                format!(
                    "The agent may call {} operations, and a model takes at most {} as tools. Narrow its `allow`, or \
                     set its toolStyle to `code`.",
                    operations.len(),
                    limits::FLAT_TOOLS
                ),
            ));
        }
        for operation in operations {
            let plain = tool::plain_name(&operation.name);
            let (mut name, mut count) = (plain.clone(), 1);
            while self.operations.contains_key(&name) || Tool::named(&name).is_some() {
                count += 1;
                name = format!("{plain:.*}_{count}", tool::NAME_BYTES - 4);
            }
            self.operations.insert(name.clone(), operation.name);
            self.offered.push(chat::Tool {
                name,
                description: operation.description,
                parameters: operation.input_schema,
            });
        }
        Ok(())
    }

    /// What goes wrong in the call is for the model to read. It fails only if no script can be run at all,
    /// as when the token of the agent's creator has ended.
    pub(crate) fn call(&self, call: &Event) -> Result<ToolResult> {
        let name = call.tool();
        if let Some(operation) = self.operations.get(name) {
            let arguments = if call.text.trim().is_empty() { "{}" } else { &call.text };
            let called =
                tool::arguments::<IgnoredAny>(call).and_then(|_| deputy::call(&self.bounds, operation, arguments));
            return Ok(called.into());
        } else if !self.offered.iter().any(|tool| tool.name == name) {
            let names: Vec<_> = self.offered.iter().map(|tool| tool.name.as_str()).collect();
            let advice = if names.is_empty() { "none, so reply in words".into() } else { names.join(", ") };
            return Ok(Err(Error::not_found(format!("There is no tool {name}. You have {advice}."))).into());
        }
        match tool::arguments(call) {
            Ok(script) => self.run(script, name == Tool::Search.name()),
            Err(error) => Ok(Err(error).into()),
        }
    }

    fn run(&self, Script { code, timeout_seconds }: Script, search_only: bool) -> Result<ToolResult> {
        let seconds = timeout_seconds.unwrap_or(limits::SCRIPT_SECONDS).clamp(1, limits::MOST_SCRIPT_SECONDS);
        let ran = deputy::run(&self.bounds, &Program::Script(code), search_only, Some(seconds * 1000))?;
        let ToolResult { outcome, mut text } = match ran.failure {
            Some(error) => Err(error).into(),
            None => ToolResult::new(Outcome::Ok, ran.value.as_deref().unwrap_or("null")),
        };
        if !ran.lines.is_empty() {
            let lines: Vec<_> = ran.lines.into_iter().map(|line| line.text).collect();
            text = format!("{text}\n\nLogs:\n{}", clip(&lines.join("\n"), limits::RESULT_BYTES / 2));
        }
        Ok(ToolResult { outcome, text })
    }
}
