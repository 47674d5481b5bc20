//! Generates the engine's side of the protocol: tonic's servers, and the methods of
//! `api::wire::Writer`, one for each field.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, FieldDescriptorProto};

use crate::Result;

const PACKAGE: &str = ".parlor.v1";

/// A session has many of these, so they too are written without being built first.
const PARTS: [&str; 2] = ["Seat", "Result"];

pub fn generate(proto: &Path, out: &Path) -> Result<()> {
    let services = ["parlor/v1/game_service.proto", "parlor/v1/session_service.proto"];
    let files = protox::compile(services, [proto])?;
    let ours = files.file.iter().filter(|file| file.package() == &PACKAGE[1..]);
    let messages: Vec<&DescriptorProto> = ours.flat_map(|file| &file.message_type).collect();

    let mut servers = tonic_prost_build::configure()
        .build_client(false)
        .codec_path("parlor_proto::codec::Codec")
        .extern_path(PACKAGE, "::parlor_proto::v1");
    let is_written =
        |it: &&&DescriptorProto| PARTS.contains(&it.name()) || holds_a_view(it, &messages);
    let mut writers = String::new();
    for message in messages.iter().filter(is_written) {
        let name = message.name();
        let encoded = format!("crate::api::wire::Encoded<::parlor_proto::v1::{name}>");
        servers = servers.extern_path(format!("{PACKAGE}.{name}"), encoded);
        writeln!(
            writers,
            "#[allow(dead_code, clippy::wrong_self_convention)]\nimpl Writer<'_, pb::{name}> {{"
        )?;
        for field in &message.field {
            writeln!(writers, "{}", method(field)?)?;
        }
        writeln!(writers, "}}")?;
    }
    fs::write(out.join("writers.rs"), writers)?;
    Ok(servers.compile_fds(files)?)
}

/// Such a message is written without being built first.
fn holds_a_view(message: &DescriptorProto, all: &[&DescriptorProto]) -> bool {
    let holds = |other: &DescriptorProto| message.field.iter().any(|it| kind(it) == other.name());
    message.name() == "View" || all.iter().any(|other| holds(other) && holds_a_view(other, all))
}

/// The last part of the name of a field's message or enum.
fn kind(field: &FieldDescriptorProto) -> &str {
    field.type_name().rsplit('.').next().unwrap_or_default()
}

fn method(field: &FieldDescriptorProto) -> Result<String> {
    let (name, number, kind) = (field.name(), field.number(), kind(field));
    let scalar = match field.r#type() {
        Type::Message if kind.ends_with("Entry") => "&BTreeMap<String, String>".into(),
        Type::Message if field.type_name().starts_with(PACKAGE) => {
            format!("impl Content<pb::{kind}>")
        }
        Type::Message => format!("impl Content<prost_types::{kind}>"),
        Type::Enum => format!("pb::{kind}"),
        Type::String => "&str".into(),
        Type::Bytes => "&[u8]".into(),
        Type::Bool => "bool".into(),
        Type::Int32 => "i32".into(),
        Type::Uint32 => "u32".into(),
        Type::Uint64 => "u64".into(),
        other => return Err(format!("the field {name} is a {other:?}, which has no writer").into()),
    };
    // Proto3 leaves out a default value, unless the field tells that from no value.
    let is_repeated = field.label() == Label::Repeated;
    let (input, write) = match field.r#type() {
        Type::Message if kind.ends_with("Entry") => (scalar, "put_map"),
        Type::Message if is_repeated => (format!("impl IntoIterator<Item = {scalar}>"), "put_each"),
        Type::Message => (scalar, "put_message"),
        Type::String if is_repeated => ("&[String]".into(), "put_texts"),
        Type::String | Type::Bytes => (scalar, "put_bytes"),
        _ if is_repeated => (format!("impl Iterator<Item = {scalar}>"), "put_packed"),
        _ if field.oneof_index.is_some() => (format!("Option<{scalar}>"), "put_optional"),
        Type::Enum => (scalar, "put_enum"),
        _ => (scalar, "put_number"),
    };
    Ok(format!(
        "    pub fn r#{name}(&mut self, value: {input}) -> &mut Self {{
        self.{write}({number}, value)
    }}"
    ))
}
