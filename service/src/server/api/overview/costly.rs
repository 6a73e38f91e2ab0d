//! Answers that are shared for a while if they were slow to make.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use crate::server::error::Refusal;

/// An answer that took less than this is made afresh for everybody.
const CHEAP: Duration = Duration::from_millis(100);

/// Others last this many times as long as they took, which bounds the share of time spent on one.
const LIFE_PER_COST: u32 = 10;
const LONGEST_LIFE: Duration = Duration::from_secs(60);

/// An answer, and when it expires. Callers wait here for the one who is making it.
type Slot<Answer> = Arc<tokio::sync::Mutex<Option<(Answer, Instant)>>>;

#[derive(Default)]
pub(super) struct Costly<Key, Answer> {
    slots: Mutex<HashMap<Key, Slot<Answer>>>,
}

impl<Key: Eq + Hash, Answer: Clone> Costly<Key, Answer> {
    /// The answer that is kept for `key`, or else what `make` gives.
    pub(super) async fn get(
        &self,
        key: Key,
        make: impl Future<Output = Result<Answer, Refusal>>,
    ) -> Result<Answer, Refusal> {
        let mut slot = self.slot(key).lock_owned().await;
        if let Some(answer) = unexpired(&slot) {
            return Ok(answer.clone());
        }
        let began = Instant::now();
        let answer = make.await?;
        let cost = began.elapsed();
        let expiry = Instant::now() + (cost * LIFE_PER_COST).min(LONGEST_LIFE);
        *slot = (cost >= CHEAP).then(|| (answer.clone(), expiry));
        Ok(answer)
    }

    fn slot(&self, key: Key) -> Slot<Answer> {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.retain(|_, slot| {
            Arc::strong_count(slot) > 1 || slot.try_lock().is_ok_and(|it| unexpired(&it).is_some())
        });
        Arc::clone(slots.entry(key).or_default())
    }
}

fn unexpired<Answer>(slot: &Option<(Answer, Instant)>) -> Option<&Answer> {
    slot.as_ref().filter(|(_, expiry)| Instant::now() < *expiry).map(|(answer, _)| answer)
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep;

    use super::*;

    #[tokio::test]
    async fn callers_share_a_slow_answer_but_not_a_failure_or_another_key() {
        let costly = Costly::default();
        let slowly = async |answer| {
            sleep(CHEAP * 3).await;
            answer
        };

        let (failed, made, shared, other) = tokio::join!(
            biased;
            costly.get('a', slowly(Err(Refusal::Stopping))),
            costly.get('a', slowly(Ok(1))),
            costly.get('a', slowly(Ok(2))),
            costly.get('b', slowly(Ok(3))),
        );

        assert!(failed.is_err());
        assert_eq!([made, shared, other].map(Result::unwrap), [1, 1, 3]);
    }
}
