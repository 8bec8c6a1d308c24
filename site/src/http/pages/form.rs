//! A form with uploads.

use crate::refusal::{Reason, Refusal, Reply};
use assize_judge::text;
use axum::{
    extract::{FromRequest, Multipart, Request, multipart::MultipartError},
    http::StatusCode,
};
use std::collections::HashMap;

#[derive(Default)]
pub struct Upload {
    fields: HashMap<String, String>,
    /// Each file's name and content.
    pub files: Vec<(String, Vec<u8>)>,
}

impl Upload {
    pub fn field(&self, name: &str) -> &str {
        self.fields.get(name).map_or("", String::as_str)
    }
}

fn unreadable(cause: MultipartError) -> Refusal {
    let reason = if cause.status() == StatusCode::PAYLOAD_TOO_LARGE { Reason::TooLarge } else { Reason::Invalid };
    Refusal::new(reason, cause.body_text())
}

impl<State: Send + Sync> FromRequest<State> for Upload {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &State) -> Reply<Self> {
        let parts = Multipart::from_request(request, state).await;
        let mut parts = parts.map_err(|rejection| Refusal::invalid(rejection.body_text()))?;
        let mut upload = Self::default();
        while let Some(part) = parts.next_field().await.map_err(unreadable)? {
            let name = part.name().unwrap_or_default().to_owned();
            let file_name = part.file_name().map(String::from);
            let content = part.bytes().await.map_err(unreadable)?;
            match file_name {
                // A browser sends an empty part for a file that was not chosen.
                Some(file_name) if file_name.is_empty() => {}
                Some(file_name) => upload.files.push((file_name, content.into())),
                None => _ = upload.fields.insert(name, text::decode(&content).replace("\r\n", "\n")),
            }
        }
        Ok(upload)
    }
}
