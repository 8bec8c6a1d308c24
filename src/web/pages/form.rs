//! A form with uploads.

use crate::web::{Refusal, Reply};
use assize_judge::text;
use axum::extract::{FromRequest, Multipart, Request};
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

impl<State: Send + Sync> FromRequest<State> for Upload {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &State) -> Reply<Self> {
        let mut parts =
            Multipart::from_request(request, state).await.map_err(|refusal| Refusal::bad(refusal.body_text()))?;
        let mut upload = Self::default();
        while let Some(part) = parts.next_field().await? {
            let (name, file) = (part.name().unwrap_or_default().to_owned(), part.file_name().map(String::from));
            match (file, part.bytes().await?) {
                // A browser sends an empty part for a file that was not chosen.
                (Some(file), content) => upload.files.extend((!file.is_empty()).then(|| (file, content.into()))),
                (None, content) => _ = upload.fields.insert(name, text::decode(&content).replace("\r\n", "\n")),
            }
        }
        Ok(upload)
    }
}
