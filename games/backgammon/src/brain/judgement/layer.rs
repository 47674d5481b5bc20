//! The arithmetic of one layer of a net.
//!
//! It only adds and multiplies, in a fixed order, so every processor gets the same bits however
//! wide its vectors are.

/// Twelve of the sixteen vector registers that every x86-64 processor has.
const WIDE_BLOCK: usize = 48;
const NARROW_BLOCK: usize = 8;

/// Something with weights to save, load or adjust.
pub trait Weights {
    /// The weights, row by row.
    fn weights(&mut self) -> Vec<&mut [f32]>;
}

/// The inputs of a layer that are not zero, each with its number. Most inputs are zero.
pub struct Active<const MOST: usize> {
    inputs: [(u32, f32); MOST],
    count: usize,
}

impl<const MOST: usize> Active<MOST> {
    pub(super) const NONE: Self = Self { inputs: [(0, 0.0); MOST], count: 0 };

    /// The positive sums: the rectifier between two layers.
    #[inline]
    pub(super) fn rectified(sums: &[f32; MOST]) -> Self {
        let mut inputs = [(0, 0.0); MOST];
        let mut count = 0;
        for (&sum, number) in sums.iter().zip(0..) {
            inputs[count] = (number, sum);
            count += usize::from(sum > 0.0);
        }
        Self { inputs, count }
    }

    /// Always writing costs less than a branch that cannot be predicted.
    #[inline]
    pub(super) fn set(&mut self, number: usize, value: f32) {
        self.inputs[self.count] = (number as u32, value);
        self.count += usize::from(value != 0.0);
    }

    /// The numbers and values.
    #[inline]
    pub fn as_slice(&self) -> &[(u32, f32)] {
        &self.inputs[..self.count]
    }
}

/// `WIDTH` weighted sums of the inputs. `WIDTH` is a multiple of eight.
#[derive(Clone)]
pub struct Layer<const WIDTH: usize> {
    /// For each input, what it adds to each sum.
    pub rows: Vec<Row<WIDTH>>,
    /// What each sum starts from.
    pub bias: Row<WIDTH>,
}

/// Aligned, so that no vector straddles two cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Row<const WIDTH: usize>(pub [f32; WIDTH]);

impl<const WIDTH: usize> Layer<WIDTH> {
    pub(super) fn blank(inputs: usize) -> Self {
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

    /// A block's sums stay in registers while every input is added.
    #[inline(never)]
    fn sums_in_blocks<const BLOCK: usize>(&self, inputs: &[(u32, f32)]) -> [f32; WIDTH] {
        let mut sums = self.bias.0;
        for (block, stored) in sums.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            let mut held = *stored;
            for &(number, value) in inputs {
                let weights = &self.rows[number as usize].0.as_chunks::<BLOCK>().0[block];
                for lane in 0..BLOCK {
                    held[lane] += value * weights[lane];
                }
            }
            *stored = held;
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
