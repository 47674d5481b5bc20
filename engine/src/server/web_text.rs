//! gRPC-Web's text form, which is its binary form in base64.
//!
//! tonic-web refuses padding within a request, which the protocol allows. It also frees a reply's
//! bytes once it has encoded them, so the text would wait outside the budget for unsent replies.

use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use bytes::Bytes;
use data_encoding::BASE64;
use futures_util::{StreamExt, TryStreamExt, stream};
use http::HeaderValue;
use http::header::{ACCEPT, CONTENT_TYPE};

const BINARY: HeaderValue = HeaderValue::from_static("application/grpc-web+proto");
const TEXT: &str = "application/grpc-web-text+proto";

fn is_text(header: Option<&HeaderValue>) -> bool {
    header.is_some_and(|it| it == "application/grpc-web-text" || it == TEXT)
}

/// Returns whether the request asks for a reply in text, and hides that from tonic-web.
pub fn take_accept(request: &mut Request) -> bool {
    is_text(request.headers_mut().remove(ACCEPT).as_ref())
}

/// Turns a request in text into a binary one.
pub fn decode(mut request: Request) -> Request {
    if !is_text(request.headers().get(CONTENT_TYPE)) {
        return request;
    }
    request.headers_mut().insert(CONTENT_TYPE, BINARY);
    request.map(|body| {
        let mut text = Vec::new();
        let chunks = body.into_data_stream().map(Some).chain(stream::iter([None]));
        Body::from_stream(chunks.map(move |chunk| {
            let is_last = chunk.is_none();
            text.extend_from_slice(&chunk.transpose()?.unwrap_or_default());
            let length = if is_last { text.len() } else { text.len() / 4 * 4 };
            let decoded = BASE64.decode(text.drain(..length).as_slice());
            decoded.map_err(|_| axum::Error::new("the request is not base64"))
        }))
    })
}

/// Turns a binary reply into text.
pub fn encode(mut response: Response) -> Response {
    if response.headers().get(CONTENT_TYPE) != Some(&BINARY) {
        return response;
    }
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(TEXT));
    let encode =
        |binary: Bytes| Bytes::from_owner(Text { text: BASE64.encode(&binary), _binary: binary });
    response.map(|body| Body::from_stream(body.into_data_stream().map_ok(encode)))
}

/// The binary form stays counted as unsent until its text is sent.
struct Text {
    text: String,
    _binary: Bytes,
}

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        self.text.as_bytes()
    }
}
