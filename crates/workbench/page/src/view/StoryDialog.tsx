import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { Lane, Stopped } from "../engine/lane";
import type { Calls, Story } from "../engine/types";
import { complain } from "../work/notice";
import { Dialog } from "./Dialog";
import { Mistakes } from "./Mistakes";

type Doubt = Calls["story"][0];

export const doubt = signal<Doubt | null>(null);

const lane = new Lane();

export const StoryDialog = () => (doubt.value ? <Telling asked={doubt.value} /> : null);

function Telling({ asked }: { asked: Doubt }) {
  const [told, setTold] = useState<{ of: Doubt; story: Story | null } | null>(null);
  useEffect(() => {
    const fail = (error: Error) => {
      if (error instanceof Stopped) return;
      doubt.value = null;
      complain(error.message);
    };
    lane.ask("story", asked).then((story) => setTold({ of: asked, story }), fail);
    return () => lane.stop();
  }, [asked]);
  const story = told?.story;
  return (
    <Dialog id="story" title={story?.title ?? "Looking for such a trial…"} onClose={() => (doubt.value = null)}>
      <div class="told" aria-busy={told?.of !== asked} dangerouslySetInnerHTML={{ __html: story?.html ?? "" }} />
      <Mistakes mistakes={story?.mistakes ?? []} />
      {story?.html && (
        <footer>
          <button id="another" onClick={() => (doubt.value = { ...asked, turn: asked.turn + 1 })}>
            Another like it
          </button>
        </footer>
      )}
    </Dialog>
  );
}
