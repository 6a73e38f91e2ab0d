//! Counts and indices, which glTF lets an exporter write as 3.0 or 3e0.

use serde::de::{Deserialize, Deserializer, Error};
use serde_json::Number;

struct Whole<T>(T);

impl<'de, T: TryFrom<u64>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let number = Number::deserialize(from)?;
        let exact = number.as_f64().filter(|it| *it >= 0.0 && it.fract() == 0.0);
        let whole = number.as_u64().or(exact.map(|it| it as u64));
        whole.and_then(|it| it.try_into().ok()).map(Self).ok_or_else(|| {
            Error::custom(format!("found {number}, but it must be a whole number, not negative"))
        })
    }
}

pub(super) fn one<'de, D: Deserializer<'de>, T: TryFrom<u64>>(from: D) -> Result<T, D::Error> {
    Ok(Whole::deserialize(from)?.0)
}

pub(super) fn optional<'de, D: Deserializer<'de>, T: TryFrom<u64>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    Ok(Option::deserialize(from)?.map(|Whole(number)| number))
}

pub(super) fn list<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<usize>, D::Error> {
    Ok(Vec::deserialize(from)?.into_iter().map(|Whole(number)| number).collect())
}
