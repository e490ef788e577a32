use witmoot_chat::{Message, Request, Speaker};

use super::Answered;
use super::policy::Use;
use super::wit::model;
use crate::dispatch::Call;
use crate::effect::Effect;
use crate::failure::code;
use crate::limits::Limit;
use crate::models::{self, Asking};
use crate::{Failure, Question};

impl model::Host for Call {
    async fn ask(&mut self, question: model::Question) -> Answered<model::Answer> {
        let model::Question { system, prompt, max_tokens } = question;
        let (system, prompt) = (system.map(|text| self.run.disclosed.mask(text)), self.run.disclosed.mask(prompt));
        self.answer(ask(self, Question { system, prompt, max_tokens }).await)
    }
}

async fn ask(call: &Call, question: Question) -> Result<model::Answer, Failure> {
    call.may(Use::Model)?;
    let Some(model) = &call.run.model else { return ask_default(call, question).await };
    let bytes = question.prompt.len() + question.system.as_ref().map_or(0, String::len);
    if bytes > call.run.limits().input {
        return Err(call.run.limits().exceeded(Limit::Input, "the prompt"));
    }
    // The ledger gets sizes, not text: text quoted here would outlive the redaction of its source.
    let intent = format!("Asking a model ({bytes} bytes)");
    let effect = Effect::announce(call.run.clone(), call.place.steps.clone(), "model", &intent)?;
    let answer = model.ask(question).await;
    effect.conclude(&match &answer {
        Ok(answer) => format!("{} answered ({} bytes)", answer.model, answer.text.len()),
        Err(_) => "The model gave no answer".into(),
    })?;
    let answer = answer.map_err(|why| Failure::new(code::MODEL_FAILED, why))?;
    Ok(model::Answer { text: answer.text, model: answer.model })
}

async fn ask_default(call: &Call, question: Question) -> Result<model::Answer, Failure> {
    let model = call.run.host.models.settings.default.clone().ok_or_else(|| {
        let needs = "a stdio client that offers MCP sampling, or `default` under [models]";
        Failure::new(code::MODEL_UNAVAILABLE, format!("there is no model to ask; that takes {needs}"))
    })?;
    let system = question.system.map(|text| Message::new(Speaker::System, text));
    let messages = system.into_iter().chain([Message::new(Speaker::User, question.prompt)]).collect();
    let request =
        Request { model: model.clone(), messages, max_tokens: Some(question.max_tokens), ..Request::default() };
    let reply = models::complete(call, Asking { request, feed: None, budget: None }).await?;
    Ok(model::Answer { text: reply.content, model })
}
