//! Repeats recorded calls in the release's own protocol, so that fields added since are ignored.

use prost::Message;
use prost_reflect::{DynamicMessage, MessageDescriptor, MethodDescriptor};
use serde_json::Value;
use tonic::Status;
use tonic::client::Grpc;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};

use crate::fixture::{Fixture, RecordedCall};
use crate::steps::with_key;
use crate::support::{Client, in_time, reason};

/// Fails unless each call in the topic's file is answered as the release answered it.
pub async fn assert_same_answers(fixture: &Fixture, client: &Client, topic: &str) {
    let Fixture { release, kind, .. } = fixture;
    let service = release.protocol().get_service_by_name("parlor.v1.SessionService").unwrap();
    let keys = release.api_keys();
    for (line, call) in (1..).zip(release.calls(kind, topic)) {
        let place = format!("{}/{kind}/{topic}.jsonl:{line}", release.name);
        let method = service.methods().find(|it| it.name() == call.method).unwrap();
        let client = match &call.tenant[..] {
            "" => client.clone(),
            tenant => with_key(client, &keys[tenant]),
        };
        let replies = match in_time(&place, send(&client, &method, &call)).await {
            Ok(replies) => replies,
            Err(status) => {
                assert_eq!(Some(reason(&status)), call.refused, "{place}: {}", status.message());
                continue;
            }
        };
        assert_eq!((None, replies.len()), (call.refused, call.replies.len()), "{place}");
        for (reply, recorded) in replies.iter().zip(&call.replies) {
            let recorded = DynamicMessage::deserialize(method.output(), recorded).unwrap();
            assert_eq!(comparable(reply), comparable(&recorded), "{place}");
        }
    }
}

/// Reads as many replies as were recorded. On the wire, a single call is a stream of one.
async fn send(
    client: &Client,
    method: &MethodDescriptor,
    call: &RecordedCall,
) -> Result<Vec<DynamicMessage>, Status> {
    let request = DynamicMessage::deserialize(method.input(), &call.request).unwrap();
    let path = format!("/{}/{}", method.parent_service().full_name(), method.name());
    let (path, codec) = (path.parse().unwrap(), DynamicCodec(method.output()));
    let mut grpc = Grpc::new(client.channel.clone());
    grpc.ready().await.unwrap();
    let mut stream =
        grpc.server_streaming(client.request(request), path, codec).await?.into_inner();
    let mut replies = Vec::new();
    while replies.len() < call.replies.len().max(1)
        && let Some(reply) = stream.message().await?
    {
        replies.push(reply);
    }
    Ok(replies)
}

fn comparable(reply: &DynamicMessage) -> Value {
    let mut json = serde_json::to_value(reply).unwrap();
    let members = json.as_object_mut().unwrap();
    // Old cursors and page tokens must be accepted, but new ones may be written differently.
    for opaque in ["cursor", "nextPageToken"] {
        members.entry(opaque).and_modify(|text| *text = "opaque".into());
    }
    // A recorded log holds only the events.
    if members.contains_key("event") {
        members.remove("session");
    }
    json
}

/// Decodes messages of this type.
#[derive(Clone)]
struct DynamicCodec(MessageDescriptor);

impl Codec for DynamicCodec {
    type Encode = DynamicMessage;
    type Decode = DynamicMessage;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        self.clone()
    }

    fn decoder(&mut self) -> Self {
        self.clone()
    }
}

impl Encoder for DynamicCodec {
    type Item = DynamicMessage;
    type Error = Status;

    fn encode(&mut self, message: DynamicMessage, to: &mut EncodeBuf<'_>) -> Result<(), Status> {
        message.encode(to).map_err(|error| Status::internal(error.to_string()))
    }
}

impl Decoder for DynamicCodec {
    type Item = DynamicMessage;
    type Error = Status;

    fn decode(&mut self, from: &mut DecodeBuf<'_>) -> Result<Option<DynamicMessage>, Status> {
        Ok(Some(DynamicMessage::decode(self.0.clone(), from).unwrap()))
    }
}
