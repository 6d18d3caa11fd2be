import { useLayoutEffect, useRef } from "react";
import { flushSync } from "react-dom";
import type { Formula } from "../../../bindings";
import { remember } from "../../plan/formulas";
import { useSession } from "../session";

/** Hands on the text that the backend writes for a field, in the order of the edits. Saving waits for it. */
export function useWritten<Extra = void>(take: (text: string, extra: Extra) => void) {
  const session = useSession();
  const latest = useRef(take);
  useLayoutEffect(() => {
    latest.current = take;
  });
  return (write: () => Promise<Formula>, extra: Extra) =>
    void session.ask(async () => {
      const text = remember(await write());
      flushSync(() => latest.current(text, extra));
    });
}
