//! Files that travel in chunks.

use futures_util::{TryStreamExt, stream};
use tonic::{Code, Status};

use crate::limits::{EXCEEDED, assert_over_limit};
use crate::operator::*;
use crate::support::*;

async fn upload(
    client: &Client,
    request: &pb::ImportSessionRequest,
    size: usize,
    file: &[u8],
) -> Result<pb::ImportSessionResponse, Status> {
    let (request, size) = (Some(request.clone()), size as u64);
    let mut chunks = vec![pb::UploadSessionRequest { request, size, data: Vec::new() }];
    let chunk = |data: &[u8]| pb::UploadSessionRequest { data: data.into(), ..Default::default() };
    chunks.extend(file.chunks(50_000).map(chunk));
    let reply = client.sessions().upload_session(client.request(stream::iter(chunks))).await?;
    Ok(reply.into_inner().response.unwrap())
}

/// A finished match, and the request that exports it.
async fn resigned_match(client: &Client, games: u32) -> pb::ExportSessionRequest {
    let format = pb::MatchFormat { format: Some(pb::match_format::Format::Games(games)) };
    let table = client
        .create(pb::CreateSessionRequest { r#match: Some(format), ..new_session(NOUGHTS) })
        .await;
    for _ in 0..games {
        client.call(table.resign(0)).await.unwrap();
    }
    pb::ExportSessionRequest {
        as_seat: None,
        session_id: table.id,
        seat_token: table.owner,
        format: String::new(),
    }
}

#[tokio::test]
async fn a_file_larger_than_a_message_goes_out_and_comes_back_in_chunks() {
    let engine =
        launch().args(["--max-message-bytes", "64KiB", "--max-file-bytes", "1KiB"]).start();
    let client = engine.client();
    let export = resigned_match(&client, 300).await;
    let mut sessions = client.sessions().max_decoding_message_size(70_000);
    let chunks =
        sessions.download_session(pb::DownloadSessionRequest { request: Some(export.clone()) });
    let file = chunks.await.unwrap().into_inner().map_ok(|it| it.data).try_concat().await.unwrap();
    assert!(file.len() > 100_000 && file == client.call(export).await.unwrap().data);

    let request = pb::ImportSessionRequest { request_id: unique_id(), ..Default::default() };
    let imported = upload(&client, &request, file.len(), &file).await.unwrap();
    assert_eq!(imported.session.as_ref().unwrap().results.len(), 300);
    assert_eq!(upload(&client, &request, file.len(), &file).await.unwrap(), imported);
}

#[tokio::test]
async fn an_upload_must_have_the_size_that_it_states_and_fit_its_limit() {
    let (engine, [key]) = with_keys(launch().args(["--max-upload-bytes", "200kB"]), ["acme"]);
    let (client, request) = (client_with_key(&engine, &key), pb::ImportSessionRequest::default());
    let mut file = client.call(resigned_match(&client, 1).await).await.unwrap().data;
    file.resize(200_000, b' ');
    for (size, sent) in [(200_000, 199_999), (199_999, 200_000)] {
        let outcome = upload(&client, &request, size, &file[..sent]).await;
        assert_refused(outcome, Code::InvalidArgument, "INVALID_FIELD");
    }
    assert_over_limit(upload(&client, &request, 200_001, &[]).await, EXCEEDED, "max_upload_bytes");
    let keyless = upload(&engine.client(), &request, 200_000, &[]).await;
    assert_refused(keyless, Code::Unauthenticated, "API_KEY_NEEDED");
    upload(&client, &request, 200_000, &file).await.unwrap();
}
