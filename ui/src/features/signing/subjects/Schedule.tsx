import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type Budget, type Choices, commands, type ScheduleRequest, type Signing } from "../../../bindings";
import {
  AmountField,
  CountField,
  explain,
  Facts,
  Field,
  Input,
  reveal,
  toast,
  useOnceTrue,
} from "../../../kit";
import { DEFAULT_BUDGET, DEFAULT_CHOICES, MOST_MINUTES, type SubjectProps, workSteps } from "../../approval";
import { ChangesSummary, useChangesSince } from "../../changes";
import { ensureSetUp } from "../../identity";
import { Actions } from "../Actions";
import { ApprovalDialog } from "../ApprovalDialog";
import { Consequences } from "../Consequences";
import { Limits } from "../Limits";
import { Part } from "../Part";
import { usePlanSigning, useReadOnce } from "../queries";
import css from "../signing.module.css";
import { boundFacts } from "../Terms";

const MINUTE = 60_000;

/** A schedule's standing approval. */
export function Schedule({ subject: { schedule }, onClose }: SubjectProps<"schedule">) {
  const { shown, error, readAgain } = useReadOnce(() =>
    ensureSetUp().then(() => commands.scheduleRequest(schedule)),
  );
  if (!shown) return <ApprovalDialog error={error} onClose={onClose} />;
  return <Form key={shown.seen} schedule={schedule} shown={shown} readAgain={readAgain} onClose={onClose} />;
}

/** The policy was asked about one run of the plan. Its rules hold for the schedule too, but not its signatures. */
function forSchedule({ policy, obstacle, ...signing }: Signing): Signing {
  return {
    ...signing,
    policy: {
      ...policy,
      signed: [],
      yet_to_sign: [],
      rules: policy.rules.map((rule) => (rule.state === "denies" ? rule : { ...rule, detail: "" })),
    },
    obstacle: obstacle?.code === "own_version" ? obstacle : null,
  };
}

interface Props {
  schedule: string;
  shown: ScheduleRequest;
  readAgain: () => void;
  onClose: () => void;
}

function Form({ schedule, shown, readAgain, onClose }: Props) {
  const { request, terms, seen } = shown;
  const { plan, version } = request;
  const [chosen, setChosen] = useState({
    choices: { ...DEFAULT_CHOICES, inputs: shown.inputs },
    until: shown.until,
    typedRuns: null as number | null,
    budget: DEFAULT_BUDGET,
  });
  const { choices, until, typedRuns, budget } = chosen;
  const set = (change: Partial<typeof chosen>) => setChosen((before) => ({ ...before, ...change }));
  const choose = (change: Partial<Choices>) =>
    setChosen((it) => ({ ...it, choices: { ...it.choices, ...change } }));
  const limit = (change: Partial<Budget>) =>
    setChosen((it) => ({ ...it, budget: { ...it.budget, ...change } }));
  const due = useQuery({
    queryKey: ["times until", schedule, until],
    queryFn: () => commands.timesUntil(schedule, until),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const { signing, isJudging } = usePlanSigning(plan, version.number, choices);
  const changes = useChangesSince(plan, version.number);
  const hasOpened = useOnceTrue(!changes.isPending && !isJudging);
  if (!hasOpened) return <ApprovalDialog onClose={onClose} />;

  const runs = typedRuns ?? due.data ?? 0;
  const allowance = { until, budget, choices: { ...choices, runs } };
  const sign = async () => {
    const { state } = await commands.signSchedule(schedule, allowance, seen);
    if (state !== "live") return toast("Signed. Now send it to the others who must sign.");
    toast("Signed. It now runs by itself.");
    onClose();
  };
  const facts = boundFacts(request);
  if (request.files.length === 0) facts.push(["Files", "None are signed with it"]);

  return (
    <ApprovalDialog
      onClose={onClose}
      toSign={{
        title: <>Let “{reveal(version.title)}” run by itself</>,
        origin: `Version ${version.number}`,
        notices: (
          <p>
            {reveal(terms.join(" "))} {terms.length > 1 && "The actions below show one such run."}
          </p>
        ),
        changes: <ChangesSummary plan={plan} version={version.number} changes={changes} />,
        outcome: <Actions request={request} choices={choices} choose={choose} />,
        terms: (
          <>
            <div className={css.pair}>
              <Field label="Last day" error={due.error && explain(due.error).message}>
                <Input placeholder="Year-month-day" value={until} onValue={(until) => set({ until })} />
              </Field>
              <CountField
                label="Number of runs"
                required
                value={runs || null}
                onChange={(typedRuns) => set({ typedRuns })}
              />
              <AmountField
                label="Cost of a run, at most"
                placeholder="As the plan says"
                value={budget.max_cost}
                onChange={(max_cost) => limit({ max_cost })}
              />
              <CountField
                label="Minutes, at most"
                placeholder="As the plan says"
                most={MOST_MINUTES}
                value={budget.max_wall_time && budget.max_wall_time / MINUTE}
                onChange={(minutes) => limit({ max_wall_time: minutes && minutes * MINUTE })}
              />
            </div>
            <Consequences {...request} />
            <Part label="From the plan">
              <Facts facts={facts} />
            </Part>
            <Limits steps={workSteps(request.assessment.steps)} choices={choices} choose={choose} />
          </>
        ),
        signing: signing && forSchedule(signing),
        isReady:
          due.isSuccess &&
          !due.isPlaceholderData &&
          runs > 0 &&
          !request.obstacle &&
          choices.scope?.length !== 0,
        obstacle: request.obstacle,
        readAgain,
        chosen,
        note: { value: choices.note, onValue: (note) => choose({ note }) },
        sendable: {
          name: plan,
          send: (sending) => commands.sendSchedule(schedule, allowance, seen, sending),
        },
        approvals: [{ label: "Sign the schedule", sign }],
        purpose: "sign this schedule",
      }}
    />
  );
}
