//! Answers that are shared for a while if they were slow to make.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;

use crate::server::error::Refusal;

/// An answer that took less than this is made afresh for everybody.
const CHEAP: Duration = Duration::from_millis(100);

/// Others stay fresh this many times as long as they took, which bounds the share of time spent on
/// one. For as long again they stand in while the next is made.
const LIFE_PER_COST: u32 = 10;
const LONGEST_LIFE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Costly<Key, Answer> {
    slots: Mutex<HashMap<Key, Arc<Slot<Answer>>>>,
}

impl<Key: Eq + Hash, Answer: Clone + Default + Send + 'static> Costly<Key, Answer> {
    /// The fresh answer for `key`, or else what `make` gives.
    pub(super) async fn get(
        &self,
        key: Key,
        make: impl Future<Output = Result<Answer, Refusal>>,
    ) -> Result<Answer, Refusal> {
        let slot = self.slot(key);
        let turn = Arc::clone(&slot.turn).lock_owned().await;
        slot.refresh(turn, make).await
    }

    /// The same for what is asked again and again. Only the first caller waits, and the answer is
    /// made even if they give up.
    pub(super) async fn poll(
        &self,
        key: Key,
        make: impl Future<Output = Result<Answer, Refusal>> + Send + 'static,
    ) -> Result<Answer, Refusal> {
        let slot = self.slot(key);
        let turn = Arc::clone(&slot.turn);
        if let Some(answer) = slot.answer_if(Kept::can_stand_in) {
            if let Ok(turn) = turn.try_lock_owned() {
                tokio::spawn(slot.refresh(turn, make));
            }
            return Ok(answer);
        }
        let made = tokio::spawn(slot.refresh(turn.lock_owned().await, make)).await;
        made.map_err(|panic| Refusal::fault("the answer could not be made", panic))?
    }

    fn slot(&self, key: Key) -> Arc<Slot<Answer>> {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.retain(|_, slot| {
            Arc::strong_count(slot) > 1 || slot.kept().as_ref().is_some_and(Kept::can_stand_in)
        });
        Arc::clone(slots.entry(key).or_default())
    }
}

#[derive(Default)]
struct Slot<Answer> {
    kept: Mutex<Option<Kept<Answer>>>,
    /// Held by whoever is making the answer.
    turn: Arc<tokio::sync::Mutex<()>>,
}

impl<Answer: Clone> Slot<Answer> {
    async fn refresh(
        self: Arc<Self>,
        _turn: OwnedMutexGuard<()>,
        make: impl Future<Output = Result<Answer, Refusal>>,
    ) -> Result<Answer, Refusal> {
        if let Some(answer) = self.answer_if(Kept::is_fresh) {
            return Ok(answer);
        }
        let began = Instant::now();
        let answer = make.await?;
        let cost = began.elapsed();
        *self.kept() = (cost >= CHEAP).then(|| Kept {
            answer: answer.clone(),
            made_at: Instant::now(),
            life: (cost * LIFE_PER_COST).min(LONGEST_LIFE),
        });
        Ok(answer)
    }

    fn answer_if(&self, will_do: fn(&Kept<Answer>) -> bool) -> Option<Answer> {
        self.kept().as_ref().filter(|kept| will_do(kept)).map(|kept| kept.answer.clone())
    }

    fn kept(&self) -> MutexGuard<'_, Option<Kept<Answer>>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Kept<Answer> {
    answer: Answer,
    made_at: Instant,
    life: Duration,
}

impl<Answer> Kept<Answer> {
    fn is_fresh(&self) -> bool {
        self.made_at.elapsed() < self.life
    }

    fn can_stand_in(&self) -> bool {
        self.made_at.elapsed() < self.life * 2
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep;

    use super::*;

    async fn slowly(answer: Result<u32, Refusal>) -> Result<u32, Refusal> {
        sleep(CHEAP * 3).await;
        answer
    }

    #[tokio::test]
    async fn callers_share_a_slow_answer_but_not_a_failure_or_another_key() {
        let costly = Costly::default();

        let (failed, made, shared, other) = tokio::join!(
            biased;
            costly.get('a', slowly(Err(Refusal::Stopping))),
            costly.get('a', slowly(Ok(1))),
            costly.poll('a', slowly(Ok(2))),
            costly.get('b', slowly(Ok(3))),
        );

        assert!(failed.is_err());
        assert_eq!([made, shared, other].map(Result::unwrap), [1, 1, 3]);
    }

    #[tokio::test]
    async fn a_stale_answer_stands_in_for_a_poll_while_the_next_is_made() {
        let (costly, life) = (Costly::default(), Duration::from_secs(10));
        *costly.slot('a').kept() = Some(Kept { answer: 1, made_at: Instant::now() - life, life });

        assert_eq!(costly.poll('a', slowly(Ok(2))).await.unwrap(), 1);
        assert_eq!(costly.poll('a', slowly(Ok(3))).await.unwrap(), 1);

        assert_eq!(costly.get('a', slowly(Ok(4))).await.unwrap(), 2);
    }
}
