//! Requests that generated clients do not make: plain HTTP, and gRPC that stops halfway.

use std::convert::Infallible;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use h2::client::{ResponseFuture, SendRequest};
use h2::{RecvStream, SendStream};
use http_body::Frame;
use prost::Message;
use tokio::sync::mpsc;
use tonic::Status;
use tonic::body::Body;
use tower::ServiceExt;

use crate::support::*;

pub struct HttpReply {
    pub status: u16,
    head: String,
    pub body: Vec<u8>,
}

impl HttpReply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

/// Sends a request in HTTP/1.0, so that the reply is not chunked. `action` is a method and a path.
pub fn http(address: SocketAddr, action: &str, headers: &[(&str, &str)], body: &[u8]) -> HttpReply {
    let headers = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n"));
    let (headers, length) = (headers.collect::<String>(), body.len());
    let head = format!("{action} HTTP/1.0\r\ncontent-length: {length}\r\n{headers}\r\n");
    let mut socket = TcpStream::connect(address).unwrap();
    socket.set_read_timeout(Some(WAIT_LIMIT)).unwrap();
    socket.write_all(&[head.as_bytes(), body].concat()).unwrap();
    let mut reply = Vec::new();
    socket.read_to_end(&mut reply).unwrap();
    let end = reply.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap();
    let head = String::from_utf8(reply[..end].to_vec()).unwrap();
    let status = head.split(' ').nth(1).unwrap().parse().unwrap();
    HttpReply { status, head, body: reply.split_off(end + 4) }
}

/// Encodes a message with gRPC's five-byte prefix.
pub fn framed(message: &impl Message) -> Vec<u8> {
    [&[0][..], &(message.encoded_len() as u32).to_be_bytes(), &message.encode_to_vec()].concat()
}

/// Sends these bytes as a call's request, which is not complete until the sender is dropped.
pub fn open_call(
    client: &Client,
    path: &str,
    bytes: Bytes,
) -> (mpsc::Sender<Bytes>, impl Future<Output = Result<(), Status>> + use<>) {
    let (sender, chunks) = mpsc::channel(1);
    sender.try_send(bytes).unwrap();
    let request = http::Request::post(path).header("content-type", "application/grpc");
    let request = request.body(Body::new(Chunks(chunks))).unwrap();
    let answer = client.channel.clone().oneshot(request);
    (sender, async { Status::from_header_map(answer.await.unwrap().headers()).map_or(Ok(()), Err) })
}

struct Chunks(mpsc::Receiver<Bytes>);

impl http_body::Body for Chunks {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        self.0.poll_recv(context).map(|chunk| chunk.map(Frame::data).map(Ok))
    }
}

/// A connection on which each stream may be sent only `window` bytes until it is read.
pub async fn connect(engine: &Process, window: u32) -> SendRequest<Bytes> {
    let socket = tokio::net::TcpStream::connect(engine.address).await.unwrap();
    socket.set_nodelay(true).unwrap();
    let mut client = h2::client::Builder::new();
    client.initial_window_size(window).initial_connection_window_size(1 << 30);
    let (calls, connection) = client.handshake(socket).await.unwrap();
    tokio::spawn(connection);
    calls
}

/// Begins a call with these headers and bytes, and leaves its request open.
pub async fn begin_call(
    connection: &SendRequest<Bytes>,
    path: &str,
    headers: &[(&str, &str)],
    bytes: Vec<u8>,
) -> (SendStream<Bytes>, ResponseFuture) {
    let request = http::Request::post(format!("http://engine{path}"));
    let headers = [("content-type", "application/grpc")].iter().chain(headers);
    let request = headers.fold(request, |request, &(name, value)| request.header(name, value));
    let mut connection = connection.clone().ready().await.unwrap();
    let (reply, mut sender) = connection.send_request(request.body(()).unwrap(), false).unwrap();
    sender.send_data(bytes.into(), false).unwrap();
    (sender, reply)
}

/// Makes a call with these headers and bytes, and waits for its reply to begin.
pub async fn call(
    connection: &SendRequest<Bytes>,
    path: &str,
    headers: &[(&str, &str)],
    bytes: Vec<u8>,
) -> http::Response<RecvStream> {
    let (mut sender, reply) = begin_call(connection, path, headers, bytes).await;
    // This fails if the engine has already refused the call.
    _ = sender.send_data(Bytes::new(), true);
    in_time("a reply", reply).await.unwrap()
}

pub async fn read_bytes(body: &mut RecvStream) -> Result<Vec<u8>, Status> {
    let mut bytes = Vec::new();
    while let Some(chunk) = in_time("more of the reply", body.data()).await {
        let chunk = chunk.map_err(|error| Status::cancelled(error.to_string()))?;
        body.flow_control().release_capacity(chunk.len()).unwrap();
        bytes.extend(chunk);
    }
    Ok(bytes)
}

/// Reads a reply to its end, and decodes its messages.
pub async fn read<M: Message + Default>(
    reply: http::Response<RecvStream>,
) -> Result<Vec<M>, Status> {
    let (head, mut body) = reply.into_parts();
    let bytes = read_bytes(&mut body).await?;
    let trailers = body.trailers().await.unwrap().unwrap_or(head.headers);
    let status = Status::from_header_map(&trailers).unwrap();
    let (mut rest, mut messages) = (&bytes[..], Vec::new());
    while let Some((&[_, length @ ..], after)) = rest.split_first_chunk::<5>() {
        let message;
        (message, rest) = after.split_at(u32::from_be_bytes(length) as usize);
        messages.push(M::decode(message).unwrap());
    }
    if status.code() == tonic::Code::Ok { Ok(messages) } else { Err(status) }
}
