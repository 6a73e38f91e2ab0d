//! How much one caller may ask for. Each limit is well above real use, and is in docs/api.md.

const MIB: usize = 1 << 20;

/// Bytes in one request message.
pub(super) const MESSAGE_BYTES: usize = 4 * MIB;
/// Bytes in an uploaded level file.
pub(super) const LEVEL_BYTES: usize = 256 * MIB;
/// Bytes in a level once it is in the binary form. Postgres takes at most 1 GiB in a value.
pub(super) const STORED_LEVEL_BYTES: usize = 768 * MIB;
/// Bytes in an uploaded profile.
pub(super) const PROFILE_BYTES: usize = 64 << 10;

/// Events in one batch: four seconds of 64 players at 60 Hz.
pub(super) const EVENTS: usize = 16_384;
/// Players in a match at one time.
pub(super) const SLOTS: usize = 1_024;
/// Different players in the whole of a match. Each leaves a little in every later checkpoint.
pub(super) const PLAYERS: usize = 65_536;
/// Different profiles in the whole of a match.
pub(super) const PROFILES: usize = 256;
/// Incidents of one player in one match whose moves are kept.
pub(super) const CLIPS: u32 = 100;
/// Matches in one replica's memory.
pub(super) const OPEN_MATCHES: usize = 16_384;

/// Webhooks in the database.
pub(super) const WEBHOOKS: usize = 64;
/// Bytes in a webhook's URL.
pub(super) const URL_BYTES: usize = 2_048;

/// Incidents listed in one report, which then fits a gRPC client's usual 4 MiB.
pub(super) const REPORT_INCIDENTS: u32 = 4_000;
/// Entries in each of a report's lists of what accuses nobody.
pub(super) const REPORT_ASIDES: u32 = 200;
/// Entries in one page of a listing.
pub(super) const PAGE: u32 = 1_000;
