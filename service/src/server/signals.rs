//! What asks the service, or a command that runs until it is told otherwise, to stop.

use std::future::pending;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;

use tokio::io::Interest;
use tokio::net::unix::pipe;
use tokio::signal::unix::{SignalKind, signal};

/// Waits for Ctrl-C, SIGTERM, or the terminal to close.
pub(crate) async fn stop_signal() {
    // Listening for a hang-up would undo `nohup`, which also takes the terminal away.
    let in_terminal = io::stderr().is_terminal();
    tokio::select! {
        () = received(SignalKind::interrupt()) => {}
        () = received(SignalKind::terminate()) => {}
        () = received(SignalKind::hangup()), if in_terminal => {}
    }
}

/// Waits until standard output is a pipe that nobody reads, without writing to it.
pub(crate) async fn closed_output() {
    // The checked form would make the shared descriptor non-blocking. A file cannot be waited on.
    let output = io::stdout().as_fd().try_clone_to_owned();
    if let Ok(pipe) = output.and_then(pipe::Sender::from_owned_fd_unchecked) {
        while let Ok(ready) = pipe.ready(Interest::ERROR).await {
            if ready.is_error() {
                return;
            }
        }
    }
    pending().await
}

async fn received(kind: SignalKind) {
    match signal(kind) {
        Ok(mut signals) => _ = signals.recv().await,
        // The signal keeps its default action, which also ends the process.
        Err(_) => pending().await,
    }
}
