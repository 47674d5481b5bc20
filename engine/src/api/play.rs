//! `Play`: many calls and watches over one stream.
//!
//! Each stream is driven by a task of its own, and a call begins only once the outbox has room for
//! its answer. So a client that stops reading delays only itself, and holds no session's lock.
//! Each call counts against the caller's limits as a single one would.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::{AbortHandle, BoxFuture, OptionFuture, abortable};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, Stream, StreamExt};
use parlor_core::error::{Reason, Refusal, Result};
use parlor_proto::v1::play_call::Call;
use parlor_proto::v1::play_item::Item;
use parlor_proto::v1::{self as pb};
use parlor_sessions::Caller;
use tokio::sync::{Semaphore, oneshot};
use tonic::{Request, Status, Streaming};
use tracing::Instrument;

use super::outbox::{Outbox, Room, outbox};
use super::replies::Batch;
use super::watch::Watcher;
use super::{ApiError, SessionsApi, input, status};
use crate::admission::{CallLength, LimitedCaller};
use crate::logging::{TraceId, call_span, stream_span};

/// Each watch that replays the log has a copy of its session, so they take turns.
const MAX_REPLAYS: usize = 4;
/// A stream is stalled once its client has read no answer for this long, and more calls wait.
const STALLED_AFTER: Duration = Duration::from_secs(5);
const STEPS_BETWEEN_CHECKPOINTS: u8 = 16;

/// A watch that is refused keeps its call's room in the outbox for the refusal.
type OpenedWatch = Result<Box<Watcher>, Box<Ending>>;
type Ending = (Option<Room>, pb::Refusal);

pub fn open(
    api: SessionsApi,
    caller: LimitedCaller,
    request: Request<Streaming<pb::PlayRequest>>,
) -> impl Stream<Item = Result<Batch, Status>> {
    let trace: TraceId = request.extensions().get().cloned().unwrap_or_default();
    let span = stream_span("Play", trace.0.as_deref());
    let (outbox, batches) = outbox(caller.share().unsent.in_transport.clone());
    let serve = async move {
        let pacer = caller.share().pacer.clone();
        let stream =
            PlayStream { api, caller, trace, outbox, replays: Semaphore::new(MAX_REPLAYS) };
        let outcome = pacer.run(Box::pin(stream.serve(request.into_inner()))).await;
        stream.outbox.end(outcome);
    };
    tokio::spawn(serve.instrument(span));
    batches
}

struct PlayStream {
    api: SessionsApi,
    caller: LimitedCaller,
    trace: TraceId,
    outbox: Outbox,
    replays: Semaphore,
}

