//! Unreal's network rules: what a move carries, what a server does with it, and what others see.

mod authority;
mod client_move;
mod clock;
mod correction;
mod discrepancy;
mod proxy;
mod server;

pub use self::client_move::{ClientMove, MoveKind, ServerOutcome};
pub use self::clock::{MoveClock, Rejection, Tick};
pub use self::correction::{Correction, Reply};
pub use self::proxy::Proxy;
pub use self::server::ServerPawn;
