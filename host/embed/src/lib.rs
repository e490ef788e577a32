//! Turns text into vectors, with a BERT model in this process or through an endpoint, and compares them.
//!
//! `docs/embeddings.md` has the settings. Nothing here knows of the store, or downloads a model.

mod bert;
mod endpoint;
mod model;
mod settings;
mod shelf;
mod vectors;

pub use model::{Embedder, Model};
pub use settings::Settings;
pub use shelf::{Pulled, Shelf};
pub use vectors::{Quantised, Vectors};

/// A text that any working model takes.
const PROBE: &str = "hello";

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The operator has chosen no model, or one that is not there.
    #[error("{0}")]
    Unavailable(String),
    #[error("{0}")]
    Failed(String),
}

fn unit(mut vector: Vec<f32>) -> anyhow::Result<Vec<f32>> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    anyhow::ensure!(length.is_normal(), "it gave a vector that is empty, zero or not finite");
    vector.iter_mut().for_each(|value| *value /= length);
    Ok(vector)
}

fn start_of(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
