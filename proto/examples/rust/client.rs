//! Plays noughts and crosses on a Parlor engine, with one move on each line of input.

use std::env;
use std::error::Error;
use std::time::{Duration, Instant};

use parlor_proto::v1::session_service_client::SessionServiceClient;
use parlor_proto::v1::{
    CreateSessionRequest, CreateSessionResponse, SessionStatus, SubmitMoveRequest,
    WatchSessionRequest,
};
use tokio::io::{AsyncBufReadExt, BufReader, stdin};
use tonic::metadata::AsciiMetadataValue;
use tonic::service::{Interceptor, interceptor::InterceptedService};
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Status};
use tonic_types::StatusExt;
use uuid::Uuid;

type Client = SessionServiceClient<InterceptedService<Channel, ApiKey>>;
type Outcome = Result<(), Box<dyn Error>>;

const PATIENCE: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(250);

#[tokio::main]
async fn main() -> Outcome {
    let server = env::var("PARLOR_SERVER").unwrap_or_else(|_| "127.0.0.1:50051".into());
    let key = env::var("PARLOR_KEY").ok().map(|key| format!("Bearer {key}").parse()).transpose()?;
    let channel = Endpoint::from_shared(format!("http://{server}"))?
        .connect_timeout(Duration::from_secs(10))
        .timeout(PATIENCE)
        .http2_keep_alive_interval(Duration::from_secs(30))
        .connect_lazy();
    let client = SessionServiceClient::with_interceptor(channel, ApiKey(key));

    let request = CreateSessionRequest {
        game_id: "noughts-and-crosses".into(),
        request_id: Uuid::new_v4().to_string(),
        ..Default::default()
    };
    let created = retry(async || client.clone().create_session(request.clone()).await).await?;
    let created = created.into_inner();
    let id = &created.session.as_ref().ok_or("the reply has no session")?.id;
    println!("session {id}");
    tokio::try_join!(watch(&client, id, &created.owner_token), play(&client, &created))?;
    Ok(())
}

/// Prints every event once, however often the stream breaks.
async fn watch(client: &Client, session_id: &str, token: &str) -> Outcome {
    let mut seen = 0;
    loop {
        let request = WatchSessionRequest {
            session_id: session_id.into(),
            seat_token: token.into(),
            after_version: Some(seen),
            ..Default::default()
        };
        let opened = retry(async || client.clone().watch_session(request.clone()).await).await?;
        let mut steps = opened.into_inner();
        loop {
            match steps.message().await {
                Ok(Some(step)) => {
                    let session = step.session.unwrap_or_default();
                    seen = session.version;
                    println!("event {seen}: {}", session.view.unwrap_or_default().position);
                }
                Ok(None) => return Ok(()),
                Err(status) if is_transient(&status) => break tokio::time::sleep(PAUSE).await,
                Err(status) => return Err(status.into()),
            }
        }
    }
}

async fn play(client: &Client, created: &CreateSessionResponse) -> Outcome {
    let mut session = created.session.clone().unwrap_or_default();
    let mut lines = BufReader::new(stdin()).lines();
    while session.status() == SessionStatus::Active {
        let line = lines.next_line().await?.ok_or("the input ended before the game")?;
        let seat = session.view.as_ref().and_then(|view| view.to_move.first());
        let request = SubmitMoveRequest {
            session_id: session.id.clone(),
            seat_token: created.seat_tokens[*seat.ok_or("nobody is to move")? as usize].clone(),
            r#move: line,
            expected_version: Some(session.version),
            request_id: Uuid::new_v4().to_string(),
            ..Default::default()
        };
        match retry(async || client.clone().submit_move(request.clone()).await).await {
            Ok(reply) => session = reply.into_inner().session.unwrap_or_default(),
            Err(status) => match status.get_details_error_info().map(|info| info.reason) {
                Some(reason) if reason == "ILLEGAL_MOVE" || reason == "UNREADABLE_MOVE" => {
                    println!("refused {reason}: {}", status.message());
                }
                _ => return Err(status.into()),
            },
        }
    }
    Ok(())
}

/// Does the work of `service-config.json`, which tonic does not read.
async fn retry<T>(call: impl AsyncFn() -> Result<T, Status>) -> Result<T, Status> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match call().await {
            Err(status) if is_transient(&status) && Instant::now() < deadline => {
                tokio::time::sleep(PAUSE).await;
            }
            outcome => return outcome,
        }
    }
}

/// tonic gives a broken connection various codes, but unlike a refusal it has a source.
fn is_transient(status: &Status) -> bool {
    status.code() == Code::Unavailable || status.source().is_some()
}

#[derive(Clone)]
struct ApiKey(Option<AsciiMetadataValue>);

impl Interceptor for ApiKey {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(key) = &self.0 {
            request.metadata_mut().insert("authorization", key.clone());
        }
        Ok(request)
    }
}
