//! What the tests share.

mod client;
pub(crate) mod eventful;
pub(crate) mod game;
mod http;
mod process;
mod proxy;
pub(crate) mod scene;
mod service;

use std::time::{Duration, Instant};

use tonic::{Code, Status};

pub(crate) use self::client::Client;
pub(crate) use self::http::{framed, get, post, status_of};
pub(crate) use self::process::is_running;
pub(crate) use self::proxy::Proxy;
pub(crate) use self::service::{Host, Service, surefoot};

/// Far longer than anything should take. It only turns a hang into a failure.
const DEADLINE: Duration = Duration::from_secs(120);

/// Polls until `probe` gives a value.
pub(crate) async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(value) = probe().await {
            return value;
        }
        assert!(began.elapsed() < DEADLINE, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// Polls until `condition` holds.
pub(crate) async fn until(what: &str, mut condition: impl AsyncFnMut() -> bool) {
    eventually(what, async || condition().await.then_some(())).await;
}

/// Checks that a call was refused with `code`, and that the message holds `words`.
#[track_caller]
pub(crate) fn assert_refused<T>(outcome: Result<T, Status>, code: Code, words: &str) -> Status {
    let Err(status) = outcome else { panic!("expected {code:?} about {words:?}, but it worked") };
    assert_eq!(status.code(), code, "{}", status.message());
    assert!(status.message().contains(words), "{words:?} is not in {:?}", status.message());
    status
}
