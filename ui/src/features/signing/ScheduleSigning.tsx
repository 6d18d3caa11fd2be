import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type Choices, commands, type ScheduleRequest } from "../../bindings";
import {
  AmountField,
  budgetInWords,
  Button,
  CountField,
  Dialog,
  ErrorNotice,
  explain,
  Facts,
  Field,
  Input,
  Loading,
  reveal,
  Stack,
  toast,
  useAction,
  useOnceTrue,
} from "../../kit";
import { Actions } from "./Actions";
import css from "./signing.module.css";
import { Consequences } from "./Consequences";
import { DEFAULT_CHOICES, workSteps } from "../approval";
import { Limits } from "./Limits";
import { Part } from "./Part";
import { filesInWords } from "./files";
import { ChangesSummary, useChangesSince } from "../changes";
import { ensureSetUp, withKey } from "../identity";
import { SendButton } from "./SendButton";
import { useSigning } from "./PolicyStatus";
import { closeApproval } from "../approval/subject";

const close = () => closeApproval("schedule");

export function ScheduleSigning({ schedule }: { schedule: string }) {
  // It follows no change by itself: what is signed is what was read.
  const { data, error, refetch } = useQuery({
    queryKey: ["schedule request", schedule],
    queryFn: () => ensureSetUp().then(() => commands.scheduleRequest(schedule)),
    gcTime: 0,
  });
  if (data && !error)
    return <Form key={data.seen} schedule={schedule} shown={data} onStale={() => void refetch()} />;
  return <Opening error={error} />;
}

function Opening({ error }: { error?: unknown }) {
  return (
    <Dialog title="Sign the schedule" size="large" onClose={close}>
      {error ? <ErrorNotice error={error} /> : <Loading />}
    </Dialog>
  );
}

const MOST_MINUTES = 365 * 24 * 60;

function Form({
  schedule,
  shown,
  onStale,
}: {
  schedule: string;
  shown: ScheduleRequest;
  onStale: () => void;
}) {
  const { request } = shown;
  const [choices, setChoices] = useState({ ...DEFAULT_CHOICES, inputs: shown.inputs });
  const [until, setUntil] = useState(shown.until);
  const [typedRuns, setRuns] = useState<number | null>(null);
  const [cost, setCost] = useState<string | null>(null);
  const [minutes, setMinutes] = useState<number | null>(null);
  const due = useQuery({
    queryKey: ["times until", schedule, until],
    queryFn: () => commands.timesUntil(schedule, until),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const runs = typedRuns ?? due.data ?? 0;
  const choose = (change: Partial<Choices>) => setChoices((before) => ({ ...before, ...change }));
  const budget = {
    max_steps: null,
    max_cost: cost,
    max_wall_time: minutes && minutes * 60_000,
  };
  const allowance = { until, budget, choices: { ...choices, runs } };
  const { data: signing, isPending: isJudging } = useSigning(request.plan, request.version.number, choices);
  const changes = useChangesSince(request.plan, request.version.number);
  const hasOpened = useOnceTrue(!changes.isPending && !isJudging);
  const sign = useAction(
    () => withKey("sign this schedule", () => commands.signSchedule(schedule, allowance, shown.seen)),
    {
      inline: true,
      onSuccess({ state }) {
        toast(
          state === "live"
            ? "Signed. It now runs by itself."
            : "Signed. Now send it to the others who must sign.",
        );
        if (state === "live") close();
      },
    },
  );
  if (!hasOpened) return <Opening />;
  const isReady =
    due.isSuccess && !due.isPlaceholderData && runs > 0 && !request.obstacle && choices.scope?.length !== 0;
  const footer = (
    <>
      <Input
        className={css.note}
        aria-label="Note"
        placeholder="Add a note"
        value={choices.note}
        onValue={(note) => choose({ note })}
      />
      <Button onClick={close}>Not now</Button>
      <SendButton
        signing={signing}
        name={request.plan}
        disabled={!isReady}
        send={(sending) => commands.sendSchedule(schedule, allowance, shown.seen, sending)}
        onSent={close}
      />
      <Button variant="primary" disabled={!isReady} busy={sign.isPending} onClick={() => sign.mutate()}>
        Sign the schedule
      </Button>
    </>
  );
  const title = (
    <>
      Let “{reveal(request.version.title)}” run by itself{" "}
      <span className={css.origin}>Version {request.version.number}</span>
    </>
  );
  return (
    <Dialog title={title} size="large" flush footer={footer} onClose={close}>
      <Stack gap={2} className={css.opening}>
        <p>
          {reveal(shown.terms.join(" "))} {shown.terms.length > 1 && "The actions below show one such run."}
        </p>
        <ErrorNotice
          error={sign.error ?? request.obstacle}
          actions={
            Boolean(sign.error) && (
              <Button small onClick={onStale}>
                Show it as it is now
              </Button>
            )
          }
        />
        <ChangesSummary plan={request.plan} version={request.version.number} changes={changes} />
      </Stack>
      <div className={css.columns}>
        <Stack className={css.main}>
          <Actions request={request} choices={choices} choose={choose} />
        </Stack>
        <Stack className={css.side}>
          <div className={css.pair}>
            <Field label="Last day" error={due.error && explain(due.error).message}>
              <Input placeholder="Year-month-day" value={until} onValue={setUntil} />
            </Field>
            <CountField label="Number of runs" required value={runs || null} onChange={setRuns} />
            <AmountField
              label="Cost of a run, at most"
              placeholder="As the plan says"
              value={cost}
              onChange={setCost}
            />
            <CountField
              label="Minutes, at most"
              placeholder="As the plan says"
              most={MOST_MINUTES}
              value={minutes}
              onChange={setMinutes}
            />
          </div>
          <Consequences request={request} />
          <Part label="From the plan">
            <Facts
              facts={[
                ["Budget", budgetInWords(request.budget)],
                ["Folder", <span className={css.path}>{reveal(request.folder ?? "")}</span>],
                [
                  "Files",
                  <span className={css.path}>
                    {reveal(filesInWords(request.files) || "None are signed with it")}
                  </span>,
                ],
              ]}
            />
          </Part>
          <Limits steps={workSteps(request.assessment.steps)} choices={choices} choose={choose} />
        </Stack>
      </div>
    </Dialog>
  );
}
