//! The arithmetic of one layer of a net.
//!
//! It only adds and multiplies, in a fixed order, so every processor gets the same bits however
//! wide its vectors are.

/// This many sums fill twelve of the sixteen vector registers that every x86-64 processor has.
const WIDE_BLOCK: usize = 48;
const NARROW_BLOCK: usize = 8;

/// Something with weights to save, load or adjust.
pub trait Weights {
    /// The weights, row by row.
    fn weights(&mut self) -> Vec<&mut [f32]>;
}

/// A layer's non-zero inputs, each with its index. Most inputs are zero, so this saves most of the
/// work.
pub struct SparseInputs<const CAPACITY: usize> {
    inputs: [(u32, f32); CAPACITY],
    count: usize,
}

impl<const CAPACITY: usize> SparseInputs<CAPACITY> {
    pub(super) const NONE: Self = Self { inputs: [(0, 0.0); CAPACITY], count: 0 };

    /// Applies the ReLU activation between two layers, which keeps only the positive sums.
    #[inline]
    pub(super) fn rectified(sums: &[f32; CAPACITY]) -> Self {
        let mut inputs = [(0, 0.0); CAPACITY];
        let mut count = 0;
        for (&sum, number) in sums.iter().zip(0..) {
            inputs[count] = (number, sum);
            count += usize::from(sum > 0.0);
        }
        Self { inputs, count }
    }

    /// Adds an input unless it is zero. It always writes, which costs less than an unpredictable
    /// branch.
    #[inline]
    pub(super) fn set(&mut self, number: usize, value: f32) {
        self.inputs[self.count] = (number as u32, value);
        self.count += usize::from(value != 0.0);
    }

    /// The indexes and values.
    #[inline]
    pub fn as_slice(&self) -> &[(u32, f32)] {
        &self.inputs[..self.count]
    }
}

/// A fully connected layer with `WIDTH` outputs. `WIDTH` is a multiple of eight.
#[derive(Clone)]
pub struct Layer<const WIDTH: usize> {
    /// For each input, what it adds to each sum.
    pub rows: Vec<Row<WIDTH>>,
    /// What each sum starts from.
    pub bias: Row<WIDTH>,
}

/// One row of weights. It is aligned so that no vector straddles two cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Row<const WIDTH: usize>(pub [f32; WIDTH]);

impl<const WIDTH: usize> Layer<WIDTH> {
    pub(super) fn zeroed(inputs: usize) -> Self {
        const { assert!(WIDTH.is_multiple_of(NARROW_BLOCK)) };
        let zeros = Row([0.0; WIDTH]);
        Self { rows: vec![zeros; inputs], bias: zeros }
    }

    #[inline]
    pub(super) fn sums(&self, inputs: &[(u32, f32)]) -> [f32; WIDTH] {
        if WIDTH.is_multiple_of(WIDE_BLOCK) {
            self.sums_in_blocks::<WIDE_BLOCK>(inputs)
        } else {
            self.sums_in_blocks::<NARROW_BLOCK>(inputs)
        }
    }

    /// Works on one block of sums at a time, so that they stay in registers while every input is
    /// added.
    #[inline(never)]
    fn sums_in_blocks<const BLOCK: usize>(&self, inputs: &[(u32, f32)]) -> [f32; WIDTH] {
        let mut sums = self.bias.0;
        for (block, stored) in sums.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            let mut accumulators = *stored;
            for &(number, value) in inputs {
                let weights = &self.rows[number as usize].0.as_chunks::<BLOCK>().0[block];
                for lane in 0..BLOCK {
                    accumulators[lane] += value * weights[lane];
                }
            }
            *stored = accumulators;
        }
        sums
    }
}

impl<const WIDTH: usize> Weights for Layer<WIDTH> {
    fn weights(&mut self) -> Vec<&mut [f32]> {
        self.rows.iter_mut().chain([&mut self.bias]).map(|row| &mut row.0[..]).collect()
    }
}

/// The sum of the products, for a `WIDTH` that is a multiple of eight.
#[inline]
pub fn dot<const WIDTH: usize>(one: &[f32; WIDTH], other: &[f32; WIDTH]) -> f32 {
    let mut lanes = [0.0; NARROW_BLOCK];
    let blocks = one.as_chunks::<NARROW_BLOCK>().0.iter().zip(other.as_chunks::<NARROW_BLOCK>().0);
    for (one, other) in blocks {
        for lane in 0..NARROW_BLOCK {
            lanes[lane] += one[lane] * other[lane];
        }
    }
    lanes.iter().sum()
}
