use serde_json::value::RawValue;
use witmoot_chat::{Ending, Message, Reply, Request, Speaker, Tool, ToolCall};

use super::Answered;
use super::policy::Use;
use super::wit::chat;
use crate::Failure;
use crate::dispatch::Call;
use crate::failure::{code, excerpt};
use crate::models::{self, Asking};

const MAX_ID_BYTES: usize = 256;
const MAX_TOOL_NAME_BYTES: usize = 64;

impl chat::Host for Call {
    async fn complete(&mut self, request: chat::Request) -> Answered<chat::Reply> {
        let outcome = async { models::complete(self, asking(self, request)?).await };
        self.answer(outcome.await.map(Into::into))
    }

    fn providers(&mut self) -> Answered<Vec<String>> {
        let providers = self.may(Use::ListProviders).and_then(|()| self.run.host.providers());
        self.answer(providers.map(|providers| providers.into_iter().map(|provider| provider.name).collect()))
    }
}

fn asking(call: &Call, request: chat::Request) -> Result<Asking, Failure> {
    call.may(Use::Model)?;
    let chat::Request { model, messages, tools, temperature, max_tokens, feed, budget } = request;
    let is_id = |id: &String| (1..=MAX_ID_BYTES).contains(&id.len()) && !call.run.disclosed.appear_in(id);
    if !feed.iter().chain(&budget).all(is_id) {
        return Err(invalid(format!("`feed` and `budget` are ids of 1 to {MAX_ID_BYTES} bytes")));
    } else if messages.is_empty() {
        return Err(invalid("a request needs at least one message".into()));
    } else if temperature.is_some_and(|temperature| !temperature.is_finite() || temperature < 0.0) {
        return Err(invalid("`temperature` is a number from 0 up".into()));
    }
    let mask = |text| call.run.disclosed.mask(text);
    let message = |chat::Message { speaker, content, tool_calls, tool_call_id }| {
        let speaker = match speaker {
            chat::Speaker::System => Speaker::System,
            chat::Speaker::User => Speaker::User,
            chat::Speaker::Assistant => Speaker::Assistant,
            chat::Speaker::Tool => Speaker::Tool,
        };
        let tool_call = |chat::ToolCall { id, name, arguments }| ToolCall { id, name, arguments: mask(arguments) };
        let tool_calls = tool_calls.into_iter().map(tool_call).collect();
        Message { speaker, content: mask(content), tool_calls, tool_call_id }
    };
    let tool = |chat::Tool { name, description, parameters }| {
        let fits = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        if !(1..=MAX_TOOL_NAME_BYTES).contains(&name.len()) || !name.bytes().all(fits) {
            let name = excerpt(&name, 80);
            return Err(invalid(format!("{name:?} cannot name a tool; use up to 64 letters, digits, `_` and `-`")));
        }
        let parameters = RawValue::from_string(mask(parameters));
        let parameters =
            parameters.map_err(|why| invalid(format!("the parameters of `{name}` are not JSON: {why}")))?;
        Ok(Tool { name, description: mask(description), parameters })
    };
    let (messages, tools) = (messages.into_iter().map(message).collect(), tools.into_iter().map(tool));
    let request = Request { model, messages, tools: tools.collect::<Result<_, _>>()?, temperature, max_tokens };
    Ok(Asking { request, feed, budget })
}

fn invalid(message: String) -> Failure {
    Failure::new(code::INVALID_ARGUMENT, message)
}

impl From<Reply> for chat::Reply {
    fn from(Reply { content, reasoning, tool_calls, ending, usage }: Reply) -> Self {
        let tool_call = |ToolCall { id, name, arguments }| chat::ToolCall { id, name, arguments };
        let ending = match ending {
            Ending::Stop => chat::Ending::Stop,
            Ending::Length => chat::Ending::Length,
            Ending::ToolCalls => chat::Ending::ToolCalls,
            Ending::Filtered => chat::Ending::Filtered,
        };
        let [prompt_tokens, completion_tokens] =
            [usage.prompt, usage.completion].map(|n| n.try_into().unwrap_or(u32::MAX));
        let tool_calls = tool_calls.into_iter().map(tool_call).collect();
        Self { content, reasoning, tool_calls, ending, prompt_tokens, completion_tokens }
    }
}
