//! `DownloadSession` and `UploadSession`, which carry a file in chunks.

use parlor_core::error::{Limit, Reason, Refusal};
use parlor_proto::v1 as pb;
use parlor_sessions::Caller;
use tonic::{Status, Streaming};

use super::replies::{Batch, only_copy};
use super::{ApiError, SessionsApi};
use crate::admission::LimitedCaller;

const CHUNK_BYTES: usize = 64 * 1024;
/// More than a chunk's prefix, field number and length take.
const CHUNK_OVERHEAD_BYTES: usize = 16;

impl SessionsApi {
    pub(super) async fn download(
        &self,
        caller: Caller,
        request: pb::DownloadSessionRequest,
    ) -> Result<Batch, Refusal> {
        let file = self.export(caller, request.request.unwrap_or_default()).await?.data;
        let chunks = file.chunks(CHUNK_BYTES);
        let size = file.len() + chunks.len() * CHUNK_OVERHEAD_BYTES;
        Ok(only_copy(chunks.map(|data| pb::DownloadSessionResponse { data: data.into() }), size))
    }

    pub(super) async fn upload(
        &self,
        caller: &LimitedCaller,
        mut chunks: Streaming<pb::UploadSessionRequest>,
    ) -> Result<pb::UploadSessionResponse, Status> {
        caller.caller().tenant().map_err(ApiError)?;
        let invalid = |why: &str| Status::from(ApiError(Reason::InvalidField.because(why)));
        let pb::UploadSessionRequest { request, size, mut data } =
            chunks.message().await?.unwrap_or_default();
        let mut request = (request.filter(|request| request.data.is_empty()))
            .ok_or_else(|| invalid("the first message needs a request, whose data is empty"))?;
        let size = self.check_upload_size(size).map_err(ApiError)?;
        // The whole size is counted at once, or uploads could each get a part and all fail.
        let _in_flight = caller.share().reserve_request(size).map_err(ApiError)?;
        data.reserve_exact(size.saturating_sub(data.len()));
        let wrong_size = || invalid(&format!("the chunks do not add up to size, which is {size}"));
        while let Some(chunk) = chunks.message().await? {
            if chunk.request.is_some() || chunk.size != 0 {
                return Err(invalid("only the first message may have a request or a size"));
            }
            if data.len() + chunk.data.len() > size {
                return Err(wrong_size());
            }
            data.extend(chunk.data);
        }
        // A cancelled stream looks like one that ended, so this keeps half a file from being stored.
        if data.len() != size {
            return Err(wrong_size());
        }
        request.data = data;
        let response =
            self.import_file(caller.caller().clone(), request).await.map_err(ApiError)?;
        Ok(pb::UploadSessionResponse { response: Some(response) })
    }

    /// A file may take half of the bytes in flight, which leaves room for its own chunks.
    fn check_upload_size(&self, size: u64) -> Result<usize, Refusal> {
        let in_flight = self.limits.bytes_in_flight.max(self.limits.message_bytes) / 2;
        let limits =
            [(self.limits.upload_bytes, Limit::UploadBytes), (in_flight, Limit::BytesInFlight)];
        match limits.into_iter().find(|&(limit, _)| size > limit as u64) {
            None => Ok(size as usize),
            Some((limit, setting)) => {
                let why = format!("the file is {size} bytes, and the limit is {limit}");
                Err(Reason::LimitExceeded.because(why).with_limit(setting))
            }
        }
    }
}
