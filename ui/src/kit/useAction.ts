import { useMutation } from "@tanstack/react-query";
import { useCallback, useRef, useState } from "react";
import { toastError } from "./toast";

/** The second click of a double click, or a key that is held down, asks for nothing new. */
let isEcho = false;
let startedLast: unknown;
addEventListener("pointerdown", () => (isEcho = false), true);
addEventListener("keydown", (event) => (isEcho = event.repeat), true);
addEventListener("click", (event) => (isEcho = event.detail === 0 ? isEcho : event.detail > 1), true);

/**
 * Something that a button does: `action.mutate(argument)`, `action.isPending`.
 * It is never submitted twice: asking again does nothing while it is under way, nor does a double click.
 * A failure becomes a toast, unless the caller shows `action.error` itself and says `inline`.
 */
export function useAction<Argument = void, Result = unknown>(
  run: (argument: Argument) => Promise<Result>,
  { inline, onSuccess }: { inline?: boolean; onSuccess?: (result: Result) => void } = {},
) {
  // `isPending` comes with the next drawing, which two clicks with no gap do not wait for.
  const isUnderWay = useRef(false);
  const { mutateAsync, ...state } = useMutation<Result, unknown, Argument>({
    mutationFn: run,
    onSuccess,
    onError: inline ? undefined : toastError,
  });
  const mutate = useCallback<(...given: Parameters<typeof mutateAsync>) => void>(
    (...given) => {
      if (isUnderWay.current || (isEcho && startedLast === isUnderWay)) return;
      isUnderWay.current = true;
      startedLast = isUnderWay;
      const end = () => (isUnderWay.current = false);
      mutateAsync(...given).then(end, end);
    },
    [mutateAsync],
  );
  return { ...state, mutate };
}

export function newTicket() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** Names one showing of a dialog or a button. The backend signs, or starts a run, at most once for it. */
export function useTicket() {
  return useState(newTicket)[0];
}
