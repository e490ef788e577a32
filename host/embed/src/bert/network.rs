//! BERT's weights, and its forward pass. Texts lie end to end, so no work goes on padding.

use std::path::Path;

use anyhow::{Result, ensure};
use candle_core::safetensors::MmapedSafetensors;
use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;

use super::description::{Description, Pooling, Shape};
use super::kernels::{self, Matrix, Old, multiply};

const WORDS: &str = "embeddings.word_embeddings.weight";

pub(super) struct Network {
    width: usize,
    heads: usize,
    pooling: Pooling,
    /// Most of a model is its vocabulary, of which few rows are ever used. So that stays in the file.
    file: MmapedSafetensors,
    words: String,
    /// Each with the embedding of the first segment added, since there is never a second.
    positions: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    /// Queries, keys and values side by side. The queries have attention's scale in them already.
    projections: Dense,
    attended: Dense,
    attended_norm: Norm,
    widen: Dense,
    narrow: Dense,
    output_norm: Norm,
}

struct Dense {
    /// A row for each input.
    weights: Vec<f32>,
    bias: Vec<f32>,
}

struct Norm {
    gain: Vec<f32>,
    shift: Vec<f32>,
    epsilon: f32,
}

impl Network {
    pub(super) fn load(path: &Path, description: &Description) -> Result<Self> {
        let (file, shape, width) = (map(path)?, &description.shape, description.shape.hidden_size);
        let prefix = if file.get(WORDS).is_ok() { "" } else { "bert." };
        let words = format!("{prefix}{WORDS}");
        ensure!(file.get(&words)?.shape() == [shape.vocab_size, width], "its vocabulary is not of the stated size");
        // A second mapping, so that the pages which are copied leave memory with it.
        let root = VarBuilder::from_backend(Box::new(map(path)?), DType::F32, Device::Cpu);
        let embeddings = root.pp(format!("{prefix}embeddings"));
        let segment = embeddings.get((shape.type_vocab_size, width), "token_type_embeddings.weight")?.get(0)?;
        let positions = embeddings.get((shape.max_position_embeddings, width), "position_embeddings.weight")?;
        let layer = |number| Layer::load(&root.pp(format!("{prefix}encoder.layer.{number}")), shape);
        Ok(Self {
            width,
            heads: shape.num_attention_heads,
            pooling: description.pooling,
            file,
            words,
            positions: flat(&positions.broadcast_add(&segment)?)?,
            norm: Norm::load(&embeddings, shape)?,
            layers: (0..shape.num_hidden_layers).map(layer).collect::<Result<_>>()?,
        })
    }

    /// A vector for each text. None may be empty, or longer than the model's positions.
    pub(super) fn run(&self, texts: &[Vec<u32>], threads: usize) -> Result<Vec<Vec<f32>>> {
        let (width, mut states) = (self.width, self.look_up(texts)?);
        let (mut wide, mut context, mut scores) = (Vec::new(), vec![0.0; states.len()], Vec::new());
        for layer in &self.layers {
            layer.projections.apply(&states, &mut wide, kernels::add, threads);
            let mut start = 0;
            for text in texts {
                self.attend(&wide[3 * start..], text.len(), &mut context[start..], &mut scores);
                start += text.len() * width;
            }
            layer.attended.add_to(&mut states, &context, &layer.attended_norm, threads);
            layer.widen.apply(&states, &mut wide, kernels::add_then_gelu, threads);
            layer.narrow.add_to(&mut states, &wide, &layer.output_norm, threads);
        }
        let mut rows = states.chunks_exact(width);
        Ok(texts.iter().map(|text| self.pool(rows.by_ref().take(text.len()))).collect())
    }

    fn look_up(&self, texts: &[Vec<u32>]) -> Result<Vec<f32>> {
        let table = self.file.get(&self.words)?;
        let (dtype, mut bytes, mut count) = (DType::try_from(table.dtype())?, Vec::new(), 0);
        let row_bytes = self.width * dtype.size_in_bytes();
        for &token in texts.iter().flatten() {
            ensure!((token as usize) < table.shape()[0], "its tokenizer has words that its weights lack");
            bytes.extend_from_slice(&table.data()[token as usize * row_bytes..][..row_bytes]);
            count += 1;
        }
        let rows = Tensor::from_raw_buffer(&bytes, dtype, &[count, self.width], &Device::Cpu)?;
        let mut states = flat(&rows.to_dtype(DType::F32)?)?;
        let positions = texts.iter().flat_map(|text| self.positions.chunks_exact(self.width).take(text.len()));
        for (row, position) in states.chunks_exact_mut(self.width).zip(positions) {
            kernels::add(row, position);
            self.norm.apply(row);
        }
        Ok(states)
    }

