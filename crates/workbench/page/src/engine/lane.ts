import type { Calls, News, Reply } from "./types";

/** The bundler fills it in. */
declare const WORKER_SOURCE: string;

/** A worker never gives memory back, so one that has taken more than this makes way for a fresh one. */
const MOST_KEPT_BYTES = 256 << 20;

const script = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

async function compile(): Promise<WebAssembly.Module> {
  const packed = await fetch(`data:;base64,${document.getElementById("engine")?.textContent}`);
  const bytes = packed.body?.pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(bytes, { headers: { "content-type": "application/wasm" } }));
}

export const engine = compile();

export class Stopped extends Error {}

/** Its message is for the designer. */
export class Crashed extends Error {
  constructor(cause: string) {
    // Rust ends in this trap when it is refused memory. Any other fault has a message of its own.
    const isMemory = /unreachable|memory|alloc|capacity overflow/i.test(cause);
    const isDepth = /call stack|too much recursion/i.test(cause);
    super(
      isMemory
        ? "This needs more memory than the browser gives a page. Make it smaller, or run it with the oddsmith program."
        : isDepth
          ? "This is nested deeper than the browser allows. Split it up, or run it with the oddsmith program."
          : `oddsmith went wrong, which is no fault of yours. Please report it, with the scenario. (${cause})`,
    );
  }
}

type Job = { request: unknown; hear?: (news: News) => void; done: (answer: never) => void; fail: (why: Error) => void };

/** A worker that takes one request at a time. It holds no state, so it can be ended and started again at will. */
export class Lane {
  private worker: Worker | null = null;
  private running: Job | null = null;
  private waiting: Job[] = [];

  ask<K extends keyof Calls>(call: K, given: Calls[K][0], hear?: (news: News) => void): Promise<Calls[K][1]> {
    return new Promise((done, fail) => {
      this.waiting.push({ request: { [call]: given }, hear, done, fail });
      engine.then((module) => this.next(module), fail);
    });
  }

  /** Every request so far fails with `Stopped`. */
  stop() {
    const jobs = [...(this.running ? [this.running] : []), ...this.waiting];
    if (this.running) this.end();
    this.waiting = [];
    for (const job of jobs) job.fail(new Stopped());
  }

  private end() {
    this.worker?.terminate();
    this.worker = this.running = null;
  }

  private next(module: WebAssembly.Module) {
    if (this.running || !this.waiting.length) return;
    this.running = this.waiting.shift() ?? null;
    (this.worker ??= this.start(module)).postMessage(this.running?.request);
  }

  private start(module: WebAssembly.Module): Worker {
    const worker = new Worker(script);
    const receive = (reply: Reply) => {
      const job = this.running;
      if (!job || worker !== this.worker) return;
      if ("news" in reply) return job.hear?.(reply.news);
      this.running = null;
      if ("crash" in reply || reply.bytes > MOST_KEPT_BYTES) this.end();
      if ("crash" in reply) job.fail(new Crashed(reply.crash));
      else job.done(reply.answer as never);
      this.next(module);
    };
    worker.onmessage = ({ data }: MessageEvent<Reply>) => receive(data);
    worker.onerror = ({ message }) => receive({ crash: message, bytes: 0 });
    worker.postMessage(module);
    return worker;
  }
}

/** For whatever is short, and is never stopped. */
export const errands = new Lane();
