import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import type { Concern, OutcomeSummary } from "../../bindings";
import { Checkbox, count, reveal } from "../../kit";
import css from "./outcome.module.css";

export type Accepting = ReturnType<typeof useAccepting>;

/** Which concerns this person has accepted. One that comes back about other data is asked again. */
export function useAccepting(summary: OutcomeSummary | undefined) {
  const [accepted, setAccepted] = useState<string[]>([]);
  const name = (concern: Concern) =>
    JSON.stringify([summary?.to_sign.outcome, concern.key, concern.sentence]);
  const has = (concern: Concern) => accepted.includes(name(concern));
  return {
    has,
    set: (concern: Concern, is: boolean) =>
      setAccepted((all) => (is ? [...all, name(concern)] : all.filter((it) => it !== name(concern)))),
    left: summary?.concerns.filter((concern) => !has(concern)).length ?? 0,
  };
}

interface Props {
  concerns: Concern[];
  /** Absent once it is signed. */
  accepting?: Accepting;
  onShow?: (concern: Concern) => void;
}

export function Concerns({ concerns, accepting, onShow }: Props) {
  if (concerns.length === 0) return null;
  return (
    <ul className={css.concerns} aria-label="Concerns">
      {concerns.map((concern, at) => (
        <li key={at} data-tone={accepting?.has(concern) ? "neutral" : "serious"}>
          <TriangleAlert role="img" aria-hidden={false} aria-label="Concern" />
          <p>
            {reveal(concern.sentence)}{" "}
            {onShow && concern.rows.length > 0 && (
              <button type="button" className={css.link} onClick={() => onShow(concern)}>
                Show {concern.rows.length === 1 ? "it" : count(concern.rows.length, "row")}
              </button>
            )}
          </p>
          {accepting && (
            <Checkbox
              label="Accept"
              checked={accepting.has(concern)}
              onChange={(is) => accepting.set(concern, is)}
            />
          )}
        </li>
      ))}
    </ul>
  );
}
