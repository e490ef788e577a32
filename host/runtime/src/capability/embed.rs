use std::sync::Arc;
use std::time::Instant;

use witmoot_embed::{Error, Model};

use super::Answered;
use super::policy::Use;
use super::wit::embed;
use crate::Failure;
use crate::dispatch::Call;
use crate::failure::code;

const MAX_TEXTS: usize = 1_000;

impl embed::Host for Call {
    fn model(&mut self) -> Answered<String> {
        self.answer(self.embedding_model().map(|model| model.name().to_owned()))
    }

    async fn texts(&mut self, texts: Vec<String>) -> Answered<Vec<Vec<f32>>> {
        self.answer(embed(self, texts).await)
    }
}

async fn embed(call: &Call, texts: Vec<String>) -> Result<Vec<Vec<f32>>, Failure> {
    call.may(Use::Rank)?;
    if texts.len() > MAX_TEXTS {
        let message = format!("at most {MAX_TEXTS} texts can be embedded at once; send them in parts");
        return Err(Failure::new(code::INVALID_ARGUMENT, message));
    }
    let (model, mut vectors) = (call.loaded_embedding_model()?, Vec::with_capacity(texts.len()));
    // A batch at a time, so that little work outlives a run that is stopped.
    for batch in texts.chunks(model.batch()) {
        let batch: Vec<_> = batch.iter().map(|text| call.run.disclosed.mask(text.clone())).collect();
        let give_up_at = Instant::now() + call.run.time_to_spare();
        vectors.extend(call.ask_embedding_model(&model, give_up_at, move |model| model.texts(&batch)).await?);
    }
    Ok(vectors)
}

impl Call {
    fn embedding_model(&self) -> Result<Arc<Model>, Failure> {
        self.may(Use::Embed)?;
        Ok(self.run.host.ranking.embedder.model()?)
    }

    /// As with compiling, the run's clock stops while the model loads.
    pub(super) fn loaded_embedding_model(&self) -> Result<Arc<Model>, Failure> {
        let model = self.embedding_model()?;
        if model.needs_loading() {
            self.run.upkeep(|| Ok(model.load()?))?;
        }
        Ok(model)
    }

    pub(super) async fn ask_embedding_model<T: Send + 'static>(
        &self,
        model: &Arc<Model>,
        give_up_at: Instant,
        ask: impl FnOnce(&Model) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Failure> {
        let failed = |how| Failure::new(code::MODEL_FAILED, format!("the embedding model {} {how}", model.name()));
        let asked = model.clone();
        let answer =
            tokio::time::timeout_at(give_up_at.into(), self.run.host.threads.spawn_blocking(move || ask(&asked)));
        let answer = answer.await.map_err(|_| failed("did not answer in the time that the run had for it"))?;
        Ok(answer.map_err(|_| failed("crashed; standard error says why"))??)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Unavailable(message) => Self::new(code::MODEL_UNAVAILABLE, message),
            Error::Failed(message) => Self::new(code::MODEL_FAILED, message),
        }
    }
}
