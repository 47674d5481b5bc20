//! Compressed requests.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use prost::Message;
use tonic::Code;

use crate::limits::{EXCEEDED, assert_over_limit};
use crate::operator::*;
use crate::support::*;
use crate::wire::{call, connect, framed, read};

const GET_GAME: &str = "/parlor.v1.GameService/GetGame";
const GZIP: [(&str, &str); 1] = [("grpc-encoding", "gzip")];

fn compressed(message: &impl Message) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&message.encode_to_vec()).unwrap();
    let bytes = encoder.finish().unwrap();
    [&[1][..], &(bytes.len() as u32).to_be_bytes(), &bytes].concat()
}

fn padded(spaces: usize) -> pb::GetGameRequest {
    pb::GetGameRequest { game_id: NOUGHTS.to_owned() + &" ".repeat(spaces) }
}

#[tokio::test]
async fn gzip_is_accepted_up_to_the_size_limit_after_inflation() {
    let engine = launch().args(["--max-message-bytes", "100kB"]).start();
    let connection = connect(&engine, 65_535).await;
    let get = async |headers: &[_], bytes| {
        read::<pb::GetGameResponse>(call(&connection, GET_GAME, headers, bytes).await).await
    };
    for bytes in [compressed(&padded(0)), compressed(&padded(90_000)), framed(&padded(0))] {
        assert_eq!(get(&GZIP, bytes).await.unwrap()[0].game.as_ref().unwrap().id, NOUGHTS);
    }
    let mut too_large = compressed(&padded(200_000));
    assert_over_limit(get(&GZIP, too_large.clone()).await, EXCEEDED, "max_message_bytes");
    *too_large.last_chunk_mut().unwrap() = 100_u32.to_le_bytes();
    assert_refused(get(&GZIP, too_large).await, Code::InvalidArgument, "INVALID_FIELD");

    let unknown = get(&[("grpc-encoding", "br")], compressed(&padded(0))).await.unwrap_err();
    assert_eq!(unknown.code(), Code::Unimplemented);
    assert_eq!(unknown.metadata().get("grpc-accept-encoding").unwrap(), "gzip,identity");
}

#[tokio::test]
async fn each_message_of_a_stream_may_be_compressed() {
    let engine = launch().start();
    let create = Some(pb::play_call::Call::Create(new_session(NOUGHTS)));
    let request = pb::PlayRequest { calls: vec![pb::PlayCall { tag: 1, call: create }] };
    let (connection, bytes) =
        (connect(&engine, 65_535).await, [compressed(&request), framed(&request)]);
    let reply = call(&connection, "/parlor.v1.SessionService/Play", &GZIP, bytes.concat()).await;
    let items = read::<pb::PlayResponse>(reply).await.unwrap().into_iter().flat_map(|it| it.items);
    let created = items.filter(|it| matches!(it.item, Some(pb::play_item::Item::Created(_))));
    assert_eq!(created.count(), 2);
}
