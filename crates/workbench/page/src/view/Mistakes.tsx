import type { Mistake } from "../editor";

/** Code stands between backticks. */
export const Prose = ({ text }: { text: string }) => (
  <>{text.split("`").map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>
);

export const sentence = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** A setting's own text is no file of the designer's. */
const isPlaced = ({ file }: Mistake) => file !== "" && !file.startsWith("--");

export function Mistakes({ mistakes, onPick }: { mistakes: Mistake[]; onPick?: (mistake: Mistake) => void }) {
  return (
    <ul class="mistakes" aria-live="polite">
      {mistakes.map((mistake, at) => (
        <li key={at} class={mistake.isWarning ? "warning" : ""}>
          <b>
            <Prose text={sentence(mistake.message)} />
          </b>{" "}
          {isPlaced(mistake) && (
            <button class="link" disabled={!onPick} onClick={() => onPick?.(mistake)}>
              {mistake.file}, line {mistake.line}
            </button>
          )}
          {mistake.hints.map((hint) => (
            <p key={hint}>
              <Prose text={sentence(hint)} />
            </p>
          ))}
        </li>
      ))}
    </ul>
  );
}
