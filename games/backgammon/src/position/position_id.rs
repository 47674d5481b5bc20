//! GNU Backgammon's Position ID, which encodes a board: each count in unary, with the side on roll
//! last.

use super::bits;
use crate::board::Board;

pub const CHARS: usize = 14;
const BITS: u32 = 80;

pub fn write(board: &Board, text: &mut String) {
    let (mut number, mut used) = (0u128, 0);
    for &count in board.opponent.0[1..].iter().chain(&board.mover.0[1..]) {
        number |= ((1 << count) - 1) << used;
        used += count + 1;
    }
    bits::encode(number, CHARS, text);
}

pub fn parse(text: &str) -> Result<Board, String> {
    let mut number = bits::decode(text, CHARS, "Position ID")?;
    let has_stray_bits = number >> BITS != 0;
    let mut sides = [[0; 25]; 2];
    for count in sides.as_flattened_mut() {
        *count = number.trailing_ones() as u8;
        number >>= *count + 1;
    }
    let [opponent, mover] = sides;
    let board = Board::from_counts(mover, opponent)?;
    if has_stray_bits || number != 0 {
        return Err("the Position ID goes on past its last point".into());
    }
    Ok(board)
}
