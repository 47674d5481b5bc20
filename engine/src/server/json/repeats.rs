//! Refuses JSON that gives a field twice. The parser would keep the last, and so could drop a policy.

use std::collections::BTreeSet;
use std::fmt;

use prost_reflect::{Kind, MessageDescriptor};
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// The text must already have parsed as this message. The error names the field.
pub fn check(schema: &MessageDescriptor, text: &str) -> Result<(), serde_json::Error> {
    Messages(schema).deserialize(&mut serde_json::Deserializer::from_str(text))
}

/// A message of this type, a list of them, or null.
#[derive(Clone, Copy)]
struct Messages<'a>(&'a MessageDescriptor);

impl<'de> DeserializeSeed<'de> for Messages<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Messages<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let mut seen = BTreeSet::new();
        while let Some(key) = object.next_key::<String>()? {
            let field =
                self.0.get_field_by_json_name(&key).or_else(|| self.0.get_field_by_name(&key));
            let field = field.ok_or_else(|| A::Error::custom("a field is unknown"))?;
            if !seen.insert(field.number()) {
                return Err(A::Error::custom(format_args!("the request gives {key} twice")));
            }
            match field.kind() {
                // Times and durations are strings.
                Kind::Message(inner)
                    if !field.is_map() && inner.package_name() != "google.protobuf" =>
                {
                    object.next_value_seed(Messages(&inner))?;
                }
                _ => object.next_value().map(|IgnoredAny| ())?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::server::methods::Method;

    #[test]
    fn a_field_is_given_once_however_it_is_spelt() {
        let create = &Method::at("/parlor.v1.SessionService/CreateSession").input;
        let parse = |text: &str| super::super::to_protobuf(create, text.as_bytes(), 100);
        for (text, field) in [
            (r#"{"policy": {"noHints": true}, "policy": {}}"#, "policy"),
            (r#"{"seats": [{}, {"playerId": "a", "player_id": "b"}]}"#, "player_id"),
        ] {
            let why = parse(text).unwrap_err().message;
            assert!(why.starts_with(&format!("the request gives {field} twice")), "{why}");
        }
        parse(r#"{"match": null, "clock": {"initial": "5s"}, "labels": {"a_b": "", "aB": ""}}"#)
            .unwrap();
    }
}