impl PlayStream {
    async fn serve(&self, requests: Streaming<pb::PlayRequest>) -> Result<(), Status> {
        let mut calls: FuturesUnordered<BoxFuture<'_, ()>> = FuturesUnordered::new();
        let mut watches = FuturesUnordered::new();
        let mut by_tag: HashMap<u64, AbortHandle> = HashMap::new();
        let (mut requests, mut unread) = (Some(requests), Vec::new().into_iter());
        // Set once no more requests are to be read.
        let mut ending: Option<Result<(), Status>> = None;
        let (mut room, mut stall) = (None, None);
        let (stopping, client_gone) = (self.api.sessions.wait_for_shutdown(), self.outbox.closed());
        tokio::pin!(stopping, client_gone);
        let mut until_checkpoint = (0..STEPS_BETWEEN_CHECKPOINTS).rev().cycle();
        loop {
            if until_checkpoint.next() == Some(0) {
                self.caller.share().pacer.checkpoint().await;
            }
            // One call begins at a time, so that those that end at once do not pile up.
            if let Some(room) = room.take()
                && let Some(pb::PlayCall { tag, call }) = unread.next()
            {
                let invalid = |why| Reason::InvalidField.because(why);
                match call {
                    Some(Call::Unwatch(_)) => {
                        by_tag.get(&tag).into_iter().for_each(AbortHandle::abort)
                    }
                    Some(Call::Watch(request)) if !by_tag.contains_key(&tag) => {
                        let (opener, opened) = oneshot::channel();
                        let (watch, handle) = abortable(self.follow(tag, opened));
                        by_tag.insert(tag, handle);
                        watches.push(
                            watch.then(move |end| self.end_watch(tag, end.ok().flatten()).boxed()),
                        );
                        calls.push(self.open_watch(room, request, opener).boxed());
                    }
                    Some(Call::Create(request)) => {
                        calls.push(self.create(room, tag, request).boxed())
                    }
                    Some(Call::Move(request)) => {
                        calls.push(self.submit(room, tag, request).boxed())
                    }
                    Some(Call::Join(request)) => {
                        calls.push(
                            self.call(room, tag, Item::Joined, |who| self.api.join(who, request)),
                        )
                    }
                    Some(Call::Find(request)) => {
                        calls.push(
                            self.call(room, tag, Item::Found, |who| self.api.find(who, request)),
                        )
                    }
                    Some(Call::Leave(request)) => {
                        calls.push(
                            self.call(room, tag, Item::Left, |who| self.api.leave(who, request)),
                        )
                    }
                    Some(Call::Rematch(request)) => {
                        calls.push(self.call(room, tag, Item::Rematched, |who| {
                            self.api.claim_rematch(who, request)
                        }))
                    }
                    Some(Call::Resign(request)) => {
                        calls.push(self.call(room, tag, Item::Resigned, |who| {
                            self.api.resign_seat(who, request)
                        }))
                    }
                    Some(Call::Offer(request)) => {
                        calls.push(
                            self.call(room, tag, Item::Offered, |who| self.api.offer(who, request)),
                        )
                    }
                    Some(Call::Answer(request)) => calls.push(self.call(
                        room,
                        tag,
                        Item::Answered,
                        |who| self.api.answer(who, request),
                    )),
                    Some(Call::Watch(_)) => self.refuse(room, tag, invalid("a watch has this tag")),
                    None => self.refuse(room, tag, invalid("the call is of no kind that is known")),
                }
            }
            let is_idle = calls.is_empty() && unread.len() == 0;
            match ending {
                Some(Ok(())) if is_idle && watches.is_empty() => return Ok(()),
                Some(Err(status)) if is_idle => return Err(status),
                Some(_) => requests = None,
                None => {}
            }
            if unread.len() == 0 || !calls.is_empty() {
                stall = None;
            } else if stall.is_none() {
                stall = Some(self.stall().boxed());
            }
            tokio::select! {
                biased;
                Some(()) = calls.next() => {}
                () = &mut client_gone => {
                    // A write must not stop halfway, or memory would miss what the store has.
                    drop(watches);
                    calls.count().await;
                    return Ok(());
                }
                found = self.outbox.room_for_answer(), if unread.len() > 0 => {
                    (room, stall) = (Some(found), None);
                }
                Some(refusal) = OptionFuture::from(stall.as_mut()) => {
                    return Err(ApiError(refusal).into());
                }
                Some(tag) = watches.next() => {
                    by_tag.remove(&tag);
                }
                refusal = &mut stopping, if !matches!(ending, Some(Err(_))) => {
                    ending = Some(Err(ApiError(refusal).into()));
                }
                Some(request) = async { Some(requests.as_mut()?.message().await) }, if unread.len() == 0 => {
                    match request {
                        Ok(Some(request)) => unread = request.calls.into_iter(),
                        end => ending = Some(end.map(drop)),
                    }
                }
            }
        }
    }

    /// Runs while calls wait for the client to read. Requests pile up meanwhile, so only so many
    /// streams may stall. It returns if this one may not.
    async fn stall(&self) -> Refusal {
        tokio::time::sleep(STALLED_AFTER).await;
        match self.caller.share().reserve_stalled_stream() {
            Ok(_stalled) => std::future::pending().await,
            Err(refusal) => refusal,
        }
    }

    /// Logs the refusal with the session that its call named.
    fn refusal_about(&self, session_id: &str, refusal: Refusal) -> pb::Refusal {
        let _span = call_span("Play", self.trace.0.as_deref()).entered();
        _ = input::session_id(session_id);
        status::play_refusal(refusal)
    }

    async fn create(&self, room: Room, tag: u64, request: pb::CreateSessionRequest) {
        let created = match self.caller.admit(CallLength::Brief) {
            Ok(_permit) => self.api.create(self.caller.caller().clone(), request).await,
            Err(refusal) => Err(refusal),
        };
        self.send(room, tag, created.map(|build| move || Item::Created(build())));
    }