    /// One text's attention. Each head is read where it lies among the projections.
    fn attend(&self, projected: &[f32], tokens: usize, context: &mut [f32], scores: &mut Vec<f32>) {
        let (width, head_width) = (self.width, self.width / self.heads);
        scores.resize(tokens * tokens, 0.0);
        for head in (0..width).step_by(head_width) {
            let [queries, keys, values] =
                [0, 1, 2].map(|part| Matrix::within(&projected[part * width + head..], tokens, head_width, 3 * width));
            multiply(scores, tokens, Old::Replace, queries, keys.transposed(), 1);
            scores.chunks_exact_mut(tokens).for_each(kernels::softmax);
            multiply(&mut context[head..], width, Old::Replace, Matrix::whole(scores, tokens), values, 1);
        }
    }

    /// The mean is left as a sum, since only a vector's direction is kept.
    fn pool<'a>(&self, mut rows: impl Iterator<Item = &'a [f32]>) -> Vec<f32> {
        let mut pooled = rows.next().unwrap_or_default().to_vec();
        for row in rows {
            match self.pooling {
                Pooling::Mean => kernels::add(&mut pooled, row),
                Pooling::Greatest => pooled.iter_mut().zip(row).for_each(|(most, value)| *most = most.max(*value)),
                Pooling::First => {}
            }
        }
        pooled
    }
}

impl Layer {
    fn load(layer: &VarBuilder, shape: &Shape) -> Result<Self> {
        let (width, inner) = (shape.hidden_size, shape.intermediate_size);
        let scale = ((width / shape.num_attention_heads) as f64).sqrt().recip();
        let joined = |kind: &str, size: &[usize]| {
            let part = |name| layer.get(size, &format!("attention.self.{name}.{kind}"));
            Tensor::cat(&[part("query")?.affine(scale, 0.0)?, part("key")?, part("value")?], 0)
        };
        let dense = |name: &str, outputs: usize, inputs: usize| {
            let dense = layer.pp(name).pp("dense");
            Dense::new(&dense.get((outputs, inputs), "weight")?, &dense.get(outputs, "bias")?)
        };
        Ok(Self {
            projections: Dense::new(&joined("weight", &[width, width])?, &joined("bias", &[width])?)?,
            attended: dense("attention.output", width, width)?,
            attended_norm: Norm::load(&layer.pp("attention.output"), shape)?,
            widen: dense("intermediate", inner, width)?,
            narrow: dense("output", width, inner)?,
            output_norm: Norm::load(&layer.pp("output"), shape)?,
        })
    }
}

impl Dense {
    fn new(weights: &Tensor, bias: &Tensor) -> Result<Self> {
        Ok(Self { weights: flat(&weights.t()?)?, bias: flat(bias)? })
    }

    /// `finish` is given each row of the output, and the bias.
    fn apply(&self, input: &[f32], output: &mut Vec<f32>, finish: fn(&mut [f32], &[f32]), threads: usize) {
        let width = self.bias.len();
        output.resize(input.len() / self.inputs() * width, 0.0);
        self.multiply(input, output, Old::Replace, threads);
        output.chunks_exact_mut(width).for_each(|row| finish(row, &self.bias));
    }

    /// The residual connection, and the norm after it.
    fn add_to(&self, states: &mut [f32], input: &[f32], norm: &Norm, threads: usize) {
        self.multiply(input, states, Old::AddTo, threads);
        for row in states.chunks_exact_mut(self.bias.len()) {
            kernels::add(row, &self.bias);
            norm.apply(row);
        }
    }

    fn multiply(&self, input: &[f32], output: &mut [f32], old: Old, threads: usize) {
        let (input, weights) = (Matrix::whole(input, self.inputs()), Matrix::whole(&self.weights, self.bias.len()));
        multiply(output, self.bias.len(), old, input, weights, threads);
    }

    fn inputs(&self) -> usize {
        self.weights.len() / self.bias.len()
    }
}

impl Norm {
    fn load(parent: &VarBuilder, shape: &Shape) -> Result<Self> {
        let norm = parent.pp("LayerNorm");
        let either =
            |name, older| flat(&norm.get(shape.hidden_size, if norm.contains_tensor(older) { older } else { name })?);
        let epsilon = shape.layer_norm_eps.unwrap_or(1e-12);
        Ok(Self { gain: either("weight", "gamma")?, shift: either("bias", "beta")?, epsilon })
    }

    fn apply(&self, row: &mut [f32]) {
        kernels::layer_norm(row, &self.gain, &self.shift, self.epsilon);
    }
}

fn flat(tensor: &Tensor) -> Result<Vec<f32>> {
    Ok(tensor.flatten_all()?.to_vec1()?)
}

#[expect(unsafe_code, reason = "a mapped file must not change")]
fn map(path: &Path) -> Result<MmapedSafetensors> {
    // SAFETY: the file is Witmoot's own copy, which is replaced or removed whole and never written to.
    Ok(unsafe { MmapedSafetensors::new(path) }?)
}
