//! Requests to other sites, as the server and `submit --server` both make them.

use anyhow::Result;
use assize_judge::Error;
use std::{env, time::Duration};
use ureq::{
    Agent, Proxy,
    tls::{Certificate, TlsConfig},
};

const PATIENCE: Duration = Duration::from_secs(30);

/// The variable of the address's own scheme counts, as it does for curl. ureq would take any.
fn proxy_for(server: &str) -> Result<Option<Proxy>> {
    let scheme = server.split(':').next().unwrap_or_default();
    let names = [scheme, "all"].map(|it| format!("{it}_proxy")).map(|name| [name.clone(), name.to_uppercase()]);
    let set = |name: &String| Some((name.clone(), env::var(name).ok().filter(|value| !value.is_empty())?));
    let Some((name, address)) = names.iter().flatten().find_map(set) else { return Ok(None) };
    // Only a proxy that ureq has read from the environment knows NO_PROXY.
    let is_exempt = Proxy::try_from_env().zip(server.parse().ok()).is_some_and(|(any, site)| any.is_no_proxy(&site));
    let proxy = Proxy::new(&address).map_err(|_| Error::Input(format!("{name} is not the address of a proxy")).into());
    (!is_exempt).then_some(proxy).transpose()
}

/// For one site. It trusts the system's authorities, among which a university may have put its own. It follows no
/// redirect, and takes no status for an error.
pub fn agent_for(server: &str) -> Result<Agent> {
    #[expect(deprecated, reason = "sqlx brings ring anyway, and the other provider is a large C build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let authorities = rustls_native_certs::load_native_certs().certs;
    let authorities = authorities.iter().map(|authority| Certificate::from_der(authority).to_owned());
    let config = Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(authorities.into()).build())
        .proxy(proxy_for(server)?)
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_global(Some(PATIENCE));
    Ok(config.build().into())
}
