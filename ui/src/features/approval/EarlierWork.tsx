import { History } from "lucide-react";
import type { Carry, DoneBefore, EarlierRun } from "../../bindings";
import { count, Notice, Select, VisibleText } from "../../kit";
import css from "./approval.module.css";
import type { Choosing } from "./choices";

const CARRIES: { value: Carry; label: string }[] = [
  { value: "keep", label: "Skip what was done" },
  { value: "read_again", label: "Skip what was done, but read the data afresh" },
  { value: "start_over", label: "Start over, and do it all again" },
];

function fate({ unknown, unchanged }: DoneBefore, carry: Carry) {
  if (carry === "start_over") return "will be done again";
  if (unknown) return "outcome unknown, so the run will ask";
  return unchanged ? "will be skipped" : "this step has changed since";
}

/** What an unfinished run of the same job already did. */
export function EarlierWork({ earlier, choices: { carry }, choose }: Choosing & { earlier: EarlierRun }) {
  return (
    <Notice
      tone={carry === "start_over" ? "serious" : "accent"}
      icon={History}
      title={`An unfinished run of version ${earlier.version} already did ${count(earlier.done.length, "step")}`}
    >
      <ul className={css.done} tabIndex={0} aria-label="Already done">
        {earlier.done.map((done, index) => (
          <li key={index}>
            <VisibleText text={done.sentence} /> <span className="muted">· {fate(done, carry)}</span>
          </li>
        ))}
      </ul>
      <Select
        aria-label="Work already done"
        options={CARRIES}
        value={carry}
        onChange={(next) => choose({ carry: next })}
      />
    </Notice>
  );
}
