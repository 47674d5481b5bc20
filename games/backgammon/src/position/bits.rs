//! The packing that both of GNU Backgammon's IDs use: a little-endian number in Base64.

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Appends the first `letters` letters of the number's encoding.
pub fn encode(number: u128, letters: usize, text: &mut String) {
    let stream = number.swap_bytes();
    let letter = |index| char::from(ALPHABET[(stream >> (122 - 6 * index)) as usize & 63]);
    text.extend((0..letters).map(letter));
}

/// Reads exactly `letters` letters. `name` is what the messages call them.
pub fn decode(text: &str, letters: usize, name: &str) -> Result<u128, String> {
    let text = text.trim_end_matches('=');
    let length = text.chars().count();
    if length != letters {
        return Err(format!("a {name} has {letters} characters, not {length}"));
    }
    let mut stream = 0u128;
    for (index, letter) in text.chars().enumerate() {
        let value = ALPHABET.iter().position(|&known| char::from(known) == letter);
        let value = value.ok_or_else(|| format!("a {name} cannot contain {letter:?}"))?;
        stream |= (value as u128) << (122 - 6 * index);
    }
    Ok(stream.swap_bytes())
}
