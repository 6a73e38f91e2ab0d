//! The signals that ask the service to stop.

use std::future::pending;
use std::io::{self, IsTerminal};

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

async fn received(kind: SignalKind) {
    match signal(kind) {
        Ok(mut signals) => _ = signals.recv().await,
        // The signal keeps its default action, which also ends the process.
        Err(_) => pending().await,
    }
}
