import { useEffect, useState } from "preact/hooks";
import { attempt } from "../work/notice";

/** The latest answer to `ask`, which is asked again when `inputs` change. It is `null` until the first comes. */
export function useAnswer<T>(ask: () => Promise<T>, inputs: unknown[]): T | null {
  const [answer, setAnswer] = useState<T | null>(null);
  useEffect(() => {
    let isWanted = true;
    attempt(ask().then((found) => isWanted && setAnswer(found)));
    return () => void (isWanted = false);
  }, inputs);
  return answer;
}
