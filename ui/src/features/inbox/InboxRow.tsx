import {
  CircleAlert,
  CircleHelp,
  CirclePause,
  Clock,
  Hand,
  type LucideIcon,
  PenLine,
  TriangleAlert,
  Unplug,
} from "lucide-react";
import { navigate } from "../../shell/router";
import { commands, type InboxItem, type InboxKind, type WaitReason } from "../../bindings";
import {
  Badge,
  Button,
  formatDateTime,
  formatDuration,
  ListRow,
  reveal,
  RiskBadge,
  useAction,
  useNow,
} from "../../kit";
import { openApproval } from "../approval";
import { DismissButton } from "../runs";
import css from "./InboxRow.module.css";

const BY_KIND: Record<InboxKind, [LucideIcon, string]> = {
  request: [PenLine, "Review"],
  waiting: [PenLine, "Sign"],
  paused: [CirclePause, "Resume"],
  interrupted: [Unplug, "Resume"],
  failures: [CircleAlert, "Open"],
  damaged: [TriangleAlert, "Check"],
};
const BY_REASON: Partial<Record<WaitReason, [LucideIcon, string]>> = {
  manual_step: [Hand, "Open"],
  outcome_unknown: [CircleHelp, "Answer"],
  result_missing: [CircleHelp, "Answer"],
  undo_conflict: [CircleHelp, "Answer"],
  file_changed: [CircleHelp, "Answer"],
  approval_voided: [TriangleAlert, "Open"],
  goal_rule: [TriangleAlert, "Open"],
};

export function InboxRow({ item }: { item: InboxItem }) {
  const { kind, plan, run, reason } = item;
  const [icon, verb] = (reason && BY_REASON[reason]) ?? BY_KIND[kind];
  const open = () => navigate(run ? { page: "run", run } : { page: "plan", plan });
  const act = useAction(async () => {
    if (kind === "request") return openApproval(await commands.plan(plan, null));
    if (kind === "damaged") return navigate({ page: "settings" });
    if (run && (kind === "paused" || kind === "interrupted")) await commands.resumeRun(run);
    open();
  });
  return (
    <ListRow
      icon={icon}
      title={reveal(item.title)}
      detail={reveal(`${item.asked_by} · ${item.message}`)}
      onOpen={open}
    >
      {run && kind === "failures" && <DismissButton run={run} />}
      {item.deadline && <TimeLeft until={item.deadline} />}
      <div className={css.risk}>
        <RiskBadge risk={item.risk} />
      </div>
      <Button small className={css.verb} busy={act.isPending} onClick={() => act.mutate()}>
        {verb}
      </Button>
    </ListRow>
  );
}

function TimeLeft({ until }: { until: string }) {
  const left = Date.parse(until) - useNow();
  if (left <= 0)
    return (
      <Badge tone="serious" icon={Clock}>
        Overdue
      </Badge>
    );
  return (
    <time className={css.left} dateTime={until} title={formatDateTime(until)}>
      {formatDuration(left)} left
    </time>
  );
}
