//! What a model's small files say of it, and whether that can be run here.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const MODULES: &str = "modules.json";
pub(crate) const SENTENCE_CONFIG: &str = "sentence_bert_config.json";
pub(crate) const POOLING: &str = "1_Pooling/config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";

const OTHERWISE: &str = "choose a BERT sentence model, such as all-MiniLM-L6-v2, or serve this one behind an endpoint";
/// Attention's time and memory grow with the square of this.
const MAX_TOKENS: usize = 2_048;

pub(crate) struct Description {
    pub(crate) shape: Shape,
    pub(crate) pooling: Pooling,
    pub(crate) max_tokens: usize,
    pub(crate) lower_case: bool,
}

#[derive(Deserialize)]
pub(crate) struct Shape {
    pub(crate) hidden_size: usize,
    pub(crate) intermediate_size: usize,
    pub(crate) num_attention_heads: usize,
    pub(crate) num_hidden_layers: usize,
    pub(crate) max_position_embeddings: usize,
    pub(crate) type_vocab_size: usize,
    pub(crate) vocab_size: usize,
    pub(crate) layer_norm_eps: Option<f32>,
}

#[derive(Clone, Copy)]
pub(crate) enum Pooling {
    Mean,
    First,
    Greatest,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SentenceConfig {
    max_seq_length: Option<usize>,
    do_lower_case: bool,
}

impl Description {
    pub(crate) fn read(dir: &Path) -> Result<Self> {
        let config: Value = read_json(dir, CONFIG)?.with_context(|| format!("it has no {CONFIG}; {OTHERWISE}"))?;
        for (key, supported) in
            [("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")]
        {
            let found = &config[key];
            ensure!(
                found.is_null() || found == supported,
                "its {key} is {found}, and only {supported:?} runs in process; {OTHERWISE}"
            );
        }
        let shape: Shape =
            serde_json::from_value(config).with_context(|| format!("its {CONFIG} is not a BERT model's"))?;
        let Shape { hidden_size, intermediate_size, num_attention_heads, type_vocab_size, vocab_size, .. } = shape;
        ensure!(
            ![hidden_size, intermediate_size, type_vocab_size, vocab_size].contains(&0)
                && hidden_size.is_multiple_of(num_attention_heads),
            "the sizes in its {CONFIG} do not fit together"
        );
        for module in read_json::<Vec<Value>>(dir, MODULES)?.unwrap_or_default() {
            let kind = module["type"].as_str().and_then(|kind| kind.rsplit('.').next()).unwrap_or_default();
            ensure!(
                matches!(kind, "Transformer" | "Pooling" | "Normalize"),
                "its {kind:?} module does not run in process; {OTHERWISE}"
            );
        }
        let SentenceConfig { max_seq_length, do_lower_case } = read_json(dir, SENTENCE_CONFIG)?.unwrap_or_default();
        let max_tokens = max_seq_length.unwrap_or(MAX_TOKENS).min(shape.max_position_embeddings).min(MAX_TOKENS);
        let pooling = read_json(dir, POOLING)?.map_or(Ok(Pooling::Mean), |config| Pooling::named_in(&config))?;
        Ok(Self { shape, pooling, max_tokens, lower_case: do_lower_case })
    }
}

impl Pooling {
    /// sentence-transformers once wrote a flag for each mode, and now writes the mode's name.
    fn named_in(config: &Map<String, Value>) -> Result<Self> {
        let flags = config.iter().filter(|(_, is_on)| **is_on == true);
        let flags = flags.filter_map(|(key, _)| key.strip_prefix("pooling_mode_"));
        let modes: Vec<&str> = config.get("pooling_mode").and_then(Value::as_str).into_iter().chain(flags).collect();
        Ok(match modes[..] {
            // Vectors are scaled to length 1, which makes these the same.
            ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Self::Mean,
            ["cls" | "cls_token"] => Self::First,
            ["max" | "max_tokens"] => Self::Greatest,
            _ => bail!("its pooling is {modes:?}, and only mean, cls or max runs in process; {OTHERWISE}"),
        })
    }
}

/// None if there is no such file.
pub(crate) fn read_json<T: DeserializeOwned>(dir: &Path, name: &str) -> Result<Option<T>> {
    let bytes = match std::fs::read(dir.join(name)) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
        read => read.with_context(|| format!("cannot read its {name}"))?,
    };
    let parse = || anyhow::Ok(serde_json::from_str(&witmoot_catalog::decode_text(&bytes)?)?);
    parse().with_context(|| format!("its {name} is damaged"))
}
