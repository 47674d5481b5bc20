//! Reads a call's messages, and refuses one that is too large as soon as its length is known.

use std::time::Duration;

use axum::body::{Body, BodyDataStream};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use parlor_core::error::{Limit, Reason, Refusal, Result};
use tokio::time::{Instant, timeout_at};
use tonic::Status;

use super::fields::MAX_FIELDS;
use super::gzip;
use super::methods::Method;
use crate::admission::{LARGE_REQUEST_BYTES, LimitedCaller, Permit, RequestBytes};
use crate::api::{ApiError, PREFIX_BYTES, prefix};
use crate::limits::Limits;

/// A request with repeated fields may take a hundred times its size once it is decoded.
const MAX_BYTES_WITH_REPEATED_FIELDS: usize = 512 * 1024;
/// Without these, a message that stalls or trickles would keep its part of the budgets for ever.
const STALL_TIMEOUT: Duration = Duration::from_secs(10);
const ARRIVAL_TIMEOUT: Duration = Duration::from_secs(60);
const SPARE_CALL_TIMEOUT: Duration = Duration::from_secs(1);
/// An upload gets more time for each chunk that arrives.
const MIN_UPLOAD_BYTES_A_SECOND: f64 = 32.0 * 1024.0;

#[derive(Clone, Copy)]
enum SizeLimit {
    Setting(usize),
    Fixed(usize),
}

impl SizeLimit {
    fn of(method: &Method, setting: usize) -> Self {
        let fixed = match method {
            Method { is_open_route: true, .. } => LARGE_REQUEST_BYTES,
            Method { has_repeated_fields: true, .. } => MAX_BYTES_WITH_REPEATED_FIELDS,
            _ => usize::MAX,
        };
        if fixed < setting { Self::Fixed(fixed) } else { Self::Setting(setting) }
    }

    fn check(self, length: usize) -> Result<()> {
        let why = |limit| format!("the request is {length} bytes, and the limit is {limit}");
        match self {
            Self::Setting(limit) if length > limit => {
                Err(Reason::LimitExceeded.because(why(limit)).with_limit(Limit::MessageBytes))
            }
            Self::Fixed(limit) if length > limit => {
                Err(Reason::LimitExceeded.because(why(limit) + " for this call"))
            }
            Self::Setting(_) | Self::Fixed(_) => Ok(()),
        }
    }
}

pub struct Reader {
    chunks: BodyDataStream,
    /// What has arrived, and belongs to no message yet.
    unread: Bytes,
    method: &'static Method,
    caller: LimitedCaller,
    size_limit: SizeLimit,
    max_fields: usize,
    is_gzip: bool,
    is_spare: bool,
    /// When the message that is being read must be whole. It is set when it is first needed.
    due: Option<Instant>,
}

impl Reader {
    pub fn new(
        body: Body,
        is_gzip: bool,
        method: &'static Method,
        caller: LimitedCaller,
        permit: &Permit,
        limits: &Limits,
    ) -> Self {
        let has_moves = matches!(method.name, "ExplorePosition" | "SuggestMove");
        Self {
            chunks: body.into_data_stream(),
            unread: Bytes::new(),
            method,
            caller,
            size_limit: SizeLimit::of(method, limits.message_bytes),
            max_fields: MAX_FIELDS + if has_moves { limits.explored_moves } else { 0 },
            is_gzip,
            is_spare: permit.is_spare,
            due: None,
        }
    }

    /// Waits for a call's only message, so that its handler never has to wait for the client.
    pub async fn read_whole(mut self) -> Result<(Body, RequestBytes), Status> {
        let Some((message, reserved)) = self.next_message().await? else {
            return Ok((Body::empty(), RequestBytes::default()));
        };
        if self.fill().await? {
            return Err(
                ApiError(Reason::InvalidField.because("this call takes one message")).into()
            );
        }
        self.method.schema.check(&message, self.max_fields).map_err(ApiError)?;
        Ok((framed(&message).into(), reserved))
    }

