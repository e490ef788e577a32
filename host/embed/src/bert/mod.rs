//! A BERT sentence model, in this process.

pub(crate) mod description;
mod kernels;
mod network;

use std::path::Path;

use anyhow::{Context, Error, Result, ensure};
use rayon::prelude::*;
use tokenizers::{PostProcessor, Tokenizer, TruncationParams};

use self::description::{Description, TOKENIZER, WEIGHTS, read_json};
use self::network::Network;

/// Enough tokens that reading the weights is a small part of a batch, and few enough to stay in the cache.
const BATCH_TOKENS: usize = 512;
/// With fewer tokens than this for each thread, the threads do better to share each product.
const LEAST_BATCH_TOKENS: usize = 64;
/// What is beyond the last token is not worth tokenizing. No token of real text is this long.
const MAX_BYTES_PER_TOKEN: usize = 100;

pub(crate) struct Bert {
    tokenizer: Tokenizer,
    network: Network,
    description: Description,
}

impl Bert {
    pub(crate) fn load(dir: &Path) -> Result<Self> {
        let description = Description::read(dir)?;
        let (tokenizer, network) = rayon::join(
            || load_tokenizer(dir, description.max_tokens),
            || Network::load(&dir.join(WEIGHTS), &description).with_context(|| format!("cannot load its {WEIGHTS}")),
        );
        Ok(Self { tokenizer: tokenizer?, network: network?, description })
    }

    pub(crate) fn description(&self) -> &Description {
        &self.description
    }

    /// Uses the threads of the rayon pool that it is called in.
    pub(crate) fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let texts = texts.par_iter().map(|text| self.tokens(text)).collect::<Result<Vec<_>>>()?;
        let (tokens, threads) = (texts.iter().map(Vec::len).sum::<usize>(), rayon::current_num_threads());
        // The same number of batches for each thread, so that they end together.
        let size = tokens.div_ceil(tokens.div_ceil(BATCH_TOKENS * threads).max(1) * threads);
        if texts.len() < threads || size < LEAST_BATCH_TOKENS {
            return self.network.run(&texts, threads);
        }
        let (mut batches, mut start, mut seen) = (Vec::new(), 0, 0);
        for (last, text) in texts.iter().enumerate() {
            seen += text.len();
            if seen >= size * (batches.len() + 1) || last + 1 == texts.len() {
                batches.push(&texts[start..=last]);
                start = last + 1;
            }
        }
        let vectors = batches.par_iter().with_max_len(1).map(|batch| self.network.run(batch, 1));
        Ok(vectors.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn tokens(&self, text: &str) -> Result<Vec<u32>> {
        let text = crate::start_of(text.trim(), self.description.max_tokens * MAX_BYTES_PER_TOKEN);
        let lowered = self.description.lower_case.then(|| text.to_lowercase());
        let encoding =
            self.tokenizer.encode_fast(lowered.as_deref().unwrap_or(text), true).map_err(Error::from_boxed)?;
        ensure!(!encoding.is_empty(), "its tokenizer makes nothing of a text");
        Ok(encoding.get_ids().to_vec())
    }
}

fn load_tokenizer(dir: &Path, max_length: usize) -> Result<Tokenizer> {
    let mut tokenizer: Tokenizer = read_json(dir, TOKENIZER)?.with_context(|| format!("it has no {TOKENIZER}"))?;
    let marks = tokenizer.get_post_processor().map_or(0, |processor| processor.added_tokens(false));
    ensure!(max_length > marks, "it takes only {max_length} tokens, which leaves no room for text");
    let truncation = TruncationParams { max_length, ..TruncationParams::default() };
    tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(Error::from_boxed)?;
    Ok(tokenizer)
}
