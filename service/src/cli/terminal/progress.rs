//! Progress: a bar on a terminal, and a plain line now and then in a log.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle, WeakProgressBar};

/// Work that is done sooner leaves nothing in a log.
const FIRST_LINE: Duration = Duration::from_secs(5);
const BETWEEN_LINES: Duration = Duration::from_secs(15);

/// A progress bar, which is gone once it is dropped.
pub(in crate::cli) fn progress(doing: &'static str, length: u64) -> ProgressBar {
    show(ProgressBar::new(length), doing)
}

/// The same for work of unknown length.
pub(in crate::cli) fn spinner(doing: &'static str) -> ProgressBar {
    show(ProgressBar::no_length(), doing)
}

/// The same for a bar that has been counting unseen.
pub(in crate::cli) fn show(bar: ProgressBar, doing: &'static str) -> ProgressBar {
    let template = match bar.length() {
        Some(_) => "{msg} [{bar:24}] {percent:>3}% {elapsed}",
        None => "{msg} {spinner} {elapsed}",
    };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| bar.style());
    let bar = (bar.with_style(style.progress_chars("=> ")))
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear);
    bar.reset_elapsed();
    bar.set_draw_target(ProgressDrawTarget::stderr());
    if bar.is_hidden() {
        let watched = bar.downgrade();
        std::thread::spawn(move || tell_now_and_then(&watched));
    } else {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}

fn tell_now_and_then(watched: &WeakProgressBar) {
    for pause in [FIRST_LINE].into_iter().chain(std::iter::repeat(BETWEEN_LINES)) {
        std::thread::sleep(pause);
        let Some(bar) = watched.upgrade().filter(|bar| !bar.is_finished()) else { return };
        let percent = bar.length().and_then(|length| (100 * bar.position()).checked_div(length));
        let share = percent.map(|it| format!("{}% after ", it.min(100))).unwrap_or_default();
        super::tell(format_args!("{}: {share}{} s", bar.message(), bar.elapsed().as_secs()));
    }
}
