//! Protobuf's JSON form, with the keys of maps in order.
//!
//! prost-reflect writes a map in a different order each time. But a watch's message that is partly
//! sent may be built again, and its second half must then fit its first.

use std::collections::BTreeMap;

use data_encoding::BASE64;
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MapKey, ReflectMessage, Value};
use serde::ser::{Error, SerializeMap};
use serde::{Serialize, Serializer};

pub struct Message<'a>(pub &'a DynamicMessage);

struct Field<'a>(&'a FieldDescriptor, &'a Value);

impl Serialize for Message<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Times and durations have forms of their own.
        if self.0.descriptor().package_name() == "google.protobuf" {
            return self.0.serialize(serializer);
        }
        let mut object = serializer.serialize_map(None)?;
        for (field, value) in self.0.fields() {
            object.serialize_entry(field.json_name(), &Field(&field, value))?;
        }
        object.end()
    }
}

impl Serialize for Field<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(field, value) = *self;
        match value {
            Value::Bool(value) => value.serialize(serializer),
            Value::I32(number) => number.serialize(serializer),
            Value::U32(number) => number.serialize(serializer),
            Value::I64(number) => serializer.collect_str(number),
            Value::U64(number) => serializer.collect_str(number),
            Value::F32(number) if number.is_finite() => number.serialize(serializer),
            Value::F64(number) if number.is_finite() => number.serialize(serializer),
            Value::F32(number) => not_finite(f64::from(*number)).serialize(serializer),
            Value::F64(number) => not_finite(*number).serialize(serializer),
            Value::String(text) => text.serialize(serializer),
            Value::Bytes(bytes) => BASE64.encode(bytes).serialize(serializer),
            Value::EnumNumber(number) => {
                match field.kind().as_enum().and_then(|it| it.get_value(*number)) {
                    Some(known) => known.name().serialize(serializer),
                    None => number.serialize(serializer),
                }
            }
            Value::Message(message) => Message(message).serialize(serializer),
            Value::List(values) => serializer.collect_seq(values.iter().map(|it| Field(field, it))),
            Value::Map(entries) => {
                let Kind::Message(entry) = field.kind() else {
                    return Err(S::Error::custom("a map has no type of entry"));
                };
                let field = entry.map_entry_value_field();
                let entries = entries.iter().map(|(key, it)| (key_text(key), Field(&field, it)));
                entries.collect::<BTreeMap<_, _>>().serialize(serializer)
            }
        }
    }
}

fn not_finite(number: f64) -> &'static str {
    match number {
        f64::INFINITY => "Infinity",
        f64::NEG_INFINITY => "-Infinity",
        _ => "NaN",
    }
}

fn key_text(key: &MapKey) -> String {
    match key {
        MapKey::String(text) => text.clone(),
        MapKey::Bool(key) => key.to_string(),
        MapKey::I32(key) => key.to_string(),
        MapKey::I64(key) => key.to_string(),
        MapKey::U32(key) => key.to_string(),
        MapKey::U64(key) => key.to_string(),
    }
}
