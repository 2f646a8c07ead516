//! Shows how far a long job has come.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use oddsmith::report::{counted, plain};
use oddsmith::{Progress, Watch};

use super::print;

/// A job shorter than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);
const REDRAW: Duration = Duration::from_millis(100);
const STEPS: u64 = 100_000;
/// A study of this many runs says so before it starts, even into a log.
const MANY_RUNS: u64 = 1_000;
/// How often a log gets a line.
const LOG_EVERY: Duration = Duration::from_secs(10);

/// Does a job under a progress bar. If standard error is not a terminal, a long job writes a line now and then.
pub fn follow<T>(name: &str, cancel: Option<&AtomicBool>, job: impl FnOnce(Watch) -> T) -> T {
    let (name, runs, steps) = (plain(name), AtomicU64::new(0), AtomicU64::new(0));
    let progress = |progress: Progress| {
        if runs.fetch_max(progress.runs, Relaxed) == 0 && progress.runs >= MANY_RUNS {
            print::aside(&format!("{name}: {} to do", counted(progress.runs as usize, "run")));
        }
        steps.fetch_max((progress.done * STEPS as f64) as u64, Relaxed);
    };
    std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel();
        if std::io::stderr().is_terminal() {
            scope.spawn(|| draw(&name, &runs, &steps, ended));
        } else {
            scope.spawn(|| log(&name, &steps, ended));
        }
        job(Watch { progress: Some(&progress), cancel, ..Watch::default() })
    })
}

fn time_left(elapsed: Duration, steps: u64) -> HumanDuration {
    HumanDuration(elapsed.mul_f64(STEPS.saturating_sub(steps) as f64 / steps.max(1) as f64))
}

/// Writes lines until the job hangs up.
fn log(name: &str, steps: &AtomicU64, ended: Receiver<()>) {
    let started = Instant::now();
    while ended.recv_timeout(LOG_EVERY) == Err(RecvTimeoutError::Timeout) {
        print::aside(&format!("{name}: {}", how_far(started.elapsed(), steps.load(Relaxed))));
    }
}

fn how_far(elapsed: Duration, steps: u64) -> String {
    match steps {
        0 | STEPS => format!("still working after {}", HumanDuration(elapsed)),
        _ => format!("{}% done, about {} left", 100 * steps / STEPS, time_left(elapsed, steps)),
    }
}

/// Redraws the bar until the job hangs up.
fn draw(name: &str, runs: &AtomicU64, steps: &AtomicU64, ended: Receiver<()>) {
    let started = Instant::now();
    let goes_on = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !goes_on(PATIENCE) {
        return;
    }
    let style =
        |template| ProgressStyle::with_template(template).expect("the templates are valid").progress_chars("█▌░");
    let (measured, unmeasured) =
        (style("{msg} {wide_bar} {percent:>2}%, {prefix} left"), style("{msg} {spinner} {elapsed}"));
    let bar = ProgressBar::new(STEPS);
    loop {
        let (runs, steps) = (runs.load(Relaxed), steps.load(Relaxed));
        bar.set_style(if steps > 0 { measured.clone() } else { unmeasured.clone() });
        bar.set_position(steps);
        bar.set_prefix(time_left(started.elapsed(), steps).to_string());
        bar.set_message(if runs > 1 { format!("{name}: {}", counted(runs as usize, "run")) } else { name.to_owned() });
        bar.tick();
        if !goes_on(REDRAW) {
            return bar.finish_and_clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_says_how_far_the_job_is_if_that_is_known() {
        assert_eq!(how_far(Duration::from_secs(10), STEPS / 4), "25% done, about 30 seconds left");
        assert_eq!(how_far(Duration::from_secs(20), 0), "still working after 20 seconds");
    }
}
