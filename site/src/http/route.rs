//! Routes as a list, which axum's router cannot give back.

use crate::site::Site;
use axum::{
    Router,
    handler::Handler,
    http::Method,
    routing::{self, MethodRouter},
};
use std::sync::Arc;

pub struct Route {
    method: Method,
    path: String,
    handler: MethodRouter<Arc<Site>>,
}

impl Route {
    pub fn get<T: 'static>(path: &'static str, handler: impl Handler<T, Arc<Site>>) -> Self {
        Self { method: Method::GET, path: path.into(), handler: routing::get(handler) }
    }

    pub fn post<T: 'static>(path: &'static str, handler: impl Handler<T, Arc<Site>>) -> Self {
        Self { method: Method::POST, path: path.into(), handler: routing::post(handler) }
    }

    pub fn put<T: 'static>(path: &'static str, handler: impl Handler<T, Arc<Site>>) -> Self {
        Self { method: Method::PUT, path: path.into(), handler: routing::put(handler) }
    }

    pub fn head<T: 'static>(path: &'static str, handler: impl Handler<T, Arc<Site>>) -> Self {
        Self { method: Method::HEAD, path: path.into(), handler: routing::head(handler) }
    }

    pub fn patch<T: 'static>(path: &'static str, handler: impl Handler<T, Arc<Site>>) -> Self {
        Self { method: Method::PATCH, path: path.into(), handler: routing::patch(handler) }
    }

    /// With a prefix before its path. An empty path is the prefix itself.
    pub fn under(self, prefix: &str) -> Self {
        Self { path: format!("{prefix}{}", self.path), ..self }
    }

    pub fn name(&self) -> String {
        format!("{} {}", self.method, self.path)
    }
}

pub fn router(routes: Vec<Route>) -> Router<Arc<Site>> {
    routes.into_iter().fold(Router::new(), |router, route| router.route(&route.path, route.handler))
}
