import { CircleCheck, CircleX } from "lucide-react";
import type { Rehearsal, Rehearsed } from "../../../bindings";
import {
  Badge,
  count,
  Flag,
  LongList,
  RealValues,
  reveal,
  StepRow,
  ValueView,
  VisibleText,
} from "../../../kit";
import { PreviewView } from "../../outcome";

const LABELS: Record<Rehearsed["kind"], string> = {
  read: "Read",
  would_do: "Would do",
  skipped: "Would be skipped",
  unknown: "Not known yet",
  would_fail: "Would fail",
};

function found(it: Rehearsed) {
  if (it.kind === "read")
    return it.output === null ? "It is too large to show here." : <ValueView value={it.output} />;
  if (it.kind === "would_do") return it.preview && <PreviewView preview={it.preview} />;
  if (it.kind === "unknown") return reveal(it.reason);
  return it.kind === "would_fail" && reveal(`${it.failure.message} ${it.failure.hint}`);
}

/** What an earlier release, or a script, sends in place of an outcome. */
export function SentRehearsal({ rehearsal: { assumptions, steps, items } }: { rehearsal: Rehearsal }) {
  return (
    <>
      {assumptions.map(([text, holds]) => (
        <Flag key={text} tone={holds ? "good" : "danger"} icon={holds ? CircleCheck : CircleX}>
          {holds ? "Holds" : "Does not hold"}: {reveal(text)}
        </Flag>
      ))}
      <LongList label="Rehearsed steps" items={steps}>
        {({ id, number, sentence, outcome }) => {
          const [details, among] = [found(outcome), Object.hasOwn(items, id) && items[id]];
          return (
            <StepRow
              key={id}
              number={number}
              text={
                <VisibleText text={among ? `${sentence} · the first of ${count(among, "item")}` : sentence} />
              }
              badges={<Badge>{LABELS[outcome.kind]}</Badge>}
              open={outcome.kind !== "read"}
              details={details && <RealValues>{details}</RealValues>}
            />
          );
        }}
      </LongList>
    </>
  );
}
