/** What is typed in number fields. The backend reads it, and nothing is saved until all of it is understood. */
import { createContext, use, useEffect, useId, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { createStore, useStore } from "zustand";
import { commands } from "../bindings";
import { explain } from "./errors";

/** "2." is on its way to "2.50", so a cause waits for a pause in the typing. */
const TYPING_PAUSE_MS = 600;

/** A number that its field does not take. The message says what it takes. */
export class Unfit extends Error {}

interface Entry {
  label: string;
  place: string | null;
  text: string;
  /** The field's value with this text. If it changes in another way, as by undo, the text is dropped. */
  value: unknown;
  /** The value before the typing, which holds while the text is no number. Else "10,000" would leave 10,00. */
  before: unknown;
  cause?: string;
  reading?: Promise<void>;
  focus: () => void;
}

/** The number fields of one dialog or page. */
export class TypedNumbers {
  readonly store = createStore<Partial<Record<string, Entry>>>(() => ({}));

  private get entries() {
    return Object.values(this.store.getState()).filter((entry) => entry !== undefined);
  }

  get unfit() {
    return this.entries.filter(({ cause }) => cause !== undefined);
  }

  async read() {
    await Promise.all(this.entries.flatMap(({ reading }) => reading ?? []));
  }

  /** Whether saving can go ahead. If not, it leads to the field at fault, or calls `again` once all is read. */
  allowSaving(again: () => void) {
    if (this.entries.some(({ reading }) => reading !== undefined)) {
      void this.read().then(again);
      return false;
    }
    this.unfit[0]?.focus();
    return this.unfit.length === 0;
  }
}

interface Scope {
  numbers: TypedNumbers;
  /** One of several panels that are saved together. What is typed in it is kept while another is shown. */
  place?: { name: string; isShown: () => boolean };
}

export const NumberScope = createContext<Scope>({ numbers: new TypedNumbers() });

export function useNewNumberScope(): Scope {
  return useState(() => ({ numbers: new TypedNumbers() }))[0];
}

interface Typing<Value> {
  label: string;
  /** Tells fields with one label apart. */
  name?: string;
  value: Value;
  /** The value as text. */
  written: string;
  /** The value for a number such as "1200.50", or for no text. Throws `Unfit`. */
  fit: (number: string | null) => Value;
  /** The value for text that is not meant as a number. */
  other?: (text: string) => Value | undefined;
  onChange: (value: Value) => void;
}

/** For a field of one's own making. Most take `NumberField`. */
export function useTypedNumber<Value>(typing: Typing<Value>) {
  const { numbers, place } = use(NumberScope);
  const { store } = numbers;
  const id = useId();
  const key = place ? `${place.name} ${typing.name ?? typing.label}` : id;
  const kept = useStore(store, (entries) => entries[key]);
  const entry = kept && Object.is(kept.value, typing.value) ? kept : undefined;
  const ref = useRef<HTMLInputElement>(null);
  const latest = useRef(typing);
  useLayoutEffect(() => {
    latest.current = typing;
    if (kept && !entry && store.getState()[key] === kept) store.setState({ [key]: undefined });
  });
  useEffect(() => {
    return () => {
      const isKept = place?.isShown() === false && store.getState()[key]?.cause !== undefined;
      if (!isKept) store.setState({ [key]: undefined });
    };
  }, [store, key, place]);

  const [toldOf, setToldOf] = useState(entry?.text);
  const [text, cause] = [entry?.text, entry?.cause];
  useEffect(() => {
    const timer = setTimeout(() => setToldOf(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);

  const type = (text: string) => {
    const { label, value, other } = latest.current;
    const before = entry ? (entry.before as Value) : value;
    const focus = () => {
      setToldOf(text);
      ref.current?.focus();
    };
    const typed = { label, place: place?.name ?? null, text, before, focus };
    const settle = (read: () => Value) => {
      let outcome: { value: Value; cause?: string };
      try {
        outcome = { value: read() };
      } catch (error) {
        outcome = { value: before, cause: error instanceof Unfit ? error.message : explain(error).message };
      }
      store.setState({ [key]: { ...typed, ...outcome } });
      if (!Object.is(outcome.value, latest.current.value)) latest.current.onChange(outcome.value);
    };
    const meant = other?.(text);
    if (meant !== undefined) return settle(() => meant);
    // Digits alone need no reading.
    if (/^(0|[1-9]\d{0,14})?$/.test(text.trim()))
      return settle(() => latest.current.fit(text.trim() || null));
    // Drawn at once, so that a click which waited for this saves the new value.
    const answer = (read: () => Value) => {
      if (store.getState()[key]?.reading === reading) flushSync(() => settle(read));
    };
    const reading: Promise<void> = commands.readNumber(text).then(
      (number) => answer(() => latest.current.fit(number)),
      (error: unknown) =>
        answer(() => {
          throw error;
        }),
    );
    store.setState({ [key]: { ...typed, value, reading } });
  };
  return { ref, text: text ?? typing.written, cause: toldOf === text ? cause : undefined, type };
}

/** A `fit` for whole numbers. */
export function wholeNumber(number: string | null, least: number, most: number) {
  const whole = Number(number ?? NaN);
  if (Number.isInteger(whole) && least <= whole && whole <= most) return whole;
  throw new Unfit(`Type a whole number from ${least} to ${most}.`);
}

/** A `fit` for a number that is kept as one, and not as text. */
export function exactNumber(number: string | null) {
  if (number === null) throw new Unfit("Type a number.");
  if (number.replace(/\D/g, "").replace(/^0+/, "").length > 15) throw new Unfit("Type at most 15 digits.");
  return Number(number);
}
