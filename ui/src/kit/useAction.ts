import { useMutation } from "@tanstack/react-query";
import { toastError } from "./toast";

/**
 * Something that a button does: `action.mutate(argument)`, `action.isPending`.
 * A failure becomes a toast, unless the caller shows `action.error` itself and says `inline`.
 */
export function useAction<Argument = void, Result = unknown>(
  run: (argument: Argument) => Promise<Result>,
  { inline, onSuccess }: { inline?: boolean; onSuccess?: (result: Result) => void } = {},
) {
  return useMutation<Result, unknown, Argument>({
    mutationFn: run,
    onSuccess,
    onError: inline ? undefined : toastError,
  });
}
