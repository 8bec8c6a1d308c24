//! The site's own key, with which it signs what it sends to platforms.

use super::sql;
use crate::{database::Database, texts};
use anyhow::{Context, Result};
use jsonwebtoken::{
    Algorithm, EncodingKey, Header,
    jwk::{Jwk, PublicKeyUse, ThumbprintHash},
};
use rsa::{Generate, PrivateKey, pkcs1::EncodeRsaPrivateKey};
use serde_json::{Value, json};

/// A platform refuses a token from the future, and its clock may be a little behind.
const BACKDATING_SECONDS: u64 = 10;
const LIFE_SECONDS: u64 = 300;

pub struct Signer {
    key: EncodingKey,
    pub public: Jwk,
}

impl Signer {
    /// The key is made when it is first needed, and then kept in the database for every server and worker.
    pub async fn open(database: &Database) -> Result<Self> {
        if sql::signing_key(database).await?.is_none() {
            let make = || anyhow::Ok(PrivateKey::try_generate()?.to_pkcs1_der()?.as_bytes().to_vec());
            sql::keep_signing_key(database, &tokio::task::spawn_blocking(make).await??).await?;
        }
        let key = EncodingKey::from_rsa_der(&sql::signing_key(database).await?.context("the key was not stored")?);
        let mut public = Jwk::from_encoding_key(&key, Algorithm::RS256)?;
        public.common.key_id = Some(public.thumbprint(ThumbprintHash::SHA256)?);
        public.common.public_key_use = Some(PublicKeyUse::Signature);
        Ok(Self { key, public })
    }

    /// Adds the times, and what makes the token one of a kind.
    pub fn sign(&self, mut claims: Value) -> Result<String> {
        let now = jsonwebtoken::get_current_timestamp();
        claims["iat"] = json!(now - BACKDATING_SECONDS);
        claims["exp"] = json!(now + LIFE_SECONDS);
        claims["jti"] = json!(texts::new_secret());
        claims["nonce"] = json!(texts::new_secret());
        let header = Header { kid: self.public.common.key_id.clone(), ..Header::new(Algorithm::RS256) };
        Ok(jsonwebtoken::encode(&header, &claims, &self.key)?)
    }
}
