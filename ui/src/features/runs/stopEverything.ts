import { commands } from "../../bindings";
import { count, toast, useAction } from "../../kit";

/** It asks nothing first: it is for emergencies, and every stopped run can be resumed. */
export function useStopEverything() {
  return useAction(commands.stopEverything, {
    onSuccess: ({ length }) =>
      toast(
        length > 0
          ? `Stopping ${count(length, "run")}. You can resume or cancel from the inbox.`
          : "Nothing is running.",
      ),
  });
}
