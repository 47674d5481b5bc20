//! Exports and imports, in chunks where the engine can carry a file that way.

use std::time::Duration;

use futures_util::stream;
use parlor_proto::v1::{
    DownloadSessionRequest, ExportSessionRequest, ImportSessionRequest, ImportSessionResponse,
    UploadSessionRequest,
};
use tonic::{Code, Response};

use super::Client;
use crate::failure::{Failure, Result};

const CHUNK_BYTES: usize = 64 * 1024;
/// The default of the engine's `max_file_bytes`.
const MAX_SINGLE_CALL_BYTES: usize = 3 << 20;
/// A long session takes a while to replay, and the engine drops the work if the call is given up.
pub const FILE_TIMEOUT: Duration = Duration::from_secs(300);

impl Client {
    pub async fn export(&self, request: ExportSessionRequest) -> Result<Vec<u8>> {
        let download = || async {
            let request = DownloadSessionRequest { request: Some(request.clone()) };
            let mut chunks = self.sessions().download_session(request).await?.into_inner();
            let mut file = Vec::new();
            while let Some(chunk) = chunks.message().await? {
                file.extend(chunk.data);
            }
            Ok(Response::new(file))
        };
        match self.retry_within(FILE_TIMEOUT, download).await {
            Err(failure) if failure.code == Code::Unimplemented => {
                let export = || async { self.sessions().export_session(request.clone()).await };
                Ok(self.retry_within(FILE_TIMEOUT, export).await?.data)
            }
            outcome => outcome,
        }
    }

    pub async fn import(&self, request: ImportSessionRequest) -> Result<ImportSessionResponse> {
        if request.data.len() > MAX_SINGLE_CALL_BYTES {
            let upload = || async {
                self.sessions().upload_session(stream::iter(chunks(request.clone()))).await
            };
            match self.retry_within(FILE_TIMEOUT, upload).await {
                Err(failure) if failure.code == Code::Unimplemented => {}
                outcome => {
                    return outcome?.response.ok_or_else(|| Failure::bad_reply("has no session"));
                }
            }
        }
        let import = || async { self.sessions().import_session(request.clone()).await };
        self.retry_within(FILE_TIMEOUT, import).await
    }
}

fn chunks(mut request: ImportSessionRequest) -> Vec<UploadSessionRequest> {
    let file = std::mem::take(&mut request.data);
    let first =
        UploadSessionRequest { request: Some(request), size: file.len() as u64, data: Vec::new() };
    let chunk = |data: &[u8]| UploadSessionRequest { data: data.into(), ..Default::default() };
    std::iter::once(first).chain(file.chunks(CHUNK_BYTES).map(chunk)).collect()
}
