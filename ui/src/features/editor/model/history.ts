/** Undo and redo, over whole states that share their unchanged parts. */

const LONGEST = 1000;
const PAUSE_MS = 1000;

export interface History<T> {
  past: T[];
  present: T;
  future: T[];
  /** The field that was last typed in, and when. */
  typing: Typing | null;
}

export interface Typing {
  field: string;
  at: number;
}

export function begin<T>(present: T): History<T> {
  return { past: [], present, future: [], typing: null };
}

/** Typing in one field without a pause is undone as one edit. */
export function record<T>(history: History<T>, present: T, typing: Typing | null = null): History<T> {
  if (present === history.present) return history;
  const last = history.typing;
  const continues = typing !== null && last?.field === typing.field && typing.at - last.at < PAUSE_MS;
  const past = continues ? history.past : [...history.past, history.present];
  // The oldest state always stays, so that undoing everything gives the draft as it was opened.
  if (past.length > LONGEST) past.splice(1, 1);
  return { past, present, future: [], typing };
}

export function undo<T>(history: History<T>): History<T> {
  const present = history.past.at(-1);
  if (present === undefined) return history;
  return {
    past: history.past.slice(0, -1),
    present,
    future: [...history.future, history.present],
    typing: null,
  };
}

export function redo<T>(history: History<T>): History<T> {
  const present = history.future.at(-1);
  if (present === undefined) return history;
  return {
    past: [...history.past, history.present],
    present,
    future: history.future.slice(0, -1),
    typing: null,
  };
}
