//! `FindSession`.

use parlor_core::error::Result;
use parlor_proto::v1 as pb;
use parlor_sessions::Caller;

use super::SessionsApi;

impl SessionsApi {
    pub(super) async fn find(
        &self,
        _: Caller,
        _: pb::FindSessionRequest,
    ) -> Result<pb::FindSessionResponse> {
        Err(parlor_core::error::Reason::EngineFault.because("FindSession is not built"))
    }
}
