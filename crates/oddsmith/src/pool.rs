//! The threads that a scenario works on.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// The compiler recurses through 200 levels of nesting and through every inlined call.
const STACK_BYTES: usize = 64 << 20;

/// A pool whose stacks are deep enough for any scenario. Zero threads means one for each core.
///
/// A [`Scenario`](crate::Scenario) works on the rayon pool that it is called from, or else on one of these.
pub fn thread_pool(threads: usize) -> Result<ThreadPool, ThreadPoolBuildError> {
    ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build()
}

pub fn on_pool<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<ThreadPool> = LazyLock::new(|| thread_pool(0).expect("threads can be started"));
    // WebAssembly has only the thread that it is called on.
    if cfg!(target_family = "wasm") || rayon::current_thread_index().is_some() { job() } else { POOL.install(job) }
}
