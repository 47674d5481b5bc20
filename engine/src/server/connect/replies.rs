//! Writes a handler's replies in the form that the client asked for. This comes before they are
//! counted as unsent, so the budget sees their true size.

use std::future::ready;

use axum::body::Body;
use bytes::Bytes;
use futures_util::StreamExt;
use http_body::Frame;
use http_body_util::{BodyExt, BodyStream};
use parlor_core::error::Result;
use tonic::Status;

use super::failure;
use crate::admission::Share;
use crate::api::{ApiError, Batch, Batches, PREFIX_BYTES, Rebuild, prefix};
use crate::server::json;
use crate::server::methods::Method;
use crate::server::protocol::{Codec, Protocol};

/// The reply of a call that has only one.
pub async fn encode_reply(
    body: Body,
    method: &Method,
    codec: Codec,
    share: &Share,
) -> Result<Bytes, Status> {
    let collected = body.collect().await.map_err(broken)?;
    collected.trailers().and_then(failure).map_or(Ok(()), Err)?;
    let framed = collected.to_bytes();
    let encode = async { encode(framed, method, Protocol::Plain(codec)) };
    // As with the handlers, the answer to a write does not wait for a turn.
    let encoded = if method.is_read_only { share.pacer.run(encode).await } else { encode.await };
    Ok(encoded.map_err(ApiError)?)
}

/// The replies are in `batches` if the handler made them itself, and otherwise in `body`.
pub fn encode_stream(
    batches: Option<Batches>,
    body: Body,
    method: &'static Method,
    protocol: Protocol,
) -> Batches {
    let encode_batch = move |Batch { bytes, rebuild }| {
        let rebuild = rebuild.map(|rebuild| -> Rebuild {
            Box::new(move || encode(rebuild(), method, protocol).unwrap_or_default())
        });
        Ok(Batch { bytes: encode(bytes, method, protocol).map_err(ApiError)?, rebuild })
    };
    batches.unwrap_or_else(|| batches_of(body)).map(move |batch| encode_batch(batch?)).boxed()
}

fn batches_of(body: Body) -> Batches {
    let batches = BodyStream::new(body).filter_map(|frame| {
        ready(match frame.map(Frame::into_data) {
            Ok(Ok(bytes)) => Some(Ok(Batch { bytes, rebuild: None })),
            Ok(Err(frame)) => frame.trailers_ref().and_then(failure).map(Err),
            Err(error) => Some(Err(broken(error))),
        })
    });
    batches.boxed()
}

/// Takes whole protobuf messages, each with its prefix.
fn encode(mut framed: Bytes, method: &Method, protocol: Protocol) -> Result<Bytes> {
    match protocol {
        Protocol::Grpc | Protocol::Enveloped(Codec::Protobuf) => return Ok(framed),
        Protocol::Plain(Codec::Protobuf) => {
            return Ok(next_message(&mut framed).unwrap_or_default());
        }
        Protocol::Enveloped(Codec::Json) | Protocol::Plain(Codec::Json) => {}
    }
    let mut encoded = Vec::with_capacity(framed.len() * 3);
    while let Some(message) = next_message(&mut framed) {
        let start = encoded.len();
        json::append(&method.output, message, &mut encoded)?;
        match protocol {
            Protocol::Plain(_) => encoded.push(b'\n'),
            _ => drop(encoded.splice(start..start, prefix(encoded.len() - start))),
        }
    }
    // The budget counts the length, so nothing more may be held.
    Ok(encoded.into_boxed_slice().into())
}

fn next_message(framed: &mut Bytes) -> Option<Bytes> {
    let &[_, length @ ..] = framed.first_chunk::<PREFIX_BYTES>()?;
    let end = PREFIX_BYTES + u32::from_be_bytes(length) as usize;
    (end <= framed.len()).then(|| framed.split_to(end).split_off(PREFIX_BYTES))
}

fn broken(error: axum::Error) -> Status {
    Status::from_error(error.into())
}
