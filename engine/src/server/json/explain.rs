//! Says what is wrong with JSON that did not parse as a request.
//!
//! The parser's own errors do not name the field, and quote its value, which may be a token.

use parlor_core::error::{Quoted, suggest};
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MessageDescriptor};
use serde_json::{Value, json};

pub fn fault_in(schema: &MessageDescriptor, text: &str) -> String {
    match serde_json::from_str(text) {
        Err(error) => format!("the request is not valid JSON: {error}"),
        Ok(request) => check_message(schema, &request, "")
            .err()
            .unwrap_or_else(|| "the request gives two fields that exclude each other".into()),
    }
}

fn check_message(schema: &MessageDescriptor, json: &Value, path: &str) -> Result<(), String> {
    let (name, dot) = if path.is_empty() { ("the request", "") } else { (path, ".") };
    for (key, value) in json.as_object().ok_or_else(|| format!("{name} must be a JSON object"))? {
        let field = schema.get_field_by_json_name(key).or_else(|| schema.get_field_by_name(key));
        let field = field.ok_or_else(|| {
            let fields: Vec<_> = schema.fields().collect();
            let spell =
                if key.contains('_') { FieldDescriptor::name } else { FieldDescriptor::json_name };
            format!(
                "{name} has no field {}: {}",
                Quoted(key),
                suggest(key, fields.iter().map(spell))
            )
        })?;
        check_field(&field, value, &format!("{path}{dot}{key}"))?;
    }
    Ok(())
}

fn check_field(field: &FieldDescriptor, json: &Value, path: &str) -> Result<(), String> {
    let parses = |json: Value| {
        let alone = json!({ field.json_name(): json });
        DynamicMessage::deserialize(field.parent_message().clone(), alone).is_ok()
    };
    match (field.kind(), json) {
        _ if parses(json.clone()) => Ok(()),
        (kind, Value::Array(values)) if field.is_list() => {
            let wrong = values.iter().enumerate().find(|(_, value)| !parses(json!([value])));
            wrong.map_or(Ok(()), |(index, it)| explain(&kind, it, &format!("{path}[{index}]")))
        }
        (Kind::Message(entry), Value::Object(entries)) if field.is_map() => {
            let kind = entry.map_entry_value_field().kind();
            let wrong = entries.iter().find(|&(key, value)| !parses(json!({ key: value })));
            wrong
                .map_or(Ok(()), |(key, it)| explain(&kind, it, &format!("{path}[{}]", Quoted(key))))
        }
        _ if field.is_list() => Err(format!("{path} must be a list")),
        _ if field.is_map() => Err(format!("{path} must be a JSON object")),
        (kind, _) => explain(&kind, json, path),
    }
}

/// Explains a single value that is known to be wrong.
fn explain(kind: &Kind, json: &Value, path: &str) -> Result<(), String> {
    let expected = match kind {
        Kind::Message(message) => match message.full_name() {
            "google.protobuf.Duration" => r#"a string of seconds, such as "90s" or "0.5s""#,
            "google.protobuf.Timestamp" => r#"a time such as "2030-01-31T12:00:00Z""#,
            _ => return check_message(message, json, path),
        },
        Kind::Enum(choices) => {
            let names: Vec<_> = choices.values().map(|it| it.name().to_owned()).collect();
            &format!("one of {}", names.join(", "))
        }
        Kind::Bool => "true or false",
        Kind::String => "a string",
        Kind::Bytes => "a string in base64",
        Kind::Float | Kind::Double => "a number",
        Kind::Uint32 | Kind::Fixed32 => "a whole number from 0 that fits in 32 bits",
        Kind::Uint64 | Kind::Fixed64 => "a whole number from 0 that fits in 64 bits",
        Kind::Int32 | Kind::Sint32 | Kind::Sfixed32 => "a whole number that fits in 32 bits",
        Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 => "a whole number that fits in 64 bits",
    };
    Err(format!("{path} must be {expected}"))
}
