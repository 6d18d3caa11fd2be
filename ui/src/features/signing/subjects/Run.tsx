import { useState } from "react";
import { commands } from "../../../bindings";
import { useOnceTrue } from "../../../kit";
import { RENEWAL_LASTS, type SubjectProps } from "../../approval";
import { ApprovalDialog } from "../ApprovalDialog";
import { type Chosen, leftOutOf } from "../BatchTables";
import { useReadOnce, useSigning } from "../queries";
import { RunRequestView } from "../RunRequestView";

/** What a run waits for, shown with its real values. */
export function Run({ subject: { run }, onClose }: SubjectProps<"run">) {
  const [note, setNote] = useState("");
  const [chosen, setChosen] = useState<Chosen>(new Map());
  const { shown, error, isReady, readAgain } = useReadOnce(() => commands.runRequest(run));
  const leftOut = shown?.batch ? leftOutOf(shown.batch, chosen) : [];
  const { signing, isJudging } = useSigning([run, leftOut], () => commands.runSigning(run, leftOut));
  const hasOpened = useOnceTrue(Boolean(shown) && !isJudging);
  if (!shown || !hasOpened) return <ApprovalDialog error={error} onClose={onClose} />;
  return (
    <ApprovalDialog
      onClose={onClose}
      toSign={{
        title: "Let the run go on?",
        description: "Your signature covers what is shown here, for this run only.",
        outcome: (
          <RunRequestView request={shown} lasts={RENEWAL_LASTS} chosen={chosen} onChoose={setChosen} />
        ),
        wide: shown.waits.some((wait) => wait.packet > 0),
        signing,
        isReady,
        readAgain,
        chosen,
        note: { value: note, onValue: setNote },
        sendable: { name: run, send: (sending) => commands.sendRunRequest(run, leftOut, sending) },
        approvals: [
          {
            label: "Approve and go on",
            sign: () => commands.approveRun(run, leftOut, note, shown.seen).then(onClose),
          },
        ],
        purpose: "let this run go on",
      }}
    />
  );
}
