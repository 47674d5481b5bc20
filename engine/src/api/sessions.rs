//! Connects tonic's `SessionService` to the functions in `calls`, `watch` and `play`.

use futures_util::stream::{self, BoxStream, StreamExt, TryStreamExt};
use parlor_proto::v1 as pb;
use parlor_proto::v1::session_service_server::SessionService;
use tonic::{Request, Response, Status, Streaming};

use super::status::reply;
use super::{ApiError, SessionsApi, input, play};

type Reply<T> = Result<Response<T>, Status>;
type Replies<T> = BoxStream<'static, Result<T, Status>>;

#[tonic::async_trait]
impl SessionService for SessionsApi {
    async fn create_session(
        &self,
        request: Request<pb::CreateSessionRequest>,
    ) -> Reply<pb::CreateSessionResponse> {
        let (caller, request) = input::split(request);
        reply(self.create(caller, request).await.map(|build| build()))
    }

    async fn join_session(
        &self,
        request: Request<pb::JoinSessionRequest>,
    ) -> Reply<pb::JoinSessionResponse> {
        let (caller, request) = input::split(request);
        reply(self.join(caller, request).await)
    }

    async fn get_session(
        &self,
        request: Request<pb::GetSessionRequest>,
    ) -> Reply<pb::GetSessionResponse> {
        let (caller, request) = input::split(request);
        reply(self.get(caller, request).await)
    }

    async fn list_sessions(
        &self,
        request: Request<pb::ListSessionsRequest>,
    ) -> Reply<pb::ListSessionsResponse> {
        let (caller, request) = input::split(request);
        reply(self.list(caller, request).await)
    }

    async fn submit_move(
        &self,
        request: Request<pb::SubmitMoveRequest>,
    ) -> Reply<pb::SubmitMoveResponse> {
        let (caller, request) = input::split(request);
        reply(self.submit(caller, request).await.map(|build| build()))
    }

    async fn resign(&self, request: Request<pb::ResignRequest>) -> Reply<pb::ResignResponse> {
        let (caller, request) = input::split(request);
        reply(self.resign_seat(caller, request).await)
    }

    async fn make_offer(
        &self,
        request: Request<pb::MakeOfferRequest>,
    ) -> Reply<pb::MakeOfferResponse> {
        let (caller, request) = input::split(request);
        reply(self.offer(caller, request).await)
    }

    async fn answer_offer(
        &self,
        request: Request<pb::AnswerOfferRequest>,
    ) -> Reply<pb::AnswerOfferResponse> {
        let (caller, request) = input::split(request);
        reply(self.answer(caller, request).await)
    }

    async fn reset_seat_token(
        &self,
        request: Request<pb::ResetSeatTokenRequest>,
    ) -> Reply<pb::ResetSeatTokenResponse> {
        let (caller, request) = input::split(request);
        reply(self.reset_token(caller, request).await)
    }

    async fn abort_session(
        &self,
        request: Request<pb::AbortSessionRequest>,
    ) -> Reply<pb::AbortSessionResponse> {
        let (caller, request) = input::split(request);
        reply(self.abort(caller, request).await)
    }

    async fn delete_session(
        &self,
        request: Request<pb::DeleteSessionRequest>,
    ) -> Reply<pb::DeleteSessionResponse> {
        let (caller, request) = input::split(request);
        reply(self.delete(caller, request).await)
    }

    async fn export_session(
        &self,
        request: Request<pb::ExportSessionRequest>,
    ) -> Reply<pb::ExportSessionResponse> {
        let (caller, request) = input::split(request);
        reply(self.export(caller, request).await)
    }

    async fn import_session(
        &self,
        request: Request<pb::ImportSessionRequest>,
    ) -> Reply<pb::ImportSessionResponse> {
        let (caller, request) = input::split(request);
        reply(self.import(caller, request).await)
    }

    type WatchSessionStream = Replies<pb::WatchSessionResponse>;

    async fn watch_session(
        &self,
        request: Request<pb::WatchSessionRequest>,
    ) -> Reply<Self::WatchSessionStream> {
        let (caller, request) = input::split(request);
        let watcher = self.watch(caller, request).await.map_err(ApiError)?;
        let updates = stream::try_unfold(watcher, |mut watcher| async {
            let update = watcher.next().await.map_err(ApiError)?;
            Ok(update.map(|update| (update.into_message(), watcher)))
        });
        Ok(Response::new(updates.boxed()))
    }

    type WatchSessionsStream = Replies<pb::WatchSessionsResponse>;

    async fn watch_sessions(
        &self,
        request: Request<pb::WatchSessionsRequest>,
    ) -> Reply<Self::WatchSessionsStream> {
        let (caller, request) = input::split(request);
        let changes = self.feed(caller, request).await.map_err(ApiError)?;
        Ok(Response::new(changes.map_err(|refusal| ApiError(refusal).into()).boxed()))
    }

    type PlayStream = Replies<pb::PlayResponse>;

    async fn play(&self, request: Request<Streaming<pb::PlayRequest>>) -> Reply<Self::PlayStream> {
        Ok(Response::new(play::open(self.clone(), request).boxed()))
    }
}
