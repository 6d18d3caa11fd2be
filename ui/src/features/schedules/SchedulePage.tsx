import { CircleSlash, Clock, FileText, Pause, Pencil, Play, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { navigate } from "../../shell/router";
import { commands, type PastTime, type ScheduleView } from "../../bindings";
import {
  ActionDialog,
  budgetInWords,
  Button,
  Card,
  count,
  Facts,
  formatDateTime,
  humanize,
  IconButton,
  List,
  ListRow,
  Notice,
  Page,
  reveal,
  revealAsText,
  Section,
  Stack,
  StatusBadge,
  useAction,
} from "../../kit";
import { askToSign, WithdrawButton } from "../approval";
import { AttentionButtons } from "./AttentionButtons";
import { ruleInWords } from "./InputRules";
import { JobButton } from "./JobButton";
import { IF_FAILED, IF_MISSED, ScheduleDialog } from "./ScheduleDialog";
import css from "./schedules.module.css";
import { StateBadge } from "./StateBadge";

const SCHEDULES = { label: "Schedules", onOpen: () => navigate({ page: "schedules" }) };

export function SchedulePage({ view }: { view: ScheduleView }) {
  const { schedule, state, attention, question } = view;
  const [dialog, setDialog] = useState<"edit" | "remove" | null>(null);
  const close = () => setDialog(null);
  const isPaused = state === "paused";
  const pause = useAction(() => commands.pauseSchedule(schedule, !isPaused));
  const actions = state !== "proposed" && (
    <>
      <IconButton icon={Trash2} label="Remove the schedule" onClick={() => setDialog("remove")} />
      {state !== "finished" && (
        <Button icon={isPaused ? Play : Pause} busy={pause.isPending} onClick={() => pause.mutate()}>
          {isPaused ? "Resume" : "Pause"}
        </Button>
      )}
      <Button icon={Pencil} onClick={() => setDialog("edit")}>
        Edit
      </Button>
    </>
  );
  return (
    <Page title={reveal(view.title)} parent={SCHEDULES} meta={<StateBadge state={state} />} actions={actions}>
      <Stack gap={5}>
        {attention && (
          <Notice
            tone="caution"
            title={reveal(attention.message)}
            actions={<AttentionButtons view={view} />}
          />
        )}
        {question && question.continues !== null && (
          <Notice
            title={
              question.continues
                ? "The next run is the same job, and skips what was done."
                : "The next run is a new job, and does everything."
            }
            actions={<JobButton view={view}>Change</JobButton>}
          />
        )}
        <div className={css.cards}>
          <When view={view} />
          <Approval view={view} />
        </div>
        <Section title="Earlier times">
          {view.past.length === 0 ? (
            <p className="muted">No time has come yet. Each will be listed here, whether it ran or not.</p>
          ) : (
            <List label="Earlier times">
              {view.past.map((time) => (
                <Past key={time.passed.first} {...time} />
              ))}
            </List>
          )}
        </Section>
      </Stack>
      {dialog === "edit" && <ScheduleDialog view={view} onClose={close} />}
      {dialog === "remove" && (
        <ActionDialog
          title="Remove this schedule?"
          description="It starts no more runs, and its approval is withdrawn. The plan and its runs stay."
          confirm="Remove"
          danger
          action={() => commands.removeSchedule(schedule).then(SCHEDULES.onOpen)}
          onClose={close}
        />
      )}
    </Page>
  );
}

function When({ view: { plan, words, recurrence, next } }: { view: ScheduleView }) {
  const times = (
    <ol className={css.times} aria-label="Next times">
      {next.map(({ at, local }) => (
        <li key={at}>{local}</li>
      ))}
    </ol>
  );
  const facts: [ReactNode, ReactNode][] = [
    ["Next", next.length > 0 ? times : "No more times"],
    ["Time zone", recurrence.timing.zone],
    ["If missed", IF_MISSED.find(({ value }) => value === recurrence.if_missed)?.label],
  ];
  if (!recurrence.asks_each_time)
    facts.push(["If a run fails", IF_FAILED.find(({ value }) => value === recurrence.if_failed)?.label]);
  const open = (
    <Button small variant="ghost" icon={FileText} onClick={() => navigate({ page: "plan", plan })}>
      Open the plan
    </Button>
  );
  return (
    <Card>
      <Section title={words} actions={open}>
        <Facts facts={facts} />
      </Section>
    </Card>
  );
}

function Approval({ view: { schedule, state, recurrence, approval, budget } }: { view: ScheduleView }) {
  const inputs = Object.entries(recurrence.inputs).map(([name, rule]): [ReactNode, ReactNode] => [
    humanize(name),
    reveal(ruleInWords(rule)),
  ]);
  const live = approval?.state === "live" || approval?.state === "incomplete" ? approval : null;
  const none = recurrence.asks_each_time ? "Each time, in the inbox" : "Nothing runs until it is signed";
  const terms: [ReactNode, ReactNode][] = live
    ? [
        ["Signed by", `${revealAsText(live.by)}, for version ${live.version}`],
        ["Until", formatDateTime(live.expires_at)],
        ["Left", count(live.runs_left, "run")],
        ["Each run", budget && budgetInWords(budget)],
      ]
    : [["Signature", none]];
  const actions = live && state !== "finished" && (
    <>
      <WithdrawButton approval={live.approval} />
      <Button small onClick={() => askToSign({ kind: "schedule", schedule })}>
        Sign again
      </Button>
    </>
  );
  return (
    <Card>
      <Section title="Approval" actions={actions}>
        <Facts facts={[...terms, ...inputs]} />
      </Section>
    </Card>
  );
}

function Past({ passed: { fate }, local, message, status }: PastTime) {
  if (fate.kind !== "started")
    return (
      <ListRow
        icon={["asked", "queued", "undecided"].includes(fate.kind) ? Clock : CircleSlash}
        title={local}
        detail={reveal(message)}
      />
    );
  return (
    <ListRow icon={Play} title={local} onOpen={() => navigate({ page: "run", run: fate.run })}>
      {status && <StatusBadge status={status} />}
    </ListRow>
  );
}
