//! The dashboard's own files, which need no token.

use axum::Router;

/// `api` is behind the gate already.
pub(super) fn register(api: Router) -> Router {
    api
}
