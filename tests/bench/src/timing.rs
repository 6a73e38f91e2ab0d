//! Timing that a noisy machine upsets as little as it can.

use cpu_time::ThreadTime;

const ROUNDS: usize = 7;

/// The median CPU time of each of `N` jobs, in seconds. They take turns.
pub(crate) fn medians<const N: usize>(mut run: impl FnMut(usize)) -> [f64; N] {
    let rounds = [(); ROUNDS].map(|()| std::array::from_fn::<_, N, _>(|job| seconds(|| run(job))));
    std::array::from_fn(|job| {
        let mut times = rounds.map(|round| round[job]);
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    })
}

/// The CPU time that this thread spends on `work`.
pub(crate) fn seconds(work: impl FnOnce()) -> f64 {
    let start = ThreadTime::now();
    work();
    start.elapsed().as_secs_f64()
}
