/** A plan's settings, chips and checks in plain words. */
import type {
  Expression,
  FailurePolicy,
  Formula,
  Reference,
  Step,
  StepQuestion,
  Term,
  Then,
  ToolSpec,
} from "../../bindings";
import { count, humanize } from "../../kit";
import { givesDate, isJunction, isLine, isTest, OPERATIONS, type Worked } from "./operations";
import type { Outline, Row } from "./outline";
import { answersOutput } from "./questions";
import { schemaAt, titleOf } from "./schema";

/** What names in a template stand for. `tool` is that of the step that the template belongs to. */
export interface Names {
  outline: Outline;
  tools: ToolSpec[];
  tool?: string | null;
  /** The tool that verifies that step. */
  verifier?: string;
  /** What that step asks a person. */
  ask?: StepQuestion[];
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
export function outputOf(reference: Reference, { outline, tools, tool, verifier, ask }: Names): unknown {
  const step = reference.from === "step" ? outline.byId.get(reference.id)?.step : undefined;
  if (step && step.for_each !== null) return FAN_OUTPUT;
  const questions = reference.from === "this_step" ? ask : step?.ask;
  if (questions?.length) return answersOutput(questions);
  const name = { step: step?.tool, this_step: tool, evidence: verifier, item: null, row: null, input: null }[
    reference.from
  ];
  return tools.find((spec) => spec.name === name)?.output;
}

export function referenceWords(reference: Reference, names: Names): string {
  if (reference.from === "input") return `${humanize(reference.name)} (input)`;
  if (reference.from === "row") return reference.path.join(" → ");
  const row = reference.from === "step" ? names.outline.byId.get(reference.id) : undefined;
  const output = outputOf(reference, names);
  const part = (key: string, at: number) =>
    /^\d+$/.test(key)
      ? `item ${Number(key) + 1}`
      : titleOf(key, schemaAt(output, reference.path.slice(0, at + 1)));
  const name = reference.path.map(part).join(" → ") || "Result";
  if (reference.from === "this_step") return name;
  if (reference.from === "item") return reference.path.length > 0 ? `${name} of the item` : "The item";
  if (reference.from === "evidence") return `${name} from the look-up`;
  return `${name} from ${row ? `step ${row.number}` : "a removed step"}`;
}

/** Brackets show the order of work wherever a reader could doubt it. */
function needsBrackets(whole: Worked, part: Expression, at: number): boolean {
  if (part.is !== "worked" || part.parts.length === 0) return false;
  if (at === 0 && part.by === whole.by && (isJunction(part) || isLine(part))) return false;
  if (isJunction(whole) || whole.by === "choice") return isJunction(part) || part.by === "choice";
  if (isTest(whole)) return !isLine(part);
  return !(at === 0 && isLine(part) && OPERATIONS[whole.by].words.startsWith("$0,"));
}

/** As a sentence, with `‹…›` around each name, or else briefly, for one chip. */
export function expressionWords(expression: Expression, names: Names, form: "sentence" | "chip"): string {
  switch (expression.is) {
    case "text":
      return `“${expression.text}”`;
    case "number":
      return expression.digits;
    case "yes_no":
      return expression.yes ? "yes" : "no";
    case "reference": {
      const words = referenceWords(expression.reference, names);
      return form === "sentence" ? `‹${words}›` : words.replace(/ of the item$/, "");
    }
    case "worked": {
      const { words, brief = words, ofDates } = OPERATIONS[expression.by];
      const usual = form === "chip" ? brief : words;
      return (ofDates && expression.parts.some(givesDate) ? ofDates : usual).replace(
        /\$(\d)/g,
        (_, place) => {
          const part = expression.parts[Number(place)];
          const inner = part ? expressionWords(part, names, form) : "";
          return part && needsBrackets(expression, part, Number(place)) ? `(${inner})` : inner;
        },
      );
    }
  }
}

/** A formula that the menus cannot say stays as it was written. */
export function termWords({ written, expression }: Term, names: Names): string {
  return expression ? expressionWords(expression, names, "sentence").replace(/[‹›]/g, "") : written;
}

/** Holds the place of a formula that the backend is still reading. */
const BEING_READ = "…";

/** With `‹…›` around what is filled in at run time, as `VisibleText` takes it. */
export function checkWords(check: Formula | undefined, names: Names): string {
  if (!check) return BEING_READ;
  const { expression } = check.whole;
  const isClaim = expression && (isTest(expression) || isJunction(expression));
  return isClaim ? expressionWords(expression, names, "sentence") : `the formula ‹${check.text}› holds`;
}

export function namesOf({ tool, verify, ask }: Step, outline: Outline, tools: ToolSpec[]): Names {
  return { outline, tools, tool, ask, verifier: verify?.by === "tool" ? verify.tool : undefined };
}

/** A list or a key, which may be written with or without braces. */
export function chipWords(formula: Formula | undefined, names: Names): string {
  return formula ? `‹${termWords(formula.whole, names)}›` : BEING_READ;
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
