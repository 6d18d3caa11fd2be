import { useQuery } from "@tanstack/react-query";
import { create } from "zustand";
import { commands, type Setup } from "../../bindings";
import { Cancelled } from "../../kit";

export interface KeyRequest {
  setup: Setup;
  purpose: string;
  answer: (ready: boolean) => void;
}

export const useKeyRequest = create<{ request: KeyRequest | null }>(() => ({ request: null }));

export function useSetup() {
  return useQuery({ queryKey: ["settings", "setup"], queryFn: commands.setup });
}

async function ask(setup: Setup, purpose: string) {
  useKeyRequest.getState().request?.answer(false);
  const ready = await new Promise<boolean>((answer) =>
    useKeyRequest.setState({ request: { setup, purpose, answer } }),
  );
  useKeyRequest.setState(({ request }) => ({ request: request?.setup === setup ? null : request }));
  if (!ready) throw new Cancelled();
}

/** Asks a newcomer for a name, a passphrase and a working folder. Throws `Cancelled` if they decline. */
export async function ensureSetUp() {
  const setup = await commands.setup();
  if (!setup.person) await ask(setup, "");
}

/**
 * Runs a command that signs, once the key exists and is unlocked. Throws `Cancelled` if the person declines.
 * `purpose` ends the sentence "Type your passphrase to …".
 */
export async function withKey<T>(purpose: string, sign: () => Promise<T>) {
  if (!(await commands.isUnlocked())) await ask(await commands.setup(), purpose);
  return sign();
}
