//! The evidence service.

use std::sync::Arc;

use tonic::service::Routes;

use crate::server::Shared;

pub(super) fn register(routes: Routes, _shared: &Arc<Shared>) -> Routes {
    routes
}
