//! A form as it was filled in, with or without uploads. A page that refuses one shows it again.

use crate::refusal::{Reason, Refusal, Reply};
use assize_judge::text;
use axum::{
    Form,
    extract::{FromRequest, Multipart, Request, multipart::MultipartError},
    http::{StatusCode, header},
};
use std::str::FromStr;

#[derive(Default)]
pub struct Upload {
    /// In order. A name may stand several times.
    fields: Vec<(String, String)>,
    /// Each file's name and content.
    pub files: Vec<(String, Vec<u8>)>,
}

/// With a point or a comma. An empty text is no number.
pub fn number_in<T: FromStr>(typed: &str, what: &str) -> Reply<Option<T>> {
    let typed = typed.trim().trim_end_matches('%').trim_end();
    let parsed = (!typed.is_empty()).then(|| typed.replace(',', ".").parse()).transpose();
    parsed.map_err(|_| Refusal::invalid(format!("Give {what} as a plain number.")))
}

pub fn text_of(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

impl Upload {
    pub fn of(fields: impl IntoIterator<Item = (impl Into<String>, String)>) -> Self {
        Self { fields: fields.into_iter().map(|(name, value)| (name.into(), value)).collect(), files: Vec::new() }
    }

    pub fn add(&mut self, name: &str, value: impl Into<String>) {
        self.fields.push((name.into(), value.into()));
    }

    pub fn all<'a>(&'a self, wanted: &str) -> impl Iterator<Item = &'a str> {
        self.fields.iter().filter(move |(name, _)| name == wanted).map(|(_, value)| value.as_str())
    }

    pub fn field(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default()
    }

    /// `None` where it is empty.
    pub fn given(&self, name: &str) -> Option<String> {
        Some(self.field(name).trim()).filter(|text| !text.is_empty()).map(String::from)
    }

    pub fn is_ticked(&self, name: &str) -> bool {
        self.all(name).next().is_some()
    }

    pub fn number<T: FromStr>(&self, name: &str, what: &str) -> Reply<Option<T>> {
        number_in(self.field(name), what)
    }
}

pub fn unreadable(cause: MultipartError) -> Refusal {
    refusal_of(cause.status(), cause.body_text())
}

/// Why a body could not be read: too large, or else invalid.
pub fn refusal_of(status: StatusCode, why: String) -> Refusal {
    Refusal::new(if status == StatusCode::PAYLOAD_TOO_LARGE { Reason::TooLarge } else { Reason::Invalid }, why)
}

impl<State: Send + Sync> FromRequest<State> for Upload {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &State) -> Reply<Self> {
        let media_type = request.headers().get(header::CONTENT_TYPE);
        if media_type.is_none_or(|media_type| !media_type.as_bytes().starts_with(b"multipart/")) {
            let form = Form::<Vec<(String, String)>>::from_request(request, state).await;
            let Form(fields) = form.map_err(|rejection| refusal_of(rejection.status(), rejection.body_text()))?;
            return Ok(Self::of(fields.into_iter().map(|(name, value)| (name, value.replace("\r\n", "\n")))));
        }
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
                None => upload.add(&name, text::decode(&content).replace("\r\n", "\n")),
            }
        }
        Ok(upload)
    }
}
