//! Points in time, as Postgres and protobuf hold them.

use serde::{Deserialize, Serialize};
use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::postgres::{PgArgumentBuffer, PgHasArrayType, PgTypeInfo, PgValueRef, types::Oid};
use sqlx::{Decode, Encode, Postgres, Type};

/// Microseconds.
const SECOND: i64 = 1_000_000;
const MINUTE: i64 = 60 * SECOND;

/// Postgres counts from 2000-01-01.
const POSTGRES_EPOCH: i64 = 946_684_800 * SECOND;
const TIMESTAMPTZ: Oid = Oid(1184);
const TIMESTAMPTZ_ARRAY: Oid = Oid(1185);

/// Microseconds since 1970 in UTC, which is exactly what a `timestamptz` can hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Time(i64);

impl Time {
    /// The start of the year 1, the earliest that protobuf allows.
    pub(super) const MIN: Self = Self(-62_135_596_800 * SECOND);
    /// The end of the year 9999, the latest that protobuf allows.
    pub(super) const MAX: Self = Self(253_402_300_800 * SECOND);

    /// Whether it lies between [`Self::MIN`] and [`Self::MAX`].
    pub(super) fn is_valid(self) -> bool {
        (Self::MIN..Self::MAX).contains(&self)
    }

    /// `None` if the timestamp is not a valid one.
    pub(super) fn from_proto(timestamp: prost_types::Timestamp) -> Option<Self> {
        let nanos = u32::try_from(timestamp.nanos).ok().filter(|&nanos| nanos < 1_000_000_000)?;
        let micros = timestamp.seconds.checked_mul(SECOND)?.checked_add((nanos / 1_000).into())?;
        Some(Self(micros)).filter(|time| time.is_valid())
    }

    pub(super) fn to_proto(self) -> prost_types::Timestamp {
        let nanos = (self.0.rem_euclid(SECOND) * 1_000) as i32;
        prost_types::Timestamp { seconds: self.0.div_euclid(SECOND), nanos }
    }

    pub(super) fn plus_seconds(self, seconds: f64) -> Self {
        Self(self.0.saturating_add((seconds * SECOND as f64) as i64))
    }

    pub(super) fn floor_to_minute(self) -> Self {
        Self(self.0 - self.0.rem_euclid(MINUTE))
    }

    pub(super) fn micros_into_minute(self) -> i32 {
        self.0.rem_euclid(MINUTE) as i32
    }

    pub(super) fn ceil_to_minute(self) -> Self {
        Self(self.0 + MINUTE - 1).floor_to_minute()
    }
}

impl Type<Postgres> for Time {
    fn type_info() -> PgTypeInfo {
        PgTypeInfo::with_oid(TIMESTAMPTZ)
    }
}

impl PgHasArrayType for Time {
    fn array_type_info() -> PgTypeInfo {
        PgTypeInfo::with_oid(TIMESTAMPTZ_ARRAY)
    }
}

impl Encode<'_, Postgres> for Time {
    fn encode_by_ref(&self, out: &mut PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
        Encode::<Postgres>::encode(self.0 - POSTGRES_EPOCH, out)
    }
}

impl Decode<'_, Postgres> for Time {
    fn decode(value: PgValueRef<'_>) -> Result<Self, BoxDynError> {
        Ok(Self(<i64 as Decode<Postgres>>::decode(value)?.saturating_add(POSTGRES_EPOCH)))
    }
}

#[cfg(test)]
mod tests {
    use prost_types::Timestamp;

    use super::*;

    fn at(seconds: i64, nanos: i32) -> Option<Time> {
        Time::from_proto(Timestamp { seconds, nanos })
    }

    #[test]
    fn rounding_to_minutes_goes_outward_on_both_sides_of_1970() {
        for (seconds, floor, ceil) in [(0, 0, 0), (61, 60, 120), (120, 120, 120), (-1, -60, 0)] {
            let time = at(seconds, 0).unwrap();
            assert_eq!(time.floor_to_minute().to_proto().seconds, floor);
            assert_eq!(time.ceil_to_minute().to_proto().seconds, ceil);
        }
    }

    #[test]
    fn timestamps_that_protobuf_forbids_are_refused() {
        for (seconds, nanos) in [(i64::MAX, 0), (i64::MIN, 0), (0, -1), (0, 1_000_000_000)] {
            assert_eq!(at(seconds, nanos), None);
        }
        assert_eq!(at(-5, 7_000).unwrap().to_proto(), Timestamp { seconds: -5, nanos: 7_000 });
    }
}
