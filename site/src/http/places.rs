//! The parts of an address, by name. A course's routes are served with and without `/courses/{course}` before them, so
//! no part has a fixed place.

use crate::refusal::{Refusal, Reply};
use axum::{
    extract::{FromRequestParts, RawPathParams},
    http::request::Parts,
};
use std::str::FromStr;

pub const IN_A_COURSE: &str = "/courses/{course}";

pub async fn part<T: FromStr>(parts: &mut Parts, wanted: &str) -> Reply<Option<T>> {
    let all = RawPathParams::from_request_parts(parts, &()).await.map_err(|it| Refusal::invalid(it.body_text()))?;
    let Some((_, text)) = all.iter().find(|(name, _)| *name == wanted) else { return Ok(None) };
    // PostgreSQL's text cannot hold a zero byte, so nothing is called so.
    let text = text.replace('\0', "\u{fffd}");
    text.parse().map(Some).map_err(|_| Refusal::invalid(format!("The address has no proper {wanted}.")))
}

macro_rules! place {
    ($name:ident($kind:ty) = $wanted:literal) => {
        pub struct $name(pub $kind);

        impl<State: Send + Sync> FromRequestParts<State> for $name {
            type Rejection = Refusal;

            async fn from_request_parts(parts: &mut Parts, _: &State) -> Reply<Self> {
                part(parts, $wanted).await?.map(Self).ok_or_else(|| Refusal::not_found("page"))
            }
        }
    };
}

place!(ContestId(String) = "contest");
place!(Endpoint(String) = "endpoint");
place!(Name(String) = "name");
place!(FileName(String) = "file");
place!(Id(i64) = "id");
place!(Number(i64) = "number");
