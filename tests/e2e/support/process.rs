//! A service's process.

use std::process::{Child, ExitStatus};
use std::{fs, thread};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use tempfile::NamedTempFile;

use super::eventually;

/// A service's process, which is stopped when dropped.
pub(crate) struct Process {
    pub(super) child: Child,
    pub(super) log: NamedTempFile,
}

impl Process {
    pub(crate) fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into_owned()
    }

    /// Signals the process's whole group, as a terminal does.
    pub(crate) fn signal(&self, signal: Signal) {
        killpg(Pid::from_raw(self.child.id().cast_signed()), signal).unwrap();
    }

    pub(crate) async fn exited(&mut self) -> ExitStatus {
        eventually("the service exits", async || self.child.try_wait().unwrap()).await
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            self.signal(Signal::SIGTERM);
            self.signal(Signal::SIGCONT);
            let _ = self.child.wait();
        }
        if thread::panicking() {
            eprintln!("--- the service's log ---\n{}", self.log());
        }
    }
}

/// Whether a process exists and is not a zombie.
pub(crate) fn is_running(pid: Pid) -> bool {
    match fs::read_to_string(format!("/proc/{pid}/stat")) {
        Ok(stat) => !stat.contains(") Z "),
        Err(_) => kill(pid, None).is_ok(),
    }
}
