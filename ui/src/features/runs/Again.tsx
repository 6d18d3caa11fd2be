import { RotateCcw, RotateCw } from "lucide-react";
import { commands, type RunView } from "../../bindings";
import { Button, count, IconButton, Notice, useAction } from "../../kit";
import { openApprovalAgain, useStartRun } from "../approval";

/** A plan that only reads starts at once. Any other takes a new approval. */
function useAgain(run: string, from: string | null) {
  const startRun = useStartRun();
  return useAction(async () => {
    const rerun = await commands.rerun(run, from);
    if (rerun.needs_approval) openApprovalAgain(rerun);
    else await startRun(rerun.plan, { inputs: rerun.inputs, again: rerun.again });
  });
}

export function AgainButton({ run, step, number }: { run: string; step: string; number: string }) {
  const again = useAgain(run, step);
  return (
    <IconButton
      small
      icon={RotateCcw}
      label={`Run again from step ${number}`}
      busy={again.isPending}
      onClick={() => again.mutate()}
    />
  );
}

/** Takes a run that ended with failures out of the inbox. */
export function DismissButton({ run }: { run: string }) {
  const dismiss = useAction(() => commands.dismissFailures(run));
  return (
    <Button small variant="ghost" busy={dismiss.isPending} onClick={() => dismiss.mutate()}>
      Dismiss
    </Button>
  );
}

export function RetryButton({ run, label, primary }: { run: string; label: string; primary?: boolean }) {
  const retry = useAgain(run, null);
  return (
    <Button
      small={!primary}
      variant={primary ? "primary" : "secondary"}
      icon={RotateCw}
      busy={retry.isPending}
      onClick={() => retry.mutate()}
    >
      {label}
    </Button>
  );
}

/** For a run that stopped before the end of its list. */
export function RetryNotice({ view }: { view: RunView }) {
  const sum = (field: "failed" | "open" | "left_out") =>
    view.steps.reduce((all, step) => all + (step.packets?.[field] ?? 0), 0);
  const [failed, open, leftOut] = [sum("failed"), sum("open"), sum("left_out")];
  const words = [
    failed && `${count(failed, "item")} failed`,
    open && `${count(open, "item was", "items were")} not finished`,
    leftOut && `${count(leftOut, "item was", "items were")} left out`,
  ];
  return (
    <Notice
      tone="caution"
      title={`${words.filter(Boolean).join(", and ")}.`}
      actions={<RetryButton run={view.run} label={failed ? "Retry the failed ones" : "Do the rest"} />}
    >
      Nothing that succeeded will be done again.
    </Notice>
  );
}
