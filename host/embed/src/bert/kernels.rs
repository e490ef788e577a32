//! The arithmetic of a transformer, in place and in as few passes as can be.
//!
//! Products go straight to `gemm`, the kernel beneath candle's own: `Tensor::matmul` cannot add to its
//! output, takes no thread count, and may read `/proc/cpuinfo` at each call. The other loops have no
//! branches or library calls, so that the compiler makes SIMD of them.

use gemm::Parallelism;

/// A sum is kept in this many parts, since the compiler may not reorder one.
const LANES: usize = 16;

/// A matrix that lies somewhere in a slice.
#[derive(Clone, Copy)]
pub(super) struct Matrix<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    row_step: usize,
    column_step: usize,
}

impl<'a> Matrix<'a> {
    pub(super) fn whole(values: &'a [f32], columns: usize) -> Self {
        Self::within(values, values.len() / columns, columns, columns)
    }

    pub(super) fn within(values: &'a [f32], rows: usize, columns: usize, row_step: usize) -> Self {
        assert!(fits(values, rows, columns, row_step));
        Self { values, rows, columns, row_step, column_step: 1 }
    }

    pub(super) fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, row_step: self.column_step, column_step: self.row_step, ..self }
    }
}

fn fits(values: &[f32], rows: usize, columns: usize, row_step: usize) -> bool {
    rows > 0 && (1..=row_step).contains(&columns) && (rows - 1) * row_step + columns <= values.len()
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Old {
    Replace,
    AddTo,
}

/// Puts `left × right` into `out`, whose rows start `row_step` apart.
#[expect(unsafe_code, reason = "gemm takes pointers")]
pub(super) fn multiply(out: &mut [f32], row_step: usize, old: Old, left: Matrix, right: Matrix, threads: usize) {
    assert!(left.columns == right.rows && fits(out, left.rows, right.columns, row_step));
    let parallelism = if threads > 1 { Parallelism::Rayon(threads) } else { Parallelism::None };
    // SAFETY: each of the three matrices was checked to lie inside its slice, and `out` is borrowed alone.
    unsafe {
        gemm::gemm(
            left.rows,
            right.columns,
            left.columns,
            out.as_mut_ptr(),
            1,
            row_step as isize,
            old == Old::AddTo,
            left.values.as_ptr(),
            left.column_step as isize,
            left.row_step as isize,
            right.values.as_ptr(),
            right.column_step as isize,
            right.row_step as isize,
            1.0,
            1.0,
            false,
            false,
            false,
            parallelism,
        );
    }
}

pub(super) fn add(row: &mut [f32], other: &[f32]) {
    row.iter_mut().zip(other).for_each(|(value, other)| *value += other);
}

pub(super) fn add_then_gelu(row: &mut [f32], bias: &[f32]) {
    for (value, bias) in row.iter_mut().zip(bias) {
        let x = *value + bias;
        *value = 0.5 * x * (1.0 + erf(x * std::f32::consts::FRAC_1_SQRT_2));
    }
}

pub(super) fn layer_norm(row: &mut [f32], gain: &[f32], shift: &[f32], epsilon: f32) {
    let mean = reduce(row, 0.0, |x| x, |a, b| a + b) / row.len() as f32;
    let variance = reduce(row, 0.0, |x| (x - mean) * (x - mean), |a, b| a + b) / row.len() as f32;
    let scale = (variance + epsilon).sqrt().recip();
    for ((value, gain), shift) in row.iter_mut().zip(gain).zip(shift) {
        *value = (*value - mean) * scale * gain + shift;
    }
}

pub(super) fn softmax(row: &mut [f32]) {
    let greatest = reduce(row, f32::MIN, |x| x, |a, b| if a > b { a } else { b });
    row.iter_mut().for_each(|value| *value = exp_of_negative(*value - greatest));
    let scale = reduce(row, 0.0, |x| x, |a, b| a + b).recip();
    row.iter_mut().for_each(|value| *value *= scale);
}

#[inline]
fn reduce(row: &[f32], start: f32, map: impl Fn(f32) -> f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let ((chunks, rest), mut parts) = (row.as_chunks::<LANES>(), [start; LANES]);
    for chunk in chunks {
        parts.iter_mut().zip(chunk).for_each(|(part, value)| *part = join(*part, map(*value)));
    }
    parts.into_iter().chain(rest.iter().copied().map(map)).fold(start, join)
}

#[inline]
fn polynomial<const N: usize>(x: f32, highest_first: [f32; N]) -> f32 {
    highest_first[1..].iter().fold(highest_first[0], |sum, coefficient| sum * x + coefficient)
}

/// Formula 7.1.28 of Abramowitz and Stegun.
#[inline]
fn erf(x: f32) -> f32 {
    let series = [4.30638e-5, 2.765672e-4, 1.520143e-4, 9.270527e-3, 4.228201e-2, 7.052308e-2, 1.0];
    let sixteenth_power = (0..4).fold(polynomial(x.abs().min(6.0), series), |power, _| power * power);
    (1.0 - sixteenth_power.recip()).copysign(x)
}

/// A whole power of two, made from its bits, times a short series for the rest.
#[inline]
fn exp_of_negative(x: f32) -> f32 {
    /// Adding this rounds to a whole number, and leaves that in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    // Far enough from the subnormal numbers, which are slow, that later products stay clear of them.
    let power = x.max(-50.0) * std::f32::consts::LOG2_E;
    let rounded = power + ROUNDER;
    let rest = (power - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let whole = f32::from_bits(rounded.to_bits().wrapping_add(127) << 23);
    whole * polynomial(rest, [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_functions_agree_with_exact_ones() {
        for x in (-9_000..9_000).map(|step| step as f32 / 200.0) {
            assert!((erf(x) - candle_core::cpu::erf::erf_f32(x)).abs() < 3e-6, "erf({x})");
            assert!((exp_of_negative(-x.abs()) / (-x.abs()).exp() - 1.0).abs() < 1e-5, "exp({x})");
        }
    }
}
