//! One completion for a plugin, from its place in line to its entry on the ledger.

use std::sync::Arc;
use std::time::Instant;

use serde_json::json;
use tokio::time::timeout_at;
use witmoot_chat::{Error, Listener, Piece, Reply, Request, Usage};

use super::veil::Veil;
use super::{Provider, usage};
use crate::Failure;
use crate::dispatch::Call;
use crate::effect::Effect;
use crate::failure::{code, excerpt};
use crate::feeds::Speech;
use crate::limits::Limit;
use crate::run::Run;

const MAX_MODEL_BYTES: usize = 256;

pub(crate) struct Asking {
    /// Its model is `PROVIDER:MODEL`.
    pub(crate) request: Request,
    pub(crate) feed: Option<String>,
    /// With none, the budget is that of the run which asks.
    pub(crate) budget: Option<String>,
}

/// Passes a reply on to its viewers, and counts it even if its run is stopped half way.
struct Meter<'a> {
    provider: &'a Provider,
    veil: &'a Veil,
    speech: Option<Speech>,
    /// The ends of the reasoning and of the text that the veil is holding back.
    held: [String; 2],
    bill: Option<Bill>,
}

struct Bill {
    run: Arc<Run>,
    effect: Effect,
    provider: String,
    model: String,
    budget: String,
    usage: Usage,
}

pub(crate) async fn complete(call: &Call, asking: Asking) -> Result<Reply, Failure> {
    let (Asking { mut request, feed, budget }, run, plugin) = (asking, &call.run, call.target.plugin.name());
    let (model, bytes) = (std::mem::take(&mut request.model), request.bytes());
    let is_plain = model.len() <= MAX_MODEL_BYTES && !model.contains(char::is_control);
    let Some((name, own_name)) = model.split_once(':').filter(|(_, own)| is_plain && !own.is_empty()) else {
        let message = format!("name a model as PROVIDER:MODEL, not {:?}", excerpt(&model, 64));
        return Err(Failure::new(code::INVALID_ARGUMENT, message));
    };
    if bytes > run.limits().output {
        let too_much = run.limits().exceeded(Limit::Output, "the prompt");
        return Err(Failure::new(code::CONTEXT_LENGTH, too_much.message));
    }
    own_name.clone_into(&mut request.model);
    let provider = &run.host.provider(name)?;
    let (endpoint, veil) = &provider.endpoint(&run.host)?;
    let budget = format!("{plugin}/{}", budget.unwrap_or_else(|| hex::encode(run.account.id)));

    let (client, deadline) = (&run.host.models.client, Instant::now() + run.time_to_spare());
    let turn = timeout_at(deadline.into(), client.turn()).await.map_err(|_| {
        let message = "other calls to models took all the time there was; try again, or raise `at-once` under [models]";
        Failure::new(code::MODEL_FAILED, message)
    })?;
    usage::check_budgets(run, provider, &budget)?;
    // The ledger gets sizes, not text: text quoted here would outlive the redaction of its source.
    let intent = format!("Asking {model} ({bytes} bytes)");
    let effect = Effect::announce(run.clone(), call.place.steps.clone(), "model", &intent)?;
    let (name, usage) = (name.to_owned(), Usage::default());
    let bill = Some(Bill { run: run.clone(), effect, provider: name, model: run.disclosed.mask(model), budget, usage });
    let speech = feed.map(|id| run.host.feeds.speak(&run.project, plugin, &id));
    let mut meter = Meter { provider, veil, speech, held: Default::default(), bill };

    let asked = client.complete(turn, endpoint, &request, deadline, &mut meter);
    let outcome = timeout_at(deadline.into(), asked).await;
    let outcome = outcome.unwrap_or_else(|_| Err(Error::Failed("had not finished when the run's time was up".into())));
    meter.end(outcome.is_ok())?;
    let mut reply = outcome.map_err(|error| provider.failure(error, veil))?;
    let calls = reply.tool_calls.iter_mut().flat_map(|call| [&mut call.id, &mut call.name, &mut call.arguments]);
    for text in calls.chain([&mut reply.content, &mut reply.reasoning]) {
        *text = veil.mask(std::mem::take(text));
    }
    Ok(reply)
}

impl Meter<'_> {
    fn end(mut self, is_answered: bool) -> Result<(), Failure> {
        if let Some(speech) = self.speech.take().filter(|_| is_answered) {
            let [reasoning, text] = std::mem::take(&mut self.held);
            [Piece::Reasoning(reasoning), Piece::Token(text)].into_iter().for_each(|rest| speech.say(rest));
        }
        self.bill.take().map_or(Ok(()), |bill| bill.settle(if is_answered { "answered" } else { "gave no answer" }))
    }
}

impl Listener for Meter<'_> {
    fn hear(&mut self, piece: Piece) {
        let Some(speech) = &self.speech else { return };
        speech.say(match piece {
            Piece::Reasoning(text) => Piece::Reasoning(self.veil.mask_piece(&mut self.held[0], &text)),
            Piece::Token(text) => Piece::Token(self.veil.mask_piece(&mut self.held[1], &text)),
            Piece::Retry(cause) => {
                self.held = Default::default();
                Piece::Retry(self.provider.blame(cause, self.veil))
            }
        });
    }

    fn count(&mut self, usage: Usage) {
        self.bill.iter_mut().for_each(|bill| bill.usage = usage);
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        if let Some(Err(failure)) = self.bill.take().map(|bill| bill.settle("was cut off")) {
            tracing::warn!("cannot record the use of a model: {failure}");
        }
    }
}

impl Bill {
    fn settle(self, how: &str) -> Result<(), Failure> {
        let Self { run, effect, provider, model, budget, usage } = self;
        let Usage { prompt, completion } = usage;
        let summary = format!("{model} {how} ({prompt} tokens in, {completion} out)");
        let details = json!({ "model": model, "promptTokens": prompt, "completionTokens": completion });
        let is_free = usage.total() == 0;
        effect.conclude_with(&summary, details, |transaction| match is_free {
            true => Ok(()),
            false => usage::add_to_run(transaction, &budget, &provider, usage),
        })?;
        if is_free { Ok(()) } else { Ok(usage::add_to_day(&run, &provider, usage)?) }
    }
}
