//! A gRPC status as a Connect error.

use axum::response::{IntoResponse, Response};
use data_encoding::BASE64_NOPAD;
use http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use http::{HeaderValue, StatusCode};
use prost::Message;
use prost_types::Any;
use serde_json::{Value, json};
use tonic::{Code, Status};
use tonic_types::{StatusExt, pb};

use crate::metrics::code_name;

pub fn error_response(status: &Status) -> Response {
    let mut response =
        (http_status(status.code()), format!("{}\n", to_json(status))).into_response();
    let headers = response.headers_mut();
    super::describe(headers, "application/json");
    if let Some(delay) = status.get_details_retry_info().and_then(|info| info.retry_delay) {
        headers.insert(RETRY_AFTER, (delay.as_secs_f64().ceil() as u64).into());
    }
    if status.code() == Code::Unauthenticated {
        headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

/// `reason` is no part of Connect, whose clients ignore it. It saves others decoding the details.
pub fn to_json(status: &Status) -> Value {
    let code = match status.code() {
        Code::Cancelled => "canceled".into(),
        code => code_name(code).to_ascii_lowercase(),
    };
    let mut error = json!({ "code": code, "message": status.message() });
    if let Some(info) = status.get_details_error_info() {
        let details = pb::Status::decode(status.details()).unwrap_or_default().details;
        error["reason"] = info.reason.into();
        error["details"] = details.iter().map(detail).collect();
    }
    error
}

fn detail(Any { type_url, value }: &Any) -> Value {
    let name = type_url.rsplit('/').next().unwrap_or_default();
    let mut detail = json!({ "type": name, "value": BASE64_NOPAD.encode(value) });
    match name {
        "google.rpc.ErrorInfo" if let Ok(info) = pb::ErrorInfo::decode(&value[..]) => {
            let pb::ErrorInfo { reason, domain, metadata } = info;
            detail["debug"] = json!({ "reason": reason, "domain": domain, "metadata": metadata });
        }
        "google.rpc.RetryInfo" if let Ok(info) = pb::RetryInfo::decode(&value[..]) => {
            detail["debug"] = json!({ "retryDelay": info.retry_delay.map(|it| it.to_string()) });
        }
        _ => {}
    }
    detail
}

fn http_status(code: Code) -> StatusCode {
    match code {
        Code::Ok => StatusCode::OK,
        Code::InvalidArgument | Code::FailedPrecondition | Code::OutOfRange => {
            StatusCode::BAD_REQUEST
        }
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::PermissionDenied => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::AlreadyExists | Code::Aborted => StatusCode::CONFLICT,
        Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
        Code::Cancelled => StatusCode::from_u16(499).expect("it has three digits"),
        Code::Unknown | Code::Internal | Code::DataLoss => StatusCode::INTERNAL_SERVER_ERROR,
        Code::Unimplemented => StatusCode::NOT_IMPLEMENTED,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        Code::DeadlineExceeded => StatusCode::GATEWAY_TIMEOUT,
    }
}
