/** What the backend reads in a plan's templates and checks. Texts that are asked for together go in one call. */
import { useLayoutEffect, useState, useSyncExternalStore } from "react";
import { commands, type Formula, type Step } from "../../bindings";

/** Every key stroke in a template makes a new text, so all are forgotten once they hold this much. */
const MOST_CHARACTERS = 20_000_000;

const read = new Map<string, Formula>();
const asked = new Map<string, Promise<void>>();
const listeners = new Set<() => void>();
let characters = 0;
let batch: { texts: string[]; answered: Promise<void> } | null = null;

/** A text that the backend has not put in words, and that is shown as it is. */
function asWritten(text: string): Formula {
  return { text, whole: { written: text, expression: null }, placeholders: {} };
}

const BLANK = asWritten("");
const find = (text: string) => (text === "" ? BLANK : read.get(text));

/** Keeps what the backend wrote, so that it need not be read. Returns its text. */
export function remember(formula: Formula): string {
  characters += formula.text.length;
  read.set(formula.text, formula);
  return formula.text;
}

async function send(texts: string[]) {
  batch = null;
  const formulas = await commands.readFormulas(texts).catch(() => texts.map(asWritten));
  if (characters > MOST_CHARACTERS) {
    read.clear();
    characters = 0;
  }
  for (const formula of formulas) asked.delete(remember(formula));
  for (const listener of listeners) listener();
}

function ask(text: string) {
  const texts = batch?.texts ?? [];
  batch ??= { texts, answered: Promise.resolve(texts).then(send) };
  texts.push(text);
  asked.set(text, batch.answered);
  return batch.answered;
}

export async function readFormulas(texts: string[]) {
  await Promise.all(new Set(texts.filter((text) => !find(text)).map((text) => asked.get(text) ?? ask(text))));
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Gives each of the texts once it is read. */
export function useFormulas(texts: string[]): (text: string) => Formula | undefined {
  useSyncExternalStore(subscribe, () => texts.filter(find).length);
  useLayoutEffect(() => {
    void readFormulas(texts);
  });
  return find;
}

/** For a text that is being edited. While a new one is being read, the last one stays. */
export function useFormula(text: string): Formula | undefined {
  const now = useFormulas([text])(text);
  const [last, setLast] = useState(now);
  if (now && now !== last) setLast(now);
  return now ?? last;
}

/** The texts in a value, at any depth, that may have a placeholder. */
export function templatesIn(value: unknown): string[] {
  if (typeof value === "string") return value.includes("{{") ? [value] : [];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(templatesIn) : [];
}

/** Those that the notes under a step put in words. */
export function expressionsOf({ for_each, item_key, when, check, verify, ask = [] }: Step): string[] {
  const tables = ask.map(({ rows }) => rows);
  return [...tables, for_each, item_key, when, check, verify?.by === "model" ? null : verify?.check].flatMap(
    (it) => it ?? [],
  );
}
