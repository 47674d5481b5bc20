//! A GET, whose message is in its query.

use std::collections::HashMap;

use axum::extract::Request;
use data_encoding::BASE64URL_NOPAD;
use http::header::CONTENT_ENCODING;
use http::{HeaderValue, StatusCode};
use http_body::Body;
use percent_encoding::percent_decode_str;

use crate::server::methods::Method;
use crate::server::protocol::{Codec, Protocol, unsupported};
use crate::server::rejection::Rejection;

const PARAMETERS: [&str; 5] = ["message", "encoding", "base64", "compression", "connect"];

/// Makes the request like the POST that means the same.
pub fn move_to_body(request: &mut Request, method: &Method) -> Result<Protocol, Rejection> {
    let invalid = |why| Rejection::new(StatusCode::BAD_REQUEST, why);
    let (mut given, mut has_others) = (HashMap::new(), false);
    for pair in request.uri().query().unwrap_or_default().split('&').filter(|it| !it.is_empty()) {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        match PARAMETERS.into_iter().find(|&known| known == name) {
            Some(name) => _ = given.insert(name, decode(value)),
            None => has_others = true,
        }
    }
    // Connect allows other parameters beside a message. Without one, they were meant as fields.
    if (has_others && !given.contains_key("message")) || request.body().size_hint().lower() > 0 {
        return Err(invalid("a GET takes its request as JSON in the query parameter `message`"));
    }
    let mut message = given.remove("message").unwrap_or_default();
    let value_of = |name| given.get(name).map(Vec::as_slice);
    if value_of("connect").is_some_and(|version| version != b"v1") {
        return Err(invalid("the query parameter `connect` must be v1"));
    }
    let codec = match value_of("encoding") {
        None | Some(b"json") => Codec::Json,
        Some(b"proto") if !method.server_streaming => Codec::Protobuf,
        Some(_) => return Err(unsupported("`encoding` must be json, or proto for a single reply")),
    };
    if value_of("base64") == Some(b"1") {
        let padding = message.iter().rev().take_while(|&&byte| byte == b'=').count();
        message = (BASE64URL_NOPAD.decode(&message[..message.len() - padding]))
            .map_err(|_| invalid("`message` is not in URL-safe base64"))?;
    }
    let compression = HeaderValue::from_bytes(value_of("compression").unwrap_or(b"identity"))
        .map_err(|_| invalid("`compression` must be gzip or identity"))?;
    request.headers_mut().insert(CONTENT_ENCODING, compression);
    *request.body_mut() = message.into();
    Ok(Protocol::Plain(codec))
}

fn decode(value: &str) -> Vec<u8> {
    percent_decode_str(&value.replace('+', " ")).collect()
}
