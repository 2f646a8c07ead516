// The first message is the compiled engine, and each later one is a request.
import { ask, initSync } from "../../generated/engine";
import type { News, Reply } from "./types";

let memory: WebAssembly.Memory | undefined;
const reply = (message: Reply) => postMessage(message);

onmessage = ({ data }: MessageEvent<unknown>) => {
  try {
    if (data instanceof WebAssembly.Module) return void ({ memory } = initSync({ module: data }));
    const answer: unknown = ask(data, (news: News) => reply({ news }));
    reply({ answer, bytes: memory?.buffer.byteLength ?? 0 });
  } catch (error) {
    reply({ crash: String(error), bytes: memory?.buffer.byteLength ?? 0 });
  }
};
