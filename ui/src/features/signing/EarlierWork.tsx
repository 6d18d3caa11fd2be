import { History } from "lucide-react";
import type { Carry, Choices, DoneBefore, EarlierRun } from "../../bindings";
import { count, Notice, Select, VisibleText } from "../../kit";
import css from "./signing.module.css";
import type { Choosing } from "../approval";

const CARRIES: { value: Carry; label: string }[] = [
  { value: "keep", label: "Skip what was done" },
  { value: "read_again", label: "Skip what was done, but read the data afresh" },
  { value: "start_over", label: "Start over, and do it all again" },
];

function fate({ unknown, unchanged, repeated }: DoneBefore, carry: Carry) {
  if (carry === "start_over" || repeated) return "will be done again";
  if (unknown) return "outcome unknown, so the run will ask";
  return unchanged ? "will be skipped" : "this step has changed since";
}

function title({ version, done }: EarlierRun, again: Choices["again"]) {
  const repeated = done.filter((it) => it.repeated).length;
  if (repeated > 0)
    return `${count(repeated, "action")} that the earlier run already did will be done a second time`;
  if (again) return `This goes on from an earlier run, whose results are reused`;
  const did = done.some((it) => it.unknown) ? "did or tried" : "did";
  return `An unfinished run of version ${version} already ${did} ${count(done.length, "step")}`;
}

/** What the run before this one already did. */
export function EarlierWork({
  earlier,
  choices: { carry, again },
  choose,
}: Choosing & { earlier: EarlierRun }) {
  const isNewJob = !again && earlier.done.some((done) => done.repeated);
  // Whoever wants to start over approves the plan from its own page.
  const carries = CARRIES.filter(({ value }) => !again || value !== "start_over");
  return (
    <Notice
      tone={carry === "start_over" || earlier.done.some((done) => done.repeated) ? "serious" : "accent"}
      icon={History}
      title={title(earlier, again)}
    >
      <ul className={css.done} tabIndex={0} aria-label="Already done" hidden={earlier.done.length === 0}>
        {earlier.done.map((done, index) => (
          <li key={index}>
            <VisibleText text={done.sentence} /> <span className="muted">· {fate(done, carry)}</span>
          </li>
        ))}
      </ul>
      {earlier.notes?.map((note) => (
        <p key={note}>
          <VisibleText text={note} />
        </p>
      ))}
      {!again?.from && !isNewJob && (
        <Select
          aria-label="Work already done"
          options={carries}
          value={carry}
          onChange={(next) => choose({ carry: next })}
        />
      )}
    </Notice>
  );
}
