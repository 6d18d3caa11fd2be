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
  TextCursorInput,
  Timer,
  TriangleAlert,
  Undo2,
} from "lucide-react";
import type { ReactNode } from "react";
import type { PlannedCall, Step, StepAssessment } from "../../bindings";
import { count, Facts, Markdown, Stack, TextBlock, ValueView, VisibleText } from "../../kit";
import { expressionsOf, useFormulas } from "./formulas";
import { type Outline, type Row, withDescendants } from "./outline";
import { useTools } from "./queries";
import { questionWords } from "./questions";
import { schemaAt, titleOf } from "./schema";
import css from "./steps.module.css";
import { checkWords, chipWords, namesOf, policyWords, spanWords, unusualNeeds } from "./words";

/** What a step does, in a sentence. */
export function ActionSentence({ step, facts }: { step: Step; facts: StepAssessment | undefined }) {
  if (step.tool !== null) return facts?.kind === "tool" && <VisibleText text={facts.sentence} />;
  const byHand = step.owner ? `${step.owner} does this` : "Done outside Countersign";
  const who =
    (step.ask?.length ? `${step.owner ?? "A person"} answers this` : byHand) +
    (step.due ? `, by ${step.due}` : "");
  if (step.children.length === 0) return <VisibleText text={who} />;
  return (
    <VisibleText text={count(withDescendants(step).length - 1, "step") + (step.owner ? `. ${who}` : "")} />
  );
}

type Wording = (expression: string) => string;

function repeatWords({ for_each, item_key, workers, parallel_effects }: Step, chip: Wording) {
  const words = [
    for_each !== null && `Done for each item in ${chip(for_each)}`,
    item_key && `known by ${chip(item_key)}`,
    workers !== null && `${for_each === null ? "Reads " : ""}up to ${workers} at a time`,
    parallel_effects && "and its changes may overlap",
  ];
  return words.filter(Boolean).join(", ");
}

function verifyWords({ verify }: Step, facts: StepAssessment | undefined, claim: Wording) {
  if (verify?.by === "model") return `Verified by the model ${verify.connection}: ${verify.question}`;
  const words = [facts?.verify?.action.sentence, verify?.check && `It holds if ${claim(verify.check)}`];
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
  const { check, expect, on_failure, timeout, when, ask = [] } = row.step;
  const names = namesOf(row.step, outline, useTools());
  const formula = useFormulas(expressionsOf(row.step));
  const claim: Wording = (text) => checkWords(formula(text), names);
  const chip: Wording = (text) => chipWords(formula(text), names);
  const notes: [LucideIcon, ReactNode][] = [
    [CornerDownRight, unusualNeeds(row, outline)],
    [Repeat, repeatWords(row.step, chip)],
    [Split, when && `Only if ${claim(when)}`],
    ...ask.map((question): [LucideIcon, string] => [TextCursorInput, questionWords(question, chip)]),
    [
      Target,
      expect && (
        <>
          Expected: <Markdown inline text={expect} />
        </>
      ),
    ],
    [CircleCheck, check && `Checks that ${claim(check)}`],
    [BadgeCheck, verifyWords(row.step, facts, claim)],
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

/** What the words around it say in full. The exact form has every other key that is set. */
const IN_WORDS = [
  ...["title", "description", "needs", "expect", "on_failure", "owner", "due", "timeout", "approval"],
  ...["workers", "parallel_effects", "ticked", "children"],
];

/** The step exactly as the tool will get it, templates unfilled. */
export function RawForm({ step, facts }: { step: Step; facts: StepAssessment | undefined }) {
  const { id, tool } = step;
  const set = Object.entries(step).filter(
    ([key, value]) => !IN_WORDS.includes(key) && value !== null && value !== false,
  );
  const raw = { id, tool, with: step.with, ...Object.fromEntries(set) };
  return (
    <Stack gap={2} className={css.raw}>
      {facts?.call && <Arguments call={facts.call} />}
      <TextBlock text={JSON.stringify(raw, null, 2)} />
    </Stack>
  );
}
