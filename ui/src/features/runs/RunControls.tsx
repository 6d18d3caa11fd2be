import { Ban, Pause, Play, Undo2 } from "lucide-react";
import { useState } from "react";
import { commands, type RunView } from "../../bindings";
import { ActionDialog, Button, useAction } from "../../kit";
import { askToSign } from "../approval";
import { ReplayButton } from "./Replay";

export function RunControls({ view }: { view: RunView }) {
  const { run, status } = view;
  const [isCancelling, setCancelling] = useState(false);
  const pause = useAction(() => commands.stopRun(run, "pause"));
  const resume = useAction(() => commands.resumeRun(run));
  const canResume = !view.ended_at && status !== "running" && view.waiting.length === 0;

  return (
    <>
      {view.ended_at && <ReplayButton view={view} />}
      {view.can_roll_back && (
        <Button icon={Undo2} onClick={() => askToSign({ kind: "rollback", run })}>
          Roll back
        </Button>
      )}
      {!view.ended_at && (
        <Button icon={Ban} disabled={view.stopping === "cancel"} onClick={() => setCancelling(true)}>
          Cancel run
        </Button>
      )}
      {status === "running" && (
        <Button icon={Pause} disabled={view.stopping !== null} onClick={() => pause.mutate()}>
          Pause
        </Button>
      )}
      {canResume && (
        <Button variant="primary" icon={Play} busy={resume.isPending} onClick={() => resume.mutate()}>
          Resume
        </Button>
      )}
      {isCancelling && (
        <ActionDialog
          title="Cancel this run?"
          description="A step that is under way is broken off. What is already done stays done, unless you roll it back afterwards."
          confirm="Cancel the run"
          cancel="Keep it"
          danger
          action={() => commands.stopRun(run, "cancel")}
          onClose={() => setCancelling(false)}
        />
      )}
    </>
  );
}
