//! Counts a request's fields before it is decoded.
//!
//! Decoding costs time and memory by the field, and a field can be as short as two bytes. So the
//! limit on a request's size does not bound that cost.

use bytes::Bytes;
use parlor_core::error::{Reason, Refusal, Result};
use prost::encoding::{WireType, decode_key, decode_varint};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

/// This is more than a request with the most labels, options and seats has.
pub const MAX_FIELDS: usize = 2048;
const MIN_FIELD_BYTES: usize = 2;
const MAX_CALLS_IN_A_MESSAGE: usize = 10_000;
/// A `Play` message is decoded in pieces of about this size, as its calls are begun.
const PIECE_BYTES: usize = 2048;

/// Refuses a message that has more than `limit` fields, with those of the messages within it.
pub fn check(schema: &MessageDescriptor, message: &[u8], limit: usize) -> Result<()> {
    if message.len() <= limit * MIN_FIELD_BYTES {
        return Ok(());
    }
    count(schema, message, &mut { limit })
        .map_err(|field| too_many(field.as_ref().map_or("the request", |it| it.name()), limit))
}

pub fn too_many(name: &str, limit: usize) -> Refusal {
    let why = format!("{name} has too many entries: this request may have {limit} fields");
    Reason::LimitExceeded.because(why)
}

/// Checks a `Play` message, and cuts it into several that have the same calls between them.
pub fn split_calls(schema: &MessageDescriptor, mut message: Bytes) -> Result<Vec<Bytes>> {
    let (mut pieces, mut piece_bytes) = (Vec::new(), 0);
    if message.len() > PIECE_BYTES {
        let whole = message.clone();
        let (mut rest, mut calls) = (&whole[..], 0);
        while let Some((_, _, after)) = next_field(rest) {
            let call = &rest[..rest.len() - after.len()];
            check(schema, call, MAX_FIELDS)?;
            (rest, calls, piece_bytes) = (after, calls + 1, piece_bytes + call.len());
            if calls > MAX_CALLS_IN_A_MESSAGE {
                let why = format!("a message may have {MAX_CALLS_IN_A_MESSAGE} calls");
                return Err(Reason::LimitExceeded.because(why));
            }
            if piece_bytes >= PIECE_BYTES {
                pieces.push(message.split_to(std::mem::take(&mut piece_bytes)));
            }
        }
    }
    pieces.push(message);
    Ok(pieces)
}

/// The error is the field at which the count ran out, if it is a known one.
fn count(
    schema: &MessageDescriptor,
    mut message: &[u8],
    left: &mut usize,
) -> Result<(), Option<FieldDescriptor>> {
    while let Some((number, content, rest)) = next_field(message) {
        let field = schema.get_field(number);
        let named = || field.clone().filter(|_| !schema.is_map_entry());
        *left = left.checked_sub(1).ok_or_else(named)?;
        if let Some(Kind::Message(inner)) = field.as_ref().map(FieldDescriptor::kind) {
            count(&inner, content, left).map_err(|within| within.or(field))?;
        }
        message = rest;
    }
    Ok(())
}

/// The first field's number and content, and what follows it. `None` at the end, and at bytes that
/// the decoder will refuse.
fn next_field(mut message: &[u8]) -> Option<(u32, &[u8], &[u8])> {
    let (number, wire_type) = decode_key(&mut message).ok()?;
    let length = match wire_type {
        WireType::Varint => decode_varint(&mut message).map(|_| 0).ok()?,
        WireType::LengthDelimited => decode_varint(&mut message).ok()?.try_into().ok()?,
        WireType::SixtyFourBit => 8,
        WireType::ThirtyTwoBit => 4,
        WireType::StartGroup | WireType::EndGroup => 0,
    };
    let (content, rest) = message.split_at_checked(length)?;
    Some((number, content, rest))
}
