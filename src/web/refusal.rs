//! Why a request failed. It leaves a handler as plain text, as axum's own refusals do, and is then given its form.

use super::{MAX_BODY_BYTES, Shared, pages};
use assize_judge::Error;
use axum::{
    Json, body,
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use serde_json::json;

pub struct Refusal {
    pub status: StatusCode,
    pub message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn bad(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    /// Also for what exists and is somebody else's.
    pub fn not_found(what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("There is no such {what}."))
    }
}

impl<Cause: Into<anyhow::Error>> From<Cause> for Refusal {
    fn from(cause: Cause) -> Self {
        let error = cause.into();
        let status = match (error.downcast_ref(), error.downcast_ref::<axum::extract::multipart::MultipartError>()) {
            (Some(Error::Input(_) | Error::Unavailable(_)), _) => StatusCode::BAD_REQUEST,
            (_, Some(upload)) => upload.status(),
            _ if error.is::<sqlx::Error>() => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, format!("{error:#}"))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, self.message).into_response()
    }
}

/// Makes a plain error JSON under `/api`, and a page elsewhere. What went wrong inside goes only to the operator.
pub(super) async fn present(State(site): Shared, request: Request, next: Next) -> Response {
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let response = next.run(request).await;
    let is_plain =
        response.headers().get(header::CONTENT_TYPE).is_none_or(|kind| kind.as_bytes().starts_with(b"text/plain"));
    if response.status().as_u16() < 400 || !is_plain {
        return response;
    }
    let (mut parts, said) = response.into_parts();
    let said = String::from_utf8_lossy(&body::to_bytes(said, MAX_BODY_BYTES).await.unwrap_or_default()).into_owned();
    let message = match parts.status {
        StatusCode::PAYLOAD_TOO_LARGE => format!("That is too large: a request may have {} MiB.", MAX_BODY_BYTES >> 20),
        StatusCode::FORBIDDEN if said.is_empty() => "The form came from another site.".into(),
        status if status.is_server_error() => {
            (site.warn)(&format!("a request failed: {said}"));
            "The judge cannot do that just now. Try again in a moment.".into()
        }
        status if said.is_empty() => status.canonical_reason().unwrap_or_default().into(),
        _ => said,
    };
    match parts.status {
        StatusCode::UNAUTHORIZED => parts.headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")),
        StatusCode::TOO_MANY_REQUESTS => parts.headers.insert(header::RETRY_AFTER, HeaderValue::from(10)),
        _ => None,
    };
    [header::CONTENT_TYPE, header::CONTENT_LENGTH].iter().for_each(|name| _ = parts.headers.remove(name));
    match uri.path().starts_with("/api/") || uri.path() == "/healthz" {
        true => (parts, Json(json!({ "error": message }))).into_response(),
        false => pages::refusal(parts, &method, &uri, message),
    }
}
