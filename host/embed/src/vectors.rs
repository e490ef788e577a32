//! Many vectors in memory, a byte for each number, and the search through them.
//!
//! The search looks at every vector that it is asked to. So it is exact under any filter, and at
//! 100,000 vectors it still takes less time than embedding the query does.

use rayon::prelude::*;
use simsimd::SpatialSimilarity;

/// Blocks are never moved, so growing needs no second copy.
const BLOCK_ROWS: usize = 1_024;
/// Fewer rows than this are searched before another thread has woken.
const ROWS_PER_THREAD: usize = 8_192;

/// Numbers from -127 to 127. Only their direction counts.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantised(Vec<i8>);

/// Rows are numbered by the caller. All have the length of the first that was put in.
#[derive(Default)]
pub struct Vectors {
    dimensions: usize,
    blocks: Vec<Vec<i8>>,
    /// One over each row's length, or zero where there is no row.
    scales: Vec<f32>,
}

impl Quantised {
    pub fn new(vector: &[f32]) -> Self {
        let scale = 127.0 / vector.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
        Self(vector.iter().map(|value| (value * scale).round() as i8).collect())
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(bytes.iter().map(|byte| byte.cast_signed()).collect())
    }

    pub fn bytes(&self) -> impl Iterator<Item = u8> {
        self.0.iter().map(|number| number.cast_unsigned())
    }

    /// None if it has no direction.
    fn scale(&self) -> Option<f32> {
        i8::dot(&self.0, &self.0).filter(|square| *square > 0.0).map(|square| square.sqrt().recip() as f32)
    }
}

impl Vectors {
    /// Returns false, and changes nothing, if the vector cannot be compared with the others.
    pub fn put(&mut self, row: u32, vector: &Quantised) -> bool {
        let Some(scale) = vector.scale().filter(|_| self.takes(vector)) else { return false };
        let (row, dimensions) = (row as usize, vector.0.len());
        self.dimensions = dimensions;
        if row >= self.scales.len() {
            self.scales.resize(row + 1, 0.0);
            self.blocks.resize_with(row / BLOCK_ROWS + 1, || vec![0; BLOCK_ROWS * dimensions]);
        }
        self.scales[row] = scale;
        self.blocks[row / BLOCK_ROWS][row % BLOCK_ROWS * dimensions..][..dimensions].copy_from_slice(&vector.0);
        true
    }

    pub fn remove(&mut self, row: u32) {
        if self.has(row) {
            let row = row as usize;
            self.scales[row] = 0.0;
            self.blocks[row / BLOCK_ROWS][row % BLOCK_ROWS * self.dimensions..][..self.dimensions].fill(0);
        }
    }

    pub fn has(&self, row: u32) -> bool {
        self.scales.get(row as usize).is_some_and(|scale| *scale > 0.0)
    }

    pub fn takes(&self, vector: &Quantised) -> bool {
        self.dimensions == 0 || self.dimensions == vector.0.len()
    }

    /// The cosine of each of these rows that has a vector, in their order.
    pub fn cosines(&self, query: &Quantised, rows: &[u32]) -> Vec<(u32, f32)> {
        let Some(scale) = query.scale() else { return Vec::new() };
        let cosine = |&row: &u32| {
            let at = self.has(row).then_some(row as usize)?;
            let vector = &self.blocks[at / BLOCK_ROWS][at % BLOCK_ROWS * self.dimensions..][..self.dimensions];
            Some((row, (i8::dot(&query.0, vector)? as f32 * scale * self.scales[at]).clamp(-1.0, 1.0)))
        };
        let search = |rows: &[u32]| {
            let mut found = Vec::with_capacity(rows.len());
            found.extend(rows.iter().filter_map(cosine));
            found
        };
        match rows.len() < 2 * ROWS_PER_THREAD {
            true => search(rows),
            false => rows.par_chunks(ROWS_PER_THREAD).map(search).collect::<Vec<_>>().concat(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wave(row: u32, length: usize) -> Vec<f32> {
        let numbers = (0..length).map(|at| (at as f32 * (1.0 + row as f32 / 50_000.0)).sin());
        crate::unit(numbers.collect()).unwrap()
    }

    #[test]
    fn cosines_are_within_a_little_of_the_exact_ones() {
        // Not a multiple of any SIMD width, and enough rows for several threads.
        let (length, rows) = (389, Vec::from_iter(0..20_000));
        let mut vectors = Vectors::default();
        assert!(rows.iter().all(|&row| vectors.put(row, &Quantised::new(&wave(row, length)))));
        assert!(!vectors.put(3, &Quantised::new(&wave(3, 12))));
        vectors.remove(7);
        let query = wave(100, length);
        let found = vectors.cosines(&Quantised::new(&query), &rows);
        assert!(found.iter().map(|(row, _)| row).eq(rows.iter().filter(|row| **row != 7)));
        for (row, cosine) in found {
            let exact: f32 = query.iter().zip(wave(row, length)).map(|(a, b)| a * b).sum();
            assert!((cosine - exact).abs() < 0.003, "{row}: {cosine} is not {exact}");
        }
    }
}
