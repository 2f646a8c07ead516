import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { errands } from "../engine/lane";
import { project } from "../work/current";
import { download, sharedPage } from "../work/transfer";
import { Dialog } from "./Dialog";
import { useAnswer } from "./useAnswer";

/** Mail and chat programs cut longer ones short, and some do so from 2,000 on. */
const LONGEST_LINK = 32_000;
const SAFE_LINK = 2000;

export const isSharing = signal(false);

export const ShareDialog = () => (isSharing.value ? <Sharing /> : null);

function Sharing() {
  const shared = project.value;
  const fragment = useAnswer(() => errands.ask("link", shared), [shared]);
  const [copied, setCopied] = useState("Copy the link");
  const link = `${location.href.split("#")[0]}#${fragment}`;
  const [fits, isOnDisk] = [link.length <= LONGEST_LINK, location.protocol === "file:"];
  const copy = async () => navigator.clipboard.writeText(link);
  const report = (copying: Promise<void>) =>
    void copying.then(
      () => setCopied("Copied"),
      () => setCopied("Select it and copy it yourself"),
    );
  return (
    <Dialog id="sharing" title="Share the live model" onClose={() => (isSharing.value = false)}>
      {fragment === null ? (
        <p>Packing…</p>
      ) : (
        <>
          {fits ? (
            <>
              <p>The link holds your files and settings, and opens on the results. Nothing is uploaded.</p>
              <input readOnly aria-label="Link" value={link} onFocus={({ currentTarget }) => currentTarget.select()} />
            </>
          ) : (
            <p>This is too large for a link. Send it as one file, which opens on the results in any browser.</p>
          )}
          {fits && isOnDisk && (
            <p class="doubt">This page is on your disk, so the link works only here. Send others the file.</p>
          )}
          {fits && !isOnDisk && link.length > SAFE_LINK && (
            <p class="note">Some chat programs cut a link of this length short. The file always works.</p>
          )}
          <footer>
            <button
              id="share-file"
              class={fits && !isOnDisk ? "" : "primary"}
              onClick={() => download(sharedPage(shared, fragment))}
            >
              Save as one HTML file
            </button>
            {fits && (
              <button id="copy-link" class={isOnDisk ? "" : "primary"} onClick={() => report(copy())}>
                {copied}
              </button>
            )}
          </footer>
        </>
      )}
    </Dialog>
  );
}
