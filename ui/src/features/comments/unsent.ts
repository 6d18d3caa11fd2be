import { create } from "zustand";
import { commands, type CommentTarget, type Unsent } from "../../bindings";
import { placeKey } from "./places";

interface Typed extends Unsent {
  plan: string;
  /** The backend has exactly this text. */
  kept: boolean;
  error?: unknown;
}

/** What was typed since the window opened. It overrides what the backend had. */
const useTyped = create<Record<string, Typed>>(() => ({}));

/** One write at a time, so that a late save cannot bring back a comment that was sent. */
let writes: Promise<unknown> = Promise.resolve();

function inTurn<T>(write: () => Promise<T>) {
  const result = writes.then(write);
  writes = result.catch(() => undefined);
  return result;
}

export function targetKey(plan: string, target: CommentTarget) {
  const rest =
    target.kind === "reply" ? [target.thread] : [target.version, placeKey(target.place), target.quote];
  return JSON.stringify([plan, ...rest]);
}

/** Every keystroke is stored. Those that come while one is being written are stored together. */
export function keepTyping(plan: string, target: CommentTarget, text: string) {
  const key = targetKey(plan, target);
  const typed: Typed = { plan, target, text, kept: false };
  const isLatest = () => useTyped.getState()[key] === typed;
  useTyped.setState({ [key]: typed });
  void inTurn(async () => {
    if (!isLatest()) return;
    const outcome = await commands.keepUnsent(plan, target, text).then(
      () => ({ kept: true }),
      (error: unknown) => ({ error }),
    );
    if (isLatest()) useTyped.setState({ [key]: { ...typed, ...outcome } });
  });
}

export function send(plan: string, target: CommentTarget, text: string) {
  return inTurn(async () => {
    await commands.comment(plan, target, text);
    useTyped.setState({ [targetKey(plan, target)]: { plan, target, text: "", kept: true } });
  });
}

/** A plan's unsent comments by the key of their target. */
export function useUnsent(plan: string, stored: Unsent[] = []) {
  return unsentOf(plan, stored, useTyped());
}

function unsentOf(plan: string, stored: Unsent[], everyTyped: Record<string, Typed>) {
  const typed = Object.values(everyTyped).filter((one) => one.plan === plan);
  const all: Typed[] = [...stored.map((one) => ({ ...one, plan, kept: true })), ...typed];
  const latest = new Map(all.map((one) => [targetKey(plan, one.target), one]));
  return new Map([...latest].filter(([, one]) => one.text !== ""));
}

export type UnsentComments = ReturnType<typeof useUnsent>;

/** Sends every comment that was typed on the plan and not sent yet. */
export async function sendUnsent(plan: string, version: number) {
  await writes;
  const stored = (await commands.discussion(plan, version)).unsent;
  for (const { target, text } of unsentOf(plan, stored, useTyped.getState()).values())
    if (text.trim()) await send(plan, target, text);
}
