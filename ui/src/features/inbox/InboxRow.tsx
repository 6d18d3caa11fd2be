import { Clock } from "lucide-react";
import type { InboxItem } from "../../bindings";
import {
  Badge,
  Button,
  formatDateTime,
  formatDuration,
  ListRow,
  reveal,
  RiskBadge,
  Time,
  useAction,
  useNow,
} from "../../kit";
import css from "./InboxRow.module.css";
import { lookOf, type ShowDialog } from "./kinds";

export function InboxRow({ item, show }: { item: InboxItem; show: ShowDialog }) {
  const { icon, lead, open, verb, act, buttons } = lookOf(item);
  const action = useAction((work: typeof open) => Promise.resolve(work?.(show)));
  const { title, asked_by, headline, message, deadline, since, risk } = item;
  const first = lead ?? (asked_by && reveal(asked_by));
  return (
    <ListRow
      icon={icon}
      title={reveal(title)}
      detail={
        <>
          {first}
          {first && " · "}
          {reveal(headline ?? message)}
        </>
      }
      onOpen={() => action.mutate(open)}
    >
      {verb && buttons}
      {deadline && <TimeLeft until={deadline} />}
      {!risk && item.kind !== "earlier_failures" && since && (
        <span className={css.left}>
          <Time at={since} />
        </span>
      )}
      {risk && (
        <div className={css.risk}>
          <RiskBadge risk={risk} />
        </div>
      )}
      {verb ? (
        <Button small className={css.verb} busy={action.isPending} onClick={() => action.mutate(act ?? open)}>
          {verb}
        </Button>
      ) : (
        buttons
      )}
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
