import { useState } from "react";
import { commands, DEFAULT_CHOICES } from "../../../bindings";
import { formatDuration, useOnceTrue } from "../../../kit";
import type { SubjectProps } from "../../approval";
import { OutcomeScreen } from "../../outcome";
import { ApprovalDialog } from "../ApprovalDialog";
import { useReadOnce, useSigning } from "../queries";
import { RunSteps, WhyItAsks } from "../RunRequestView";
import { stepsTab } from "../StepsTab";
import { useOutcome } from "../useOutcome";

/** What remains of a run that waits. */
export function Run({ subject: { run }, onClose }: SubjectProps<"run">) {
  const [note, setNote] = useState("");
  const { shown, error, isReady, readAgain } = useReadOnce(() => commands.runRequest(run));
  // A rollback has undo steps to sign, and no outcome.
  const isUndoing = shown?.waits.some((wait) => wait.undo);
  const outcome = useOutcome(shown && !isUndoing ? { kind: "run", run } : null, shown?.seen);
  const { toSign } = outcome;
  const { signing, isJudging } = useSigning([run, toSign], () => commands.runSigning(run, null, toSign));
  const hasOpened = useOnceTrue(Boolean(shown) && !isJudging);
  if (!shown || !hasOpened) return <ApprovalDialog error={error} onClose={onClose} />;

  const showAgain = () => {
    readAgain();
    if (!isUndoing) outcome.screen.onAgain();
  };
  const renewal = `renews the approval for the rest of it, for ${formatDuration(DEFAULT_CHOICES.expires_in)}`;
  return (
    <ApprovalDialog
      onClose={onClose}
      toSign={{
        title: "Let the run go on?",
        outcome: (
          <OutcomeScreen
            {...outcome.screen}
            differenceOnly
            premises={<WhyItAsks request={shown} />}
            otherTabs={[stepsTab(<RunSteps request={isUndoing ? shown : { ...shown, batch: null }} />)]}
          />
        ),
        terms: { words: ["This run only", ...(shown.renews ? [renewal] : [])] },
        unaccepted: outcome.screen.accepting.left,
        signing,
        isReady: isReady && (isUndoing || outcome.isReady),
        readAgain: showAgain,
        chosen: outcome.summary,
        note: { value: note, onValue: setNote },
        sendable: { name: run, send: (sending) => commands.sendRunRequest(run, null, sending, toSign) },
        approvals: [
          {
            label: "Approve and go on",
            sign: () => commands.approveRun(run, [], note, shown.seen, toSign).then(onClose),
          },
        ],
        purpose: "let this run go on",
      }}
    />
  );
}
