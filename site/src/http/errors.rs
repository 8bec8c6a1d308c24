//! Gives a refusal its form. It leaves a handler as plain text, as axum's own do, and [`present`] does the rest.

use super::{
    clics,
    extract::{MAX_BODY_BYTES, Session, Shared},
    pages,
};
use crate::{
    problems::Problems,
    refusal::{Reason, Refusal},
};
use axum::{
    Json, body,
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use serde_json::json;

const RETRY_AFTER_SECONDS: u32 = 10;

impl From<Reason> for StatusCode {
    fn from(reason: Reason) -> Self {
        match reason {
            Reason::Invalid => Self::BAD_REQUEST,
            Reason::Stranger => Self::UNAUTHORIZED,
            Reason::Forbidden => Self::FORBIDDEN,
            Reason::NotFound => Self::NOT_FOUND,
            Reason::Conflict => Self::CONFLICT,
            Reason::TooLarge => Self::PAYLOAD_TOO_LARGE,
            Reason::TooOften => Self::TOO_MANY_REQUESTS,
            Reason::DatabaseAway => Self::SERVICE_UNAVAILABLE,
            Reason::Failed => Self::INTERNAL_SERVER_ERROR,
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (StatusCode::from(self.reason), self.message).into_response()
    }
}

fn is_plain_error(response: &Response) -> bool {
    let media_type = response.headers().get(header::CONTENT_TYPE);
    response.status().as_u16() >= 400 && media_type.is_none_or(|kind| kind.as_bytes().starts_with(b"text/plain"))
}

/// What went wrong inside goes only to the operator.
pub fn for_the_user(status: StatusCode, said: String) -> String {
    match status {
        StatusCode::PAYLOAD_TOO_LARGE if said != Problems::too_large().message => {
            format!("That is too large: a request may have {} MiB.", MAX_BODY_BYTES >> 20)
        }
        StatusCode::FORBIDDEN if said.is_empty() => "The form came from another site.".into(),
        _ if status.is_server_error() => {
            tracing::error!(why = said, "the request failed");
            "The judge cannot do that just now. Try again in a moment.".into()
        }
        _ if said.is_empty() => status.canonical_reason().unwrap_or_default().into(),
        _ => said,
    }
}

/// Makes a plain error JSON under `/api`, and a page elsewhere.
pub async fn present(State(site): Shared, request: Request, next: Next) -> Response {
    let method = request.method().clone();
    let uri = request.uri().clone();
    let headers = request.headers().clone();
    let response = next.run(request).await;
    if !is_plain_error(&response) {
        return response;
    }
    let (mut parts, said) = response.into_parts();
    let said = body::to_bytes(said, MAX_BODY_BYTES).await.unwrap_or_default();
    let message = for_the_user(parts.status, String::from_utf8_lossy(&said).into_owned());
    parts.headers.remove(header::CONTENT_TYPE);
    parts.headers.remove(header::CONTENT_LENGTH);
    let is_of_clics = clics::has(uri.path());
    if parts.status == StatusCode::UNAUTHORIZED {
        let scheme = if is_of_clics { r#"Basic realm="Assize", charset="UTF-8""# } else { "Bearer" };
        parts.headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static(scheme));
    }
    if parts.status == StatusCode::TOO_MANY_REQUESTS {
        parts.headers.insert(header::RETRY_AFTER, RETRY_AFTER_SECONDS.into());
    }
    if is_of_clics {
        let body = json!({ "code": parts.status.as_u16(), "message": message });
        (parts, Json(body)).into_response()
    } else if uri.path().starts_with("/api/") || uri.path() == "/healthz" {
        (parts, Json(json!({ "error": message }))).into_response()
    } else {
        // Where the fault is ours, the database may be away, and asking it would only take longer.
        let reader = if parts.status.is_server_error() { None } else { Session::of(&site, &headers).await.ok() };
        pages::refusal(parts, &method, &uri, reader.map(|Session(caller)| caller), message)
    }
}
