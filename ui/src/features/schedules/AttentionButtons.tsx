import { useState } from "react";
import { navigate } from "../../shell/router";
import { commands, type ScheduleView } from "../../bindings";
import { Button, onDemand, toast, useAction } from "../../kit";
import { askToSign } from "../approval";
import { JobButton } from "./JobButton";
import { useSchedules } from "./queries";

const ScheduleDialog = onDemand(async () => (await import("./ScheduleDialog")).ScheduleDialog);

/** The answers to what a schedule asks, in the inbox and on its page. */
export function AttentionButtons({ view }: { view: ScheduleView }) {
  const { schedule, attention } = view;
  const [accepting, setAccepting] = useState(false);
  const act = useAction((work: () => unknown) => Promise.resolve(work()));
  const button = (label: string, work: () => unknown, variant?: "ghost") => (
    <Button small variant={variant} disabled={act.isPending} onClick={() => act.mutate(work)}>
      {label}
    </Button>
  );
  const openRun = (run: string | null) => run && navigate({ page: "run", run });
  const sign = () => {
    navigate({ page: "schedules", schedule });
    askToSign({ kind: "schedule", schedule });
  };
  switch (attention?.kind) {
    case "proposed":
      return (
        <>
          {button("Decline", () => commands.removeSchedule(schedule).then(() => toast("Declined.")), "ghost")}
          <Button small onClick={() => setAccepting(true)}>
            Accept or edit
          </Button>
          {accepting && <ScheduleDialog view={view} onClose={() => setAccepting(false)} />}
        </>
      );
    case "missed":
      return (
        <>
          {button("Skip it", () => commands.answerMissed(schedule, false), "ghost")}
          {button("Run it now", () => commands.answerMissed(schedule, true).then(openRun))}
        </>
      );
    case "which_job":
      return <JobButton view={view}>Answer</JobButton>;
    case "held_up":
      return (
        <>
          {button("Skip this time", () => commands.answerMissed(schedule, false), "ghost")}
          {button("Open the earlier run", () => openRun(attention.run))}
        </>
      );
    case "run_failed":
      return (
        <>
          {button("Dismiss", () => commands.dismissFailedRun(schedule, attention.run ?? ""), "ghost")}
          {button("Open the run", () => openRun(attention.run))}
        </>
      );
    case "running_out":
      return button("Renew", sign);
    case "needs_signature":
      return button("Review and sign", sign);
  }
}

/** The same, for the inbox, which has only the schedule's id. */
export function ScheduleAnswers({ schedule }: { schedule: string }) {
  const view = useSchedules().data?.find((view) => view.schedule === schedule);
  return view && <AttentionButtons view={view} />;
}
