//! Turns a game into the bytes that the engine keeps between calls, and back.

use crate::{Game, Refusal, Result, Seats};

/// Takes a state's fields, in the order that a [`Reader`] gives them back.
#[derive(Debug)]
pub struct Writer(Vec<u8>);

impl Writer {
    /// Writes one field.
    pub fn put<T: Field>(&mut self, field: &T) -> &mut Self {
        field.save(self);
        self
    }
}

/// Gives back the fields that a [`Writer`] took.
#[derive(Debug)]
pub struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    /// Reads one field.
    pub fn get<T: Field>(&mut self) -> Result<T> {
        T::load(self)
    }

    #[inline]
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (taken, rest) = self.0.split_first_chunk().ok_or_else(mismatch)?;
        self.0 = rest;
        Ok(*taken)
    }
}

pub(crate) fn save<G: Game>(game: &G) -> Vec<u8> {
    let mut writer = Writer(Vec::with_capacity(128));
    game.save(&mut writer);
    writer.0
}

pub(crate) fn load<G: Game>(bytes: &[u8]) -> Result<G> {
    let mut reader = Reader(bytes);
    let game = G::load(&mut reader)?;
    if reader.0.is_empty() { Ok(game) } else { Err(mismatch()) }
}

#[cold]
fn mismatch() -> Refusal {
    Refusal::fault("`load` does not read the fields that `save` writes")
}

/// A part of a state. Implement it for a type of your own by putting and getting its parts.
pub trait Field: Sized {
    /// Writes the value.
    fn save(&self, state: &mut Writer);
    /// Reads what [`Field::save`] wrote.
    fn load(state: &mut Reader) -> Result<Self>;
}

macro_rules! number_fields {
    ($($number:ty),*) => {$(
        impl Field for $number {
            #[inline]
            fn save(&self, state: &mut Writer) {
                state.0.extend_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn load(state: &mut Reader) -> Result<Self> {
                state.take().map(Self::from_le_bytes)
            }
        }
    )*};
}
number_fields!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, f32, f64);

impl Field for bool {
    #[inline]
    fn save(&self, state: &mut Writer) {
        state.put(&u8::from(*self));
    }

    #[inline]
    fn load(state: &mut Reader) -> Result<Self> {
        Ok(state.get::<u8>()? != 0)
    }
}

impl Field for char {
    fn save(&self, state: &mut Writer) {
        state.put(&u32::from(*self));
    }

    fn load(state: &mut Reader) -> Result<Self> {
        Self::from_u32(state.get()?).ok_or_else(mismatch)
    }
}

impl Field for String {
    fn save(&self, state: &mut Writer) {
        state.put(&self.len()).0.extend_from_slice(self.as_bytes());
    }

    fn load(state: &mut Reader) -> Result<Self> {
        let size = state.get()?;
        let bytes = state.0.split_off(..size).ok_or_else(mismatch)?;
        str::from_utf8(bytes).map(Self::from).map_err(|_| mismatch())
    }
}

macro_rules! tuple_fields {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Field),*> Field for ($($part,)*) {
            fn save(&self, state: &mut Writer) {
                $(state.put(&self.$index);)*
            }

            fn load(state: &mut Reader) -> Result<Self> {
                Ok(($(state.get::<$part>()?,)*))
            }
        }
    )*};
}
tuple_fields! {
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
}

impl Field for Seats {
    fn save(&self, state: &mut Writer) {
        state.put(&self.0);
    }

    fn load(state: &mut Reader) -> Result<Self> {
        state.get().map(Self)
    }
}

impl<T: Field> Field for Option<T> {
    fn save(&self, state: &mut Writer) {
        state.put(&self.is_some());
        if let Some(value) = self {
            state.put(value);
        }
    }

    fn load(state: &mut Reader) -> Result<Self> {
        if state.get()? { state.get().map(Some) } else { Ok(None) }
    }
}

impl<T: Field + Default, const N: usize> Field for [T; N] {
    fn save(&self, state: &mut Writer) {
        self.iter().for_each(|item| item.save(state));
    }

    fn load(state: &mut Reader) -> Result<Self> {
        let mut items = std::array::from_fn(|_| T::default());
        for item in &mut items {
            *item = state.get()?;
        }
        Ok(items)
    }
}

impl<T: Field> Field for Vec<T> {
    fn save(&self, state: &mut Writer) {
        state.put(&self.len());
        self.iter().for_each(|item| item.save(state));
    }

    fn load(state: &mut Reader) -> Result<Self> {
        (0..state.get::<usize>()?).map(|_| state.get()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_come_back_in_order_and_a_short_state_is_a_fault() {
        let mut writer = Writer(Vec::new());
        writer.put(&-2i16).put(&vec![Some(true), None]).put(&[[1u8, 2], [3, 4]]);
        let mut reader = Reader(&writer.0);
        assert_eq!(reader.get(), Ok(-2i16));
        assert_eq!(reader.get(), Ok(vec![Some(true), None]));
        assert_eq!(reader.get(), Ok([[1u8, 2], [3, 4]]));
        assert_eq!(reader.get::<u8>(), Err(mismatch()));
    }

    #[test]
    fn strings_and_tuples_come_back() {
        let clues = [vec![("żółć".to_owned(), 2u8, 'é', 0.5f64)], Vec::new()];
        let mut writer = Writer(Vec::new());
        writer.put(&clues).put(&usize::MAX);
        let mut reader = Reader(&writer.0);
        assert_eq!(reader.get(), Ok(clues));
        assert_eq!(reader.get::<String>(), Err(mismatch()));
    }
}
