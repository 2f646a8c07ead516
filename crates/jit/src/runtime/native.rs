//! All that touches wasmtime.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};

use oddsmith_simulate::shared::Tally;
use oddsmith_wasm::{Ending, Module};
use wasmtime::{Caller, Config, Engine, Func, Memory, Store, TypedFunc};

/// By default a memory takes gigabytes of addresses, which saves checking bounds. A system may have too few to give.
static ENGINES: [LazyLock<Option<Engine>>; 2] = [LazyLock::new(|| engine(true)), LazyLock::new(|| engine(false))];

fn engine(reserves: bool) -> Option<Engine> {
    let mut config = Config::new();
    config.wasm_branch_hinting(true).memory_init_cow(false).generate_address_map(false);
    if !reserves {
        config.memory_reservation(0).memory_reservation_for_growth(0).memory_guard_size(0);
    }
    Engine::new(&config).ok()
}

/// A module as machine code.
pub struct Compiled {
    module: Arc<Module>,
    /// For each of the engines.
    native: [OnceLock<Option<wasmtime::Module>>; 2],
}

/// What a module's calls can reach.
struct Host {
    module: Arc<Module>,
    memory: Option<Memory>,
    /// Here while the module runs.
    tally: Option<Tally>,
    stop: Arc<AtomicBool>,
}

/// A compiled module with a memory of its own.
pub struct Instance {
    store: Store<Host>,
    memory: Memory,
    run: TypedFunc<u32, i32>,
}

impl Compiled {
    pub fn new(module: Module) -> Self {
        Self { module: Arc::new(module), native: Default::default() }
    }

    /// A careful module gives up at its next pause once `stop` is set.
    pub fn instance(&self, stop: &Arc<AtomicBool>) -> Option<Instance> {
        ENGINES.iter().zip(&self.native).find_map(|(engine, native)| {
            let compile = || {
                let compiled = wasmtime::Module::new(engine.as_ref()?, &self.module.bytes);
                debug_assert!(compiled.is_ok(), "{compiled:?}");
                compiled.ok()
            };
            let host = Host { module: self.module.clone(), memory: None, tally: None, stop: stop.clone() };
            Instance::new(native.get_or_init(compile).as_ref()?, host)
        })
    }
}

fn parts<'c>(caller: &'c mut Caller<Host>) -> (&'c mut [u8], &'c mut Host) {
    caller.data().memory.expect("a module that runs has its memory").data_and_store_mut(caller)
}

impl Host {
    fn drain(&mut self, memory: &mut [u8]) {
        let tally = self.tally.as_mut().expect("a module that runs has a tally");
        self.module.drain(memory, |metric, keys, word| tally.record(metric, keys, word));
    }
}

impl Instance {
    fn new(native: &wasmtime::Module, host: Host) -> Option<Self> {
        let mut store = Store::new(native.engine(), host);
        let serve = Func::wrap(&mut store, |mut caller: Caller<Host>, service: u32, a: i64, b: i64| {
            let (memory, host) = parts(&mut caller);
            host.module.serve(memory, service, a, b)
        });
        let pause = Func::wrap(&mut store, |mut caller: Caller<Host>| {
            let (memory, host) = parts(&mut caller);
            host.drain(memory);
            i32::from(host.stop.load(Relaxed))
        });
        let instance = wasmtime::Instance::new(&mut store, native, &[serve.into(), pause.into()]).ok()?;
        let (memory, run) =
            (instance.get_memory(&mut store, "memory")?, instance.get_typed_func(&mut store, "run").ok()?);
        store.data_mut().memory = Some(memory);
        Some(Self { store, memory, run })
    }

    /// Starts a random sequence, and a tally of what is recorded from here on.
    pub fn start(&mut self, seed: u64, tally: Tally) {
        let (memory, host) = self.memory.data_and_store_mut(&mut self.store);
        host.module.seed(memory, seed);
        host.tally = Some(tally);
    }

    /// Runs at least one trial, and at most so many.
    pub fn run(&mut self, trials: u32) -> Ending {
        let number =
            self.run.call(&mut self.store, trials).expect("a module stays within its memory and divides by no 0");
        let (memory, host) = self.memory.data_and_store_mut(&mut self.store);
        host.drain(memory);
        host.module.ending(memory, number)
    }

    pub fn finish(&mut self) -> Tally {
        self.store.data_mut().tally.take().expect("it has been started")
    }
}
