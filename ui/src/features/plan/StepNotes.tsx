import {
  BadgeCheck,
  CircleCheck,
  CornerDownRight,
  LifeBuoy,
  type LucideIcon,
  MessageCircleQuestion,
  Repeat,
  Split,
  Target,
  Timer,
  TriangleAlert,
  Undo2,
} from "lucide-react";
import type { ReactNode } from "react";
import type { PlannedCall, Step, StepAssessment } from "../../bindings";
import { count, Facts, Markdown, Stack, TextBlock, ValueView, VisibleText } from "../../kit";
import { type Outline, type Row, withDescendants } from "./outline";
import { useTools } from "./queries";
import { schemaAt, titleOf } from "./schema";
import css from "./steps.module.css";
import { checkWords, chipWords, type Names, namesOf, policyWords, spanWords, unusualNeeds } from "./words";

/** What a step does, in a sentence. */
export function ActionSentence({ step, facts }: { step: Step; facts: StepAssessment | undefined }) {
  if (step.tool !== null) return facts?.kind === "tool" && <VisibleText text={facts.sentence} />;
  const who =
    (step.owner ? `${step.owner} does this` : "Done outside Countersign") +
    (step.due ? `, by ${step.due}` : "");
  if (step.children.length === 0) return <VisibleText text={who} />;
  return (
    <VisibleText text={count(withDescendants(step).length - 1, "step") + (step.owner ? `. ${who}` : "")} />
  );
}

function repeatWords({ for_each, item_key, workers, parallel_effects }: Step, names: Names) {
  const words = [
    for_each !== null && `Done for each item in ${chipWords(for_each, names)}`,
    item_key && `known by ${chipWords(item_key, names)}`,
    workers !== null && `${for_each === null ? "Reads " : ""}up to ${workers} at a time`,
    parallel_effects && "and its changes may overlap",
  ];
  return words.filter(Boolean).join(", ");
}

function verifyWords({ verify }: Step, facts: StepAssessment | undefined, names: Names) {
  if (verify?.by === "model") return `Verified by the model ${verify.connection}: ${verify.question}`;
  const words = [
    facts?.verify?.action.sentence,
    verify?.check && `It holds if ${checkWords(verify.check, names)}`,
  ];
  return verify && `Verified: ${words.filter(Boolean).join(". ")}`;
}

/** All that is set on a step besides its action, a line each. */
export function StepNotes({
  row,
  outline,
  facts,
}: {
  row: Row;
  outline: Outline;
  facts: StepAssessment | undefined;
}) {
  const { check, expect, on_failure, timeout, when } = row.step;
  const names = namesOf(row.step, outline, useTools());
  const notes: [LucideIcon, ReactNode][] = [
    [CornerDownRight, unusualNeeds(row, outline)],
    [Repeat, repeatWords(row.step, names)],
    [Split, when && `Only if ${checkWords(when, names)}`],
    [
      Target,
      expect && (
        <>
          Expected: <Markdown inline text={expect} />
        </>
      ),
    ],
    [CircleCheck, check && `Checks that ${checkWords(check, names)}`],
    [BadgeCheck, verifyWords(row.step, facts, names)],
    [
      MessageCircleQuestion,
      facts?.call?.asks && "The run stops here and asks, once the real values are known",
    ],
    [Undo2, facts?.undo && `To undo it: ${facts.undo.action.sentence}`],
    [LifeBuoy, on_failure && `If it fails: ${policyWords(on_failure)}`],
    [Timer, timeout !== null && `Gives up after ${spanWords(timeout)}`],
    [TriangleAlert, facts?.call?.action.warnings.join(" ")],
  ];
  const set = notes.filter(([, words]) => Boolean(words));
  return (
    set.length > 0 && (
      <ul className={css.notes}>
        {set.map(([Icon, words], index) => (
          <li key={index}>
            <Icon />
            {typeof words === "string" ? <VisibleText text={words} /> : <span>{words}</span>}
          </li>
        ))}
      </ul>
    )
  );
}

/** A call's arguments under the names that its tool gives them. */
export function Arguments({ call }: { call: Pick<PlannedCall, "tool" | "with"> }) {
  const spec = useTools().find(({ name }) => name === call.tool);
  const fact = ([name, value]: [string, unknown]): [ReactNode, ReactNode] => [
    <VisibleText key={name} text={titleOf(name, schemaAt(spec?.arguments, [name]))} />,
    <ValueView key={name} value={value} />,
  ];
  return <Facts facts={[["Action", spec?.title ?? call.tool], ...Object.entries(call.with).map(fact)]} />;
}

/** The step exactly as the tool will get it, templates unfilled. */
export function RawForm({ step, facts }: { step: Step; facts: StepAssessment | undefined }) {
  const { id, tool, check, undo, for_each, item_key, when, verify } = step;
  const set = Object.entries({ for_each, item_key, when, check, verify, undo }).filter(
    ([, value]) => value !== null,
  );
  const raw = { id, tool, with: step.with, ...Object.fromEntries(set) };
  return (
    <Stack gap={2} className={css.raw}>
      {facts?.call && <Arguments call={facts.call} />}
      <TextBlock text={JSON.stringify(raw, null, 2)} />
    </Stack>
  );
}