    async fn submit(&self, room: Room, tag: u64, request: pb::SubmitMoveRequest) {
        let session_id = request.session_id.clone();
        let moved = match self.caller.admit(CallLength::Brief) {
            Ok(_permit) => self.api.submit(self.caller.caller().clone(), request).await,
            Err(refusal) => Err(refusal),
        };
        match moved {
            Ok(build) => self.outbox.send(room, tag, move || Item::Moved(build())),
            Err(refusal) => self.send_refusal(room, tag, self.refusal_about(&session_id, refusal)),
        }
    }

    /// For the rarer calls, which have a span of their own, and whose answers are built at once.
    fn call<'a, T: Clone + Send + 'static, F: Future<Output = Result<T>> + Send>(
        &'a self,
        room: Room,
        tag: u64,
        item: fn(T) -> Item,
        call: impl FnOnce(Caller) -> F + Send + 'a,
    ) -> BoxFuture<'a, ()> {
        let answer = async move {
            let answer = match self.caller.admit(CallLength::Brief) {
                Ok(_permit) => call(self.caller.caller().clone()).await,
                Err(refusal) => Err(refusal),
            };
            self.send(room, tag, answer.map(|answer| move || item(answer.clone())));
        };
        answer.instrument(call_span("Play", self.trace.0.as_deref())).boxed()
    }

    /// Opening a watch counts as a call. It is separate from `follow`, so that an idle watch does not
    /// keep this much larger future.
    async fn open_watch(
        &self,
        room: Room,
        request: pb::WatchSessionRequest,
        opener: oneshot::Sender<OpenedWatch>,
    ) {
        let session_id = request.session_id.clone();
        let opened = match self.caller.admit(CallLength::Brief) {
            Ok(_permit) => {
                self.api.watch(self.caller.caller().clone(), request).await.map(Box::new)
            }
            Err(refusal) => Err(refusal),
        };
        let ending = |refusal| Box::new((Some(room), self.refusal_about(&session_id, refusal)));
        _ = opener.send(opened.map_err(ending));
    }

    /// Takes each event from the watch only once the outbox has room for one.
    async fn follow(&self, tag: u64, opened: oneshot::Receiver<OpenedWatch>) -> Option<Ending> {
        let mut watcher = match opened.await.ok()? {
            Ok(watcher) => watcher,
            Err(refused) => return Some(*refused),
        };
        let follow = async {
            if watcher.is_replaying() {
                Box::pin(self.replay(tag, &mut watcher)).await?;
            }
            loop {
                if !self.outbox.has_room_for_live_event() {
                    drop(Box::pin(self.outbox.room_for_live_event()).await);
                }
                // The room is not kept meanwhile, or idle watches would take it all.
                let Some(update) = watcher.next().await? else { return Ok(()) };
                let room = self.outbox.room_for_live_event().await;
                self.outbox.send(room, tag, move || Item::Watched(update.message()));
            }
        };
        let refusal = follow.await.err()?;
        Some((None, self.refusal_about(watcher.session_id(), refusal)))
    }

    async fn replay(&self, tag: u64, watcher: &mut Watcher) -> Result<()> {
        let _turn = self.replays.acquire().await;
        while watcher.is_replaying() {
            let room = self.outbox.room_for_replayed_event().await;
            let Some(update) = watcher.next().await? else { break };
            self.outbox.send(room, tag, move || Item::Watched(update.message()));
        }
        Ok(())
    }

    /// Returns the tag, which is free again once the watch's last item is in the outbox.
    async fn end_watch(&self, tag: u64, ending: Option<Ending>) -> u64 {
        let (room, refusal) = ending.unzip();
        let room = match room.flatten() {
            Some(room) => room,
            None => self.outbox.room_for_live_event().await,
        };
        let item =
            move || refusal.clone().map_or(Item::WatchEnded(pb::WatchEnded {}), Item::Refused);
        self.outbox.send(room, tag, item);
        tag
    }

    fn send(&self, room: Room, tag: u64, outcome: Result<impl Fn() -> Item + Send + 'static>) {
        match outcome {
            Ok(build) => self.outbox.send(room, tag, build),
            Err(refusal) => self.refuse(room, tag, refusal),
        }
    }

    fn refuse(&self, room: Room, tag: u64, refusal: Refusal) {
        self.send_refusal(room, tag, status::play_refusal(refusal));
    }

    fn send_refusal(&self, room: Room, tag: u64, refusal: pb::Refusal) {
        self.outbox.send(room, tag, move || Item::Refused(refusal.clone()));
    }
}
