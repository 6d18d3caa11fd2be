/** A plan's settings, chips and checks in plain words. */
import type { FailurePolicy, Step, Then, ToolSpec } from "../../bindings";
import { count, humanize } from "../../kit";
import { readCheck, readReference, type Reference, TESTS } from "./expressions";
import type { Outline, Row } from "./outline";
import { schemaAt, titleOf } from "./schema";

/** What names in a template stand for. `tool` is that of the step that the template belongs to. */
export interface Names {
  outline: Outline;
  tools: ToolSpec[];
  tool?: string | null;
  /** The tool that verifies that step. */
  verifier?: string;
}

export const UNITS = [
  { ms: 86_400_000, noun: "day" },
  { ms: 3_600_000, noun: "hour" },
  { ms: 60_000, noun: "minute" },
  { ms: 1000, noun: "second" },
] as const;

/** The largest unit that measures a span exactly, or else seconds. */
export function unitFor(span: number) {
  return UNITS.find(({ ms }) => span >= ms && span % ms === 0) ?? UNITS[3];
}

export function spanWords(span: number): string {
  const { ms, noun } = unitFor(span);
  return count(span / ms, noun);
}

const LIST = new Intl.ListFormat("en-GB");

export function listWords(items: string[]): string {
  const most = 8;
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return LIST.format(shown);
}

/** What a step that is repeated gives, in the form of a tool's output. */
export const FAN_OUTPUT = {
  type: "object",
  properties: {
    results: { type: "array", title: "Results", description: "What came of each item that is done." },
    items: { type: "array", title: "Items that are done" },
    done: { type: "integer", title: "Number done" },
    failed: { type: "integer", title: "Number failed" },
    skipped: { type: "integer", title: "Number skipped" },
    partly_done: { type: "integer", title: "Number done only in part" },
    total: { type: "integer", title: "Number of items" },
  },
};

/** The schema of the whole value that a reference points into, if it is known. */
export function outputOf(reference: Reference, { outline, tools, tool, verifier }: Names): unknown {
  const step = reference.from === "step" ? outline.byId.get(reference.id)?.step : undefined;
  if (step && step.for_each !== null) return FAN_OUTPUT;
  const name = { step: step?.tool, "this step": tool, evidence: verifier, item: null, input: null }[
    reference.from
  ];
  return tools.find((spec) => spec.name === name)?.output;
}

export function referenceWords(reference: Reference, names: Names): string {
  if (reference.from === "input") return `${humanize(reference.name)} (input)`;
  const row = reference.from === "step" ? names.outline.byId.get(reference.id) : undefined;
  const output = outputOf(reference, names);
  const part = (key: string, at: number) =>
    /^\d+$/.test(key)
      ? `item ${Number(key) + 1}`
      : titleOf(key, schemaAt(output, reference.path.slice(0, at + 1)));
  const name = reference.path.map(part).join(" › ") || "Result";
  if (reference.from === "this step") return name;
  if (reference.from === "item") return reference.path.length > 0 ? `${name} of the item` : "The item";
  if (reference.from === "evidence") return `${name} from the look-up`;
  return `${name} from ${row ? `step ${row.number}` : "a removed step"}`;
}

/** A formula that is more than a name stays as it was written. */
export function expressionWords(expression: string, names: Names): string {
  const reference = readReference(expression);
  return reference ? referenceWords(reference, names) : expression.trim();
}

/** With `‹…›` around what is filled in at run time, as `VisibleText` takes it. */
export function checkWords(check: string, names: Names): string {
  const chip = (reference: Reference) => `‹${referenceWords(reference, names)}›`;
  const conditions = readCheck(check)?.map(({ subject, test, value }) => {
    const operand =
      typeof value === "object" ? chip(value) : typeof value === "string" ? `“${value}”` : value;
    return `${chip(subject)} ${TESTS[test].words}${TESTS[test].operand === "none" ? "" : ` ${operand}`}`;
  });
  return conditions?.join(", and ") ?? `the formula ‹${check}› holds`;
}

export function namesOf({ tool, verify }: Step, outline: Outline, tools: ToolSpec[]): Names {
  return { outline, tools, tool, verifier: verify?.by === "tool" ? verify.tool : undefined };
}

/** A list or a key, which may be written with or without braces. */
export function chipWords(expression: string, names: Names): string {
  return `‹${expressionWords(expression.replace(/^\s*\{\{|\}\}\s*$/g, ""), names)}›`;
}

export const THEN_WORDS: Record<Then, string> = {
  stop: "Stop the run",
  skip: "Skip the step and carry on",
  rollback: "Undo the earlier steps",
};

export function policyWords({ retries, backoff, repeatable, then }: FailurePolicy): string {
  const wait = backoff === null ? "" : `, first after ${spanWords(backoff)}`;
  const words =
    retries > 0
      ? `Try again up to ${count(retries, "time")}${wait}, then ${THEN_WORDS[then].toLowerCase()}`
      : THEN_WORDS[then];
  return repeatable ? `${words}. Its author says that doing it twice does no harm` : words;
}

/** What a step waits for, unless that is simply the step before it. */
export function unusualNeeds(row: Row, outline: Outline): string | null {
  const needed = row.step.needs.map((id) => outline.byId.get(id));
  const numbers = needed.sort((a, b) => (a?.index ?? 0) - (b?.index ?? 0)).map((it) => it?.number ?? "?");
  const before = row.number.replace(/\d+$/, (place) => String(Number(place) - 1));
  const isFirst = /(^|\.)0$/.test(before);
  if (numbers.length === 0) return isFirst ? null : "Waits for no other step";
  if (numbers.length === 1 && numbers[0] === before) return null;
  return `Waits for ${numbers.length === 1 ? "step" : "steps"} ${listWords(numbers)}`;
}
