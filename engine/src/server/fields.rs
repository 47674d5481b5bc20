//! Counts a request's fields before it is decoded.
//!
//! Decoding costs time and memory by the field, and a field can be as short as two bytes. So the
//! limit on a request's size does not bound that cost.

use bytes::Bytes;
use parlor_core::error::{Reason, Result};
use prost::encoding::{WireType, decode_key, decode_varint};
use prost_types::{FieldDescriptorProto, FileDescriptorProto};

/// This is more than a request with the most labels, options and seats has.
pub const MAX_FIELDS: usize = 2048;
const MIN_FIELD_BYTES: usize = 2;
const MAX_CALLS_IN_A_MESSAGE: usize = 10_000;
/// A `Play` message is decoded in pieces of about this size, as its calls are begun.
const PIECE_BYTES: usize = 2048;

/// The fields of a message. No request's type may contain itself.
#[derive(Default)]
pub struct Schema(Vec<Field>);

struct Field {
    number: u32,
    name: String,
    message: Option<Schema>,
}

impl Schema {
    pub fn of(type_name: &str, files: &[FileDescriptorProto]) -> Self {
        Self::find(type_name, files).unwrap_or_default()
    }

    fn find(type_name: &str, files: &[FileDescriptorProto]) -> Option<Self> {
        let (package, name) = type_name.strip_prefix('.')?.rsplit_once('.')?;
        let files_of_package = files.iter().filter(|file| file.package() == package);
        let message =
            files_of_package.flat_map(|file| &file.message_type).find(|it| it.name() == name)?;
        let type_of = |field: &FieldDescriptorProto| {
            // The only nested types are those of maps' entries, which hold strings.
            let is_entry =
                field.type_name().strip_prefix(type_name).is_some_and(|it| it.starts_with('.'));
            if is_entry { Some(Self::default()) } else { Self::find(field.type_name(), files) }
        };
        let fields = message.field.iter().map(|field| Field {
            number: field.number() as u32,
            name: field.name().into(),
            message: type_of(field),
        });
        Some(Self(fields.collect()))
    }

    /// Refuses a message that has more than `limit` fields, with those of the messages within it.
    pub fn check(&self, message: &[u8], limit: usize) -> Result<()> {
        if message.len() <= limit * MIN_FIELD_BYTES {
            return Ok(());
        }
        self.count(message, &mut { limit }, "the request").map_err(|name| {
            let why = format!("{name} has too many entries: this request may have {limit} fields");
            Reason::LimitExceeded.because(why)
        })
    }

    /// Checks a `Play` message, and cuts it into several that have the same calls between them.
    pub fn split_calls(&self, mut message: Bytes) -> Result<Vec<Bytes>> {
        let (mut pieces, mut piece_bytes) = (Vec::new(), 0);
        if message.len() > PIECE_BYTES {
            let whole = message.clone();
            let (mut rest, mut calls) = (&whole[..], 0);
            while let Some((_, _, after)) = next_field(rest) {
                let call = &rest[..rest.len() - after.len()];
                self.check(call, MAX_FIELDS)?;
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

    /// The error is the name of the field at which the count ran out.
    fn count<'a>(
        &'a self,
        mut message: &[u8],
        left: &mut usize,
        name: &'a str,
    ) -> Result<(), &'a str> {
        while let Some((number, content, rest)) = next_field(message) {
            let field = self.0.iter().find(|field| field.number == number);
            let name = field.map_or(name, |field| &field.name);
            *left = left.checked_sub(1).ok_or(name)?;
            if let Some(schema) = field.and_then(|field| field.message.as_ref()) {
                schema.count(content, left, name)?;
            }
            message = rest;
        }
        Ok(())
    }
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