    /// Passes a stream's messages on. Each counts among the bytes in flight until the handler has
    /// taken all of it.
    pub fn into_stream(self) -> Body {
        // Other streams may be idle between their messages for as long as they like.
        let may_idle = !self.method.is_import;
        let messages = stream::try_unfold(self, move |mut reader| async move {
            if may_idle {
                reader.due = None;
                while reader.unread.is_empty() {
                    let Some(chunk) = reader.chunks.next().await else { return Ok(None) };
                    reader.unread = chunk.map_err(broken)?;
                }
            }
            // Boxed, so that an idle stream does not have room for this.
            let next = Box::pin(reader.next_message()).await?;
            let Some((message, reserved)) = next else { return Ok(None) };
            let earned = Duration::from_secs_f64(message.len() as f64 / MIN_UPLOAD_BYTES_A_SECOND);
            reader.due = reader.due.map(|due| due + earned);
            let schema = &reader.method.schema;
            let pieces = match reader.method.name {
                "Play" => schema.split_calls(message),
                _ => schema.check(&message, reader.max_fields).map(|()| vec![message]),
            };
            let pieces = pieces.map_err(ApiError)?.into_iter().map(move |piece| {
                let _until_the_last_piece = &reserved;
                Ok::<_, Status>(framed(&piece))
            });
            Ok::<_, Status>(Some((stream::iter(pieces), reader)))
        });
        Body::from_stream(messages.try_flatten())
    }

    /// The next message, inflated. `None` at the end of the request.
    async fn next_message(&mut self) -> Result<Option<(Bytes, RequestBytes)>, Status> {
        if !self.fill().await? {
            return Ok(None);
        }
        let head = self.take(PREFIX_BYTES).await?;
        let length = u32::from_be_bytes([head[1], head[2], head[3], head[4]]) as usize;
        let reserved = self.reserve(length).map_err(ApiError)?;
        let message = self.take(length).await?;
        match head[0] {
            0 => Ok(Some((message, reserved))),
            1 if self.is_gzip => {
                let reserved = self.reserve(gzip::stated_size(&message)).map_err(ApiError)?;
                Ok(Some((gzip::inflate(message).await.map_err(ApiError)?, reserved)))
            }
            flag => Err(Status::internal(format!(
                "a message has the compression flag {flag}, which does not fit grpc-encoding"
            ))),
        }
    }

    fn reserve(&self, length: usize) -> Result<RequestBytes> {
        self.size_limit.check(length)?;
        match self.method.client_streaming {
            true => self.caller.share().reserve_stream_message(length),
            false => self.caller.share().reserve_request(length),
        }
    }

    async fn take(&mut self, length: usize) -> Result<Bytes, Status> {
        if self.unread.len() >= length {
            return Ok(self.unread.split_to(length));
        }
        let mut taken = Vec::with_capacity(length);
        while taken.len() < length {
            if !self.fill().await? {
                return Err(Status::internal("the request ends within a message"));
            }
            let count = self.unread.len().min(length - taken.len());
            taken.extend_from_slice(&self.unread.split_to(count));
        }
        Ok(taken.into())
    }

    /// Waits until something is unread. Returns false at the end of the request.
    async fn fill(&mut self) -> Result<bool, Status> {
        while self.unread.is_empty() {
            let now = Instant::now();
            let time = if self.is_spare { SPARE_CALL_TIMEOUT } else { ARRIVAL_TIMEOUT };
            let due = *self.due.get_or_insert(now + time);
            match timeout_at(due.min(now + STALL_TIMEOUT), self.chunks.next()).await {
                Ok(Some(chunk)) => self.unread = chunk.map_err(broken)?,
                Ok(None) => return Ok(false),
                Err(_) => return Err(ApiError(self.too_slow()).into()),
            }
        }
        Ok(true)
    }

    fn too_slow(&self) -> Refusal {
        match self.is_spare {
            true => self.caller.share().crowded(),
            false => {
                Reason::LimitExceeded.because("the request stalled, or took too long to arrive")
            }
        }
    }
}

fn framed(message: &[u8]) -> Vec<u8> {
    [&prefix(message.len())[..], message].concat()
}

fn broken(error: axum::Error) -> Status {
    Status::from_error(error.into())
}
