//! Writes a message field by field. The build script gives [`Writer`] a method for each field of
//! each message that holds a session, so no number or type is repeated from the protocol.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use bytes::BufMut;
use parlor_proto::codec::Outgoing;
use parlor_proto::v1 as pb;
use prost::Message;
use prost::encoding::{WireType, encode_varint, encoded_len_varint};
use tonic::codec::EncodeBuf;

include!(concat!(env!("OUT_DIR"), "/writers.rs"));

/// A message of type `M`, as bytes.
pub struct Encoded<M>(Vec<u8>, PhantomData<fn() -> M>);

impl<M> Encoded<M> {
    pub fn of(content: impl Content<M>) -> Self {
        let mut encoded = Self::with_capacity(512);
        encoded.add(content);
        encoded
    }

    pub fn with_capacity(bytes: usize) -> Self {
        Self(Vec::with_capacity(bytes), PhantomData)
    }

    /// Writes more fields after those that are there.
    pub fn add(&mut self, content: impl Content<M>) {
        content.write(&mut Writer(&mut self.0, PhantomData));
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

impl<M: 'static> Outgoing for Encoded<M> {
    fn send(self, buffer: &mut EncodeBuf<'_>) {
        buffer.put_slice(self.bytes());
    }
}

/// Whatever can be written as a message of type `M`.
pub trait Content<M> {
    fn write(self, out: &mut Writer<'_, M>);

    fn is_present(&self) -> bool {
        true
    }
}

impl<M: Message> Content<M> for &M {
    fn write(self, out: &mut Writer<'_, M>) {
        self.encode_raw(out.0);
    }
}

impl<M> Content<M> for &Encoded<M> {
    fn write(self, out: &mut Writer<'_, M>) {
        out.0.extend_from_slice(self.bytes());
    }
}

impl<M, C: Content<M>> Content<M> for Option<C> {
    fn write(self, out: &mut Writer<'_, M>) {
        if let Some(content) = self {
            content.write(out);
        }
    }

    fn is_present(&self) -> bool {
        self.is_some()
    }
}

/// A message whose fields `write` gives, once it is known where they go.
pub fn fields<M>(
    write: impl for<'w, 'a> FnOnce(&'w mut Writer<'a, M>) -> &'w mut Writer<'a, M>,
) -> impl Content<M> {
    Fields(write)
}

struct Fields<F>(F);

impl<M, F> Content<M> for Fields<F>
where
    F: for<'w, 'a> FnOnce(&'w mut Writer<'a, M>) -> &'w mut Writer<'a, M>,
{
    fn write(self, out: &mut Writer<'_, M>) {
        self.0(out);
    }
}

pub struct Writer<'a, M>(&'a mut Vec<u8>, PhantomData<fn() -> M>);

impl<M> Writer<'_, M> {
    fn put_optional(&mut self, number: u32, value: Option<impl Into<i128>>) -> &mut Self {
        if let Some(value) = value {
            put_key(self.0, number, WireType::Varint);
            // The cast extends the sign, as protobuf does.
            put_varint(self.0, value.into() as u64);
        }
        self
    }

    fn put_number(&mut self, number: u32, value: impl Into<i128>) -> &mut Self {
        self.put_optional(number, Some(value.into()).filter(|&value| value != 0))
    }

    fn put_enum(&mut self, number: u32, value: impl Into<i32>) -> &mut Self {
        self.put_number(number, value.into())
    }

    fn put_packed(&mut self, number: u32, values: impl Iterator<Item: Into<i128>>) -> &mut Self {
        let mut values = values.map(|value| value.into() as u64).peekable();
        if values.peek().is_some() {
            delimit(self.0, number, |out| values.for_each(|it| put_varint(out, it)));
        }
        self
    }

    fn put_bytes(&mut self, number: u32, value: impl AsRef<[u8]>) -> &mut Self {
        if !value.as_ref().is_empty() {
            put_even_if_empty(self.0, number, value.as_ref());
        }
        self
    }

    fn put_texts(&mut self, number: u32, texts: &[String]) -> &mut Self {
        texts.iter().for_each(|text| put_even_if_empty(self.0, number, text.as_bytes()));
        self
    }

    fn put_map(&mut self, number: u32, map: &BTreeMap<String, String>) -> &mut Self {
        for (key, value) in map {
            delimit(self.0, number, |out| {
                put_even_if_empty(out, 1, key.as_bytes());
                put_even_if_empty(out, 2, value.as_bytes());
            });
        }
        self
    }

    fn put_message<N>(&mut self, number: u32, content: impl Content<N>) -> &mut Self {
        if content.is_present() {
            delimit(self.0, number, |out| content.write(&mut Writer(out, PhantomData)));
        }
        self
    }

    fn put_each<N>(
        &mut self,
        number: u32,
        contents: impl IntoIterator<Item = impl Content<N>>,
    ) -> &mut Self {
        contents.into_iter().fold(self, |out, content| out.put_message(number, content))
    }
}

#[inline(always)]
fn put_varint(out: &mut Vec<u8>, value: u64) {
    // Nearly all are one byte, which is not worth a call.
    if value < 0x80 { out.push(value as u8) } else { encode_varint(value, out) }
}

#[inline(always)]
fn put_key(out: &mut Vec<u8>, number: u32, kind: WireType) {
    put_varint(out, u64::from(number << 3 | kind as u32));
}

fn put_even_if_empty(out: &mut Vec<u8>, number: u32, bytes: &[u8]) {
    put_key(out, number, WireType::LengthDelimited);
    put_varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// Leaves one byte for the length, and moves what follows if that was too few. Measuring first
/// would visit each field once for every message around it.
fn delimit(out: &mut Vec<u8>, number: u32, write: impl FnOnce(&mut Vec<u8>)) {
    put_key(out, number, WireType::LengthDelimited);
    out.push(0);
    let start = out.len();
    write(out);
    let (end, length) = (out.len(), (out.len() - start) as u64);
    let shortfall = encoded_len_varint(length) - 1;
    if shortfall == 0 {
        out[start - 1] = length as u8;
    } else {
        out.resize(end + shortfall, 0);
        out.copy_within(start..end, start + shortfall);
        encode_varint(length, &mut &mut out[start - 1..start + shortfall]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_written_as_prost_would_whatever_its_size() {
        for size in (0..140).chain(16_360..16_390) {
            let (position, score) = ("x".repeat(size), size as i32 - 70);
            let view = pb::View {
                position: position.clone(),
                to_move: vec![0, 300],
                legal_moves: vec![String::new(), "b2".into()],
                ..pb::View::default()
            };
            let built = pb::Session {
                version: u64::MAX,
                status: pb::SessionStatus::Active.into(),
                seats: vec![pb::Seat::default(), pb::Seat { score, ..pb::Seat::default() }],
                view: Some(view.clone()),
                viewer_seat: Some(0),
                labels: [("room".into(), "seven".into())].into(),
                ..pb::Session::default()
            };
            let seat = |score| fields::<pb::Seat>(move |out| out.score(score).open(false));
            let view = fields::<pb::View>(|out| {
                out.position(&position).to_move([0, 300].into_iter()).legal_moves(&view.legal_moves)
            });
            let written = Encoded::of(fields::<pb::Session>(|out| {
                out.id("").version(u64::MAX).status(pb::SessionStatus::Active);
                out.seats([seat(0), seat(score)]).view(view).winners([].into_iter());
                out.viewer_seat(Some(0)).labels(&built.labels).offer(None::<&pb::Offer>)
            }));
            assert_eq!(written.bytes(), built.encode_to_vec(), "{size}");
        }
    }
}
