//! Transcodes between protobuf and its standard JSON form, by the protocol's descriptors.

mod explain;
mod repeats;
mod scanner;
mod sorted;

use bytes::Bytes;
use parlor_core::error::{Reason, Refusal, Result};
use prost::Message;
use prost_reflect::{DynamicMessage, MessageDescriptor};
pub use scanner::Scanner;

use super::fields;

const BYTE_ORDER_MARK: char = '\u{feff}';
/// This is deeper than any request.
const MAX_DEPTH: usize = 32;

/// Takes either spelling of a field's name, and refuses a name that it does not know. No text at
/// all is an empty message.
pub fn to_protobuf(schema: &MessageDescriptor, text: &[u8], max_fields: usize) -> Result<Vec<u8>> {
    let invalid = |why: String| Reason::InvalidField.because(why);
    let text = str::from_utf8(text)
        .map_err(|error| invalid(format!("the request is not JSON in UTF-8: {error}")))?;
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    if text.trim_ascii().is_empty() {
        return Ok(Vec::new());
    }
    let shape = Scanner::measure(text.as_bytes());
    if shape.greatest_depth > MAX_DEPTH {
        return Err(invalid(format!("the request is nested more than {MAX_DEPTH} deep")));
    }
    if shape.entries > max_fields {
        return Err(fields::too_many("the request", max_fields));
    }
    let mut parser = serde_json::Deserializer::from_str(text);
    match DynamicMessage::deserialize(schema.clone(), &mut parser) {
        Ok(message) if parser.end().is_ok() => {
            repeats::check(schema, text).map_err(|error| invalid(error.to_string()))?;
            Ok(message.encode_to_vec())
        }
        _ => Err(invalid(explain::fault_in(schema, text))),
    }
}

/// Writes one line's worth of JSON. The same message always gives the same bytes.
pub fn append(schema: &MessageDescriptor, protobuf: Bytes, output: &mut Vec<u8>) -> Result<()> {
    let message = DynamicMessage::decode(schema.clone(), protobuf).map_err(fault)?;
    serde_json::to_writer(output, &sorted::Message(&message)).map_err(fault)
}

fn fault(cause: impl ToString) -> Refusal {
    let refusal = Reason::EngineFault.because("the reply cannot be written as JSON");
    Refusal { cause: Some(cause.to_string().into()), ..refusal }
}
