import { useQuery } from "@tanstack/react-query";
import { BadgeCheck, Ban, Copy, MessageSquareWarning } from "lucide-react";
import { navigate } from "../../shell/router";
import { type ApprovalView, commands, type Decision, type PlanView, type RunSummary } from "../../bindings";
import {
  Button,
  Clamped,
  count,
  ErrorNotice,
  humanize,
  Markdown,
  Notice,
  reveal,
  STATUSES,
  Time,
  toast,
  useAction,
} from "../../kit";
import { useStartRun, useApprovals } from "./queries";
import { WithdrawButton } from "./WithdrawButton";

/** Where a plan stands: its live approvals or the last answer that it got, and its last run. */
export function PlanStatus({ view }: { view: PlanView }) {
  const { plan, version } = view;
  const { data: approvals = [], error } = useApprovals(plan);
  const lastRun = useQuery({
    queryKey: ["runs", "last", plan],
    queryFn: () => commands.runs({ plan, limit: 1 }),
  }).data?.[0];
  if (version.number !== view.versions.length) return null;

  const live = approvals.filter((approval) => approval.state === "live" && !approval.standing);
  const [newest] = approvals;
  const decision = view.decisions.findLast(
    (it) => it.version === version.number && (it.state === "rejected" || it.state === "changes_requested"),
  );
  const objection =
    decision && (!newest || Date.parse(decision.at) > Date.parse(newest.signed_at)) ? decision : null;
  return (
    <>
      <ErrorNotice error={error} />
      {live.map((approval) => (
        <Live
          key={approval.approval}
          approval={approval}
          version={version.number}
          oneOfSeveral={live.length > 1}
        />
      ))}
      {approvals
        .filter((approval) => approval.state === "incomplete")
        .map(({ approval, by, policy }) => (
          <Notice key={approval} tone="caution" actions={<WithdrawButton approval={approval} />}>
            <strong>Signed by {reveal(by)}, which is not enough.</strong>{" "}
            {reveal(
              policy.denial ?? `Yet to sign: ${policy.yet_to_sign.join(", ") || "nobody in the team can"}.`,
            )}
          </Notice>
        ))}
      {objection && <Objected {...objection} />}
      {!objection && newest?.state === "voided" && newest.runs_left > 0 && (
        <Notice tone="caution">
          The plan has changed since version {newest.version} was approved, so it needs a new approval.
        </Notice>
      )}
      {lastRun && <LastRun {...lastRun} />}
    </>
  );
}

function Live({
  approval,
  version,
  oneOfSeveral,
}: {
  approval: ApprovalView;
  version: number;
  oneOfSeveral: boolean;
}) {
  const startRun = useStartRun();
  const start = useAction(() => startRun(approval.plan, { approval: approval.approval }));
  const inputs = Object.entries(approval.inputs).map(
    ([name, value]) => `${humanize(name)}: ${String(value)}`,
  );
  const terms = [
    ...(approval.scope ? [`only ${count(approval.scope.length, "step")}`] : []),
    ...inputs,
    ...(approval.version === version
      ? []
      : [`carried over from version ${approval.version}, as only cosmetic things changed`]),
    ...(approval.note ? [`“${approval.note}”`] : []),
  ];
  const actions = (
    <>
      {oneOfSeveral && (
        <Button small busy={start.isPending} onClick={() => start.mutate()}>
          Run with this
        </Button>
      )}
      <WithdrawButton approval={approval.approval} />
    </>
  );
  return (
    <Notice tone="good" icon={BadgeCheck} actions={actions}>
      <strong>Approved by {reveal(approval.by)}</strong> · {count(approval.runs_left, "run")} left · expires{" "}
      <Time at={approval.expires_at} />
      {reveal(terms.map((term) => ` · ${term}`).join(""))}
    </Notice>
  );
}

function Objected({ state, by, at, note }: Decision) {
  const isRejection = state === "rejected";
  const copy = useAction(() => navigator.clipboard.writeText(note), {
    onSuccess: () => toast("Copied. Give it to whoever wrote the plan."),
  });
  return (
    <Notice
      tone={isRejection ? "serious" : "caution"}
      icon={isRejection ? Ban : MessageSquareWarning}
      title={
        <>
          {reveal(by)} {isRejection ? "rejected this version" : "requested changes"} <Time at={at} />
        </>
      }
      actions={
        note && (
          <Button small icon={Copy} onClick={() => copy.mutate()}>
            Copy the note
          </Button>
        )
      }
    >
      {note && (
        <Clamped lines={2}>
          <Markdown text={note} />
        </Clamped>
      )}
    </Notice>
  );
}

function LastRun({ run, status, started_at }: RunSummary) {
  const { label, icon } = STATUSES[status];
  return (
    <Notice
      icon={icon}
      actions={
        <Button small onClick={() => navigate({ page: "run", run })}>
          Open the run
        </Button>
      }
    >
      <strong>Last run: {label.toLowerCase()}</strong> · started <Time at={started_at} />
    </Notice>
  );
}
