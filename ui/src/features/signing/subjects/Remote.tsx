import { useState } from "react";
import { commands, type RemoteAnswer } from "../../../bindings";
import { Notice, reveal, Sentences, Time } from "../../../kit";
import type { SubjectProps } from "../../approval";
import { ChangesSince } from "../../changes/ChangesSummary";
import { OutcomeScreen, useAccepting } from "../../outcome";
import { answer, type Comments } from "../../team";
import { ApprovalDialog } from "../ApprovalDialog";
import { useReadOnce } from "../queries";
import { WhyItAsks } from "../RunRequestView";
import { remoteTabs } from "./RemoteViews";

/** These terms are long, or said elsewhere on the screen. */
const WITH_THE_STEPS = ["Folder", "Unchanged files", "Budget", "Data", "Schedule"];

/** A request from another computer. All that it shows comes from the signed file. */
export function Remote({ subject: { request }, onClose }: SubjectProps<"remote">) {
  const [note, setNote] = useState("");
  const [comments, setComments] = useState<Comments>(new Map());
  const { shown: review, error, isReady } = useReadOnce(() => commands.reviewRequest(request));
  const summary = review?.outcome ?? undefined;
  const accepting = useAccepting(summary);
  const [tab, setTab] = useState<string | null>(null);
  if (!review) return <ApprovalDialog error={error} onClose={onClose} />;

  const { about, changes, earlier, run } = review;
  const sign = (how: RemoteAnswer) => () => answer(request, how, note, comments).then(onClose);
  const hasWords = [note, ...comments.values()].some((text) => text.trim());
  const premises = (
    <>
      {run && <WhyItAsks request={run} />}
      {changes && (
        <ChangesSince
          since={`version ${changes[0]}, which you last reviewed`}
          comparison={changes[1]}
          pair={{ plan: request, from: changes[0], to: about.version }}
        />
      )}
      {earlier && (
        <Notice tone="caution" title="An earlier run has already done this:">
          <Sentences
            sentences={earlier.done.map(
              (it) =>
                it.sentence +
                (it.unknown ? " (tried, with an unknown outcome)" : "") +
                (it.repeated ? " (will be done again)" : ""),
            )}
          />
        </Notice>
      )}
    </>
  );
  return (
    <ApprovalDialog
      onClose={onClose}
      toSign={{
        title: <>Approve “{reveal(about.title)}”</>,
        origin: (
          <>
            Version {about.version} · sent by {reveal(about.from)} <Time at={about.sent_at} />
          </>
        ),
        notices: (
          <>
            {review.note && <Notice>{reveal(`${about.from}: ${review.note}`)}</Notice>}
            {review.record_cut_short && (
              <Notice tone="serious" title="Their record is shorter than an earlier request showed.">
                Unless they restored a backup, part of it was removed. Ask before you sign.
              </Notice>
            )}
          </>
        ),
        outcome: (
          <OutcomeScreen
            summary={summary}
            status={
              !summary && (
                <Notice title="This request is for the plan's steps, and came without an outcome.">
                  Read the steps before you sign.
                </Notice>
              )
            }
            premises={premises}
            otherTabs={remoteTabs({ review, comments, onComments: setComments })}
            differenceOnly={run !== null}
            accepting={accepting}
            tab={tab}
            onTab={setTab}
          />
        ),
        terms: {
          words: review.terms.filter(([label]) => !WITH_THE_STEPS.includes(label)).map((it) => it.join(": ")),
        },
        unaccepted: accepting.left,
        signing: review.signing,
        policyLabel: "Policy, with the signatures when it was sent",
        isReady,
        note: { value: note, onValue: setNote },
        objections: [
          { label: "Only send comments", disabled: !hasWords, sign: sign("comment") },
          { label: "Reject", sign: sign("reject") },
          { label: "Request changes", disabled: !hasWords, sign: sign("request_changes") },
        ],
        approvals: [{ label: "Approve", disabled: accepting.left > 0, sign: sign("approve") }],
        purpose: "sign your answer",
      }}
    />
  );
}
