//! Runs a module in the JavaScript engine that this crate is itself running in, which has one thread.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use js_sys::{Function, JsString, Object, Reflect, Uint8Array, WebAssembly};
use oddsmith_simulate::shared::Tally;
use oddsmith_wasm::{Ending, Memory, Module};
use wasm_bindgen::prelude::*;

thread_local! {
    /// That of the instance that is in a call.
    static RUNNING: RefCell<Option<Host>> = const { RefCell::new(None) };
}

pub struct Compiled {
    module: Arc<Module>,
}

/// What a module's calls can reach.
struct Host {
    module: Arc<Module>,
    memory: Copied,
    tally: Option<Tally>,
}

/// Another instance's memory, with the words that were last copied out of it.
struct Copied {
    bytes: Uint8Array,
    words: Vec<i64>,
}

pub struct Instance {
    host: Option<Host>,
    run: Function,
}

impl Memory for Copied {
    fn words(&mut self, address: u32, count: usize) -> &[i64] {
        self.words.resize(count, 0);
        self.bytes.subarray(address, address + 8 * count as u32).copy_to(bytemuck::cast_slice_mut(&mut self.words));
        &self.words
    }

    fn write(&mut self, address: u32, bytes: &[u8]) {
        self.bytes.subarray(address, address + bytes.len() as u32).copy_from(bytes);
    }
}

// A module imports these two as this program's own exports. A closure would pass each number through JavaScript.

#[wasm_bindgen]
pub fn host_serve(service: u32, a: i64, b: i64) -> i64 {
    with_running(|host| host.module.serve(&mut host.memory, service, a, b))
}

#[wasm_bindgen]
pub fn host_pause() -> i32 {
    with_running(Host::drain);
    0
}

fn with_running<T>(work: impl FnOnce(&mut Host) -> T) -> T {
    RUNNING.with_borrow_mut(|host| work(host.as_mut().expect("only a module that runs calls its host")))
}

fn member<T: JsCast>(object: &JsValue, name: &str) -> Option<T> {
    Reflect::get(object, &JsString::from(name)).ok()?.dyn_into().ok()
}

impl Compiled {
    pub fn new(module: Module) -> Self {
        Self { module: Arc::new(module) }
    }

    /// Nothing can set a flag while it runs: a page stops it by ending its worker.
    pub fn instance(&self, _stop: &Arc<AtomicBool>) -> Option<Instance> {
        let (functions, imports) = (Object::new(), Object::new());
        for name in ["serve", "pause"] {
            let own: Function = member(&wasm_bindgen::exports(), &format!("host_{name}"))?;
            Reflect::set(&functions, &name.into(), &own).ok()?;
        }
        Reflect::set(&imports, &"host".into(), &functions).ok()?;
        let native = WebAssembly::Module::new(&Uint8Array::from(&self.module.bytes[..])).ok()?;
        let exports = WebAssembly::Instance::new(&native, &imports).ok()?.exports();
        let bytes = Uint8Array::new(&member::<WebAssembly::Memory>(&exports, "memory")?.buffer());
        let host = Host { module: self.module.clone(), memory: Copied { bytes, words: Vec::new() }, tally: None };
        Some(Instance { host: Some(host), run: member(&exports, "run")? })
    }
}

impl Host {
    fn drain(&mut self) {
        let tally = self.tally.as_mut().expect("a module that runs has a tally");
        self.module.drain(&mut self.memory, |metric, keys, word| tally.record(metric, keys, word));
    }
}

impl Instance {
    fn host(&mut self) -> &mut Host {
        self.host.as_mut().expect("it is not in a call")
    }

    /// Starts a random sequence, and a tally of what is recorded from here on.
    pub fn start(&mut self, seed: u64, tally: Tally) {
        let host = self.host();
        host.module.seed(&mut host.memory, seed);
        host.tally = Some(tally);
    }

    /// Runs at least one trial, and at most so many.
    pub fn run(&mut self, trials: u32) -> Ending {
        RUNNING.set(self.host.take());
        let number = self.run.call1(&JsValue::UNDEFINED, &trials.into());
        self.host = RUNNING.take();
        let number =
            number.ok().and_then(|it| it.as_f64()).expect("a module stays within its memory and divides by no 0");
        let host = self.host();
        host.drain();
        host.module.ending(&mut host.memory, number as i32)
    }

    pub fn finish(&mut self) -> Tally {
        self.host().tally.take().expect("it has been started")
    }
}
