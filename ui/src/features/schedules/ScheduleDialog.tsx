import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { queryClient } from "../../shell/queries";
import { navigate } from "../../shell/router";
import { commands, type IfFailed, type IfMissed, type Recurrence, type ScheduleView } from "../../bindings";
import { ConfirmDialog, Field, reveal, revealAsText, Select, useAction } from "../../kit";
import { askToSign } from "../approval";
import { usePlans } from "../plan/queries";
import { InputRules } from "./InputRules";
import { SCHEDULES } from "./queries";
import css from "./schedules.module.css";
import { TimingPicker } from "./TimingPicker";

export const IF_MISSED: { value: IfMissed; label: string }[] = [
  { value: "ask", label: "Ask me" },
  { value: "run_once", label: "Run once, as soon as possible" },
  { value: "skip", label: "Skip it" },
];
export const IF_FAILED: { value: IfFailed; label: string }[] = [
  { value: "ask", label: "Ask me about the next run" },
  { value: "new_job", label: "The next run is a new job, and does everything" },
  { value: "continue", label: "The next run skips what was done" },
];
const APPROVALS = [
  { value: "standing", label: "Sign once, for many runs" },
  { value: "each", label: "Ask me each time" },
];

interface Props {
  /** The schedule to change or accept. Without it a new one is added, for `plan` or for one that is chosen here. */
  view?: ScheduleView;
  plan?: string;
  onClose: () => void;
}

export function ScheduleDialog(props: Props) {
  const zone = useQuery({ queryKey: ["zone"], queryFn: commands.localZone }).data;
  return zone && <Form {...props} zone={zone} />;
}

function Form({ view, plan: given = view?.plan, zone, onClose }: Props & { zone: string }) {
  const [plan, setPlan] = useState(given ?? null);
  const [recurrence, setRecurrence] = useState<Recurrence>(
    view?.recurrence ?? {
      timing: { cron: "0 9 * * 1-5", zone, once: null },
      inputs: {},
      if_missed: "ask",
      asks_each_time: false,
    },
  );
  const inputs = useQuery({
    queryKey: ["plans", "inputs", plan],
    queryFn: async () => (plan === null ? [] : (await commands.plan(plan, null)).content.inputs),
  }).data;
  const save = useAction(
    async (plan: string) => {
      // A later version may have dropped an input.
      const kept = Object.entries(recurrence.inputs).filter(([name]) =>
        inputs?.some((it) => it.name === name),
      );
      const wanted = { ...recurrence, inputs: Object.fromEntries(kept) };
      if (view) await commands.changeSchedule(view.schedule, wanted);
      const schedule = view?.schedule ?? (await commands.addSchedule(plan, wanted));
      const all = await commands.schedules();
      queryClient.setQueryData(SCHEDULES.queryKey, all);
      onClose();
      navigate({ page: "schedules", schedule });
      if (all.find((it) => it.schedule === schedule)?.state === "needs_signature")
        askToSign({ kind: "schedule", schedule });
    },
    { inline: true },
  );
  const change = (part: Partial<Recurrence>) => {
    setRecurrence({ ...recurrence, ...part });
    save.reset();
  };
  const isProposal = view?.state === "proposed";
  return (
    <ConfirmDialog
      title={view ? `Schedule “${revealAsText(view.title)}”` : "New schedule"}
      description={isProposal && `${revealAsText(view.added_by)} proposes these times. You can change them.`}
      size="medium"
      confirm={isProposal ? "Accept" : view || recurrence.asks_each_time ? "Save" : "Review and sign"}
      disabled={plan === null || !inputs}
      busy={save.isPending}
      error={save.error}
      onConfirm={() => plan !== null && save.mutate(plan)}
      onClose={onClose}
    >
      {!given && <PlanField plan={plan} onChange={setPlan} />}
      <TimingPicker value={recurrence.timing} onChange={(timing) => change({ timing })} />
      <InputRules inputs={inputs ?? []} rules={recurrence.inputs} onChange={(inputs) => change({ inputs })} />
      <div className={css.pair}>
        <Field label="Approval">
          <Select
            options={APPROVALS}
            value={recurrence.asks_each_time ? "each" : "standing"}
            onChange={(way) => change({ asks_each_time: way === "each" })}
          />
        </Field>
        <Field label="If a time is missed">
          <Select
            options={IF_MISSED}
            value={recurrence.if_missed}
            onChange={(if_missed) => change({ if_missed })}
          />
        </Field>
      </div>
      {!recurrence.asks_each_time && (
        <Field label="If a run does not complete">
          <Select
            options={IF_FAILED}
            value={recurrence.if_failed ?? "ask"}
            onChange={(if_failed) => change({ if_failed })}
          />
        </Field>
      )}
    </ConfirmDialog>
  );
}

function PlanField({ plan, onChange }: { plan: string | null; onChange: (plan: string) => void }) {
  const { data } = usePlans();
  const options = data?.map(({ plan, title }) => ({ value: plan, label: reveal(title) })) ?? [];
  return (
    <Field label="Plan" hint={data?.length === 0 && "There are no plans yet. Make one under Plans first."}>
      <Select options={options} value={plan} onChange={onChange} />
    </Field>
  );
}
