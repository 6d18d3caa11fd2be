import { PenLine, Play } from "lucide-react";
import { useState } from "react";
import type { PlanView } from "../../bindings";
import { ActionDialog, Button, useAction } from "../../kit";
import { useCommands } from "../palette";
import { openApproval } from "./subject";
import { InputFields } from "./InputFields";
import { useStartRun, type Typed, useApprovals } from "./queries";

/** The main buttons of a plan's page. */
export function PlanActions({ view }: { view: PlanView }) {
  const isLatest = view.version.number === view.versions.length;
  return isLatest && !view.archived && view.content.steps.length > 0 && <Buttons view={view} />;
}

function Buttons({ view }: { view: PlanView }) {
  const [askingForInputs, setAskingForInputs] = useState(false);
  const live = useApprovals(view.plan).data?.find(
    (approval) => approval.state === "live" && !approval.standing,
  );
  const startRun = useStartRun();
  const start = useAction(() => startRun(view.plan, { approval: live?.approval ?? null }));
  const onlyReads = view.assessment.risk === "low";
  const canRun = onlyReads || Boolean(live);
  const run = () => (!live && view.content.inputs.length > 0 ? setAskingForInputs(true) : start.mutate());
  const review = () => openApproval(view);
  useCommands([
    ...(onlyReads ? [] : [{ id: "approve", title: "Review and approve", icon: PenLine, run: review }]),
    ...(canRun ? [{ id: "run", title: "Run this plan", icon: Play, run }] : []),
  ]);

  return (
    <>
      {!onlyReads && (
        <Button variant={canRun ? "secondary" : "primary"} icon={PenLine} onClick={review}>
          Review and approve
        </Button>
      )}
      {canRun && (
        <Button variant="primary" icon={Play} busy={start.isPending} onClick={run}>
          Run
        </Button>
      )}
      {askingForInputs && <InputsDialog view={view} onClose={() => setAskingForInputs(false)} />}
    </>
  );
}

function InputsDialog({ view, onClose }: { view: PlanView; onClose: () => void }) {
  const [inputs, setInputs] = useState<Typed>({});
  const startRun = useStartRun();
  return (
    <ActionDialog
      title="Run the plan"
      description="It only reads, so it needs no approval."
      confirm="Start the run"
      action={() => startRun(view.plan, { inputs })}
      onClose={onClose}
    >
      <InputFields explained inputs={view.content.inputs} typed={inputs} onChange={setInputs} />
    </ActionDialog>
  );
}
