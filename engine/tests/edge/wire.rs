//! Requests that generated clients do not make: plain HTTP, and gRPC that stops halfway.

use std::convert::Infallible;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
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
