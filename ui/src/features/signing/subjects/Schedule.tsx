import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import {
  type Budget,
  type Choices,
  commands,
  DEFAULT_BUDGET,
  type ScheduleRequest,
  type Signing,
} from "../../../bindings";
import {
  AmountField,
  count,
  CountField,
  explain,
  Facts,
  Field,
  Input,
  reveal,
  toast,
  useOnceTrue,
} from "../../../kit";
import { defaultChoices, type SubjectProps, workSteps } from "../../approval";
import { ChangesSummary, useChangesSince } from "../../changes";
import { ensureSetUp } from "../../identity";
import { OutcomeScreen } from "../../outcome";
import { Actions } from "../Actions";
import { ApprovalDialog } from "../ApprovalDialog";
import { BoundsInWords, type Raised, TotalFields, withTotals } from "../Bounds";
import { Consequences } from "../Consequences";
import { Limits, limitsInWords } from "../Limits";
import { Part } from "../Part";
import { usePlanSigning, useReadOnce } from "../queries";
import css from "../signing.module.css";
import { STEPS, stepsTab } from "../StepsTab";
import { boundFacts, scopeInWords } from "../Terms";
import { outcomeOfPlan, useOutcome } from "../useOutcome";

const MINUTE = 60_000;
const MINUTES_IN_A_YEAR = 365 * 24 * 60;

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
    completes: signing.completes && policy.rules.length === 0,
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

interface Chosen {
  choices: Choices;
  until: string;
  typedRuns: number | null;
  budget: Budget;
  raised: Raised;
}

function Form({ schedule, shown, readAgain, onClose }: Props) {
  const { request, terms, seen } = shown;
  const { plan, version } = request;
  const [chosen, setChosen] = useState<Chosen>({
    // The run that is shown is a whole one, whatever the last one left undone.
    choices: { ...defaultChoices(), inputs: shown.inputs, carry: "start_over" },
    until: shown.until,
    typedRuns: null,
    budget: DEFAULT_BUDGET,
    raised: new Map(),
  });
  const { choices, until, typedRuns, budget, raised } = chosen;
  const set = (change: Partial<Chosen>) => setChosen((before) => ({ ...before, ...change }));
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
  const outcome = useOutcome(outcomeOfPlan(request, choices));
  const changes = useChangesSince(plan, version.number);
  const hasOpened = useOnceTrue(!changes.isPending && !isJudging);
  if (!hasOpened) return <ApprovalDialog onClose={onClose} />;

  const runs = typedRuns ?? due.data ?? 0;
  const fitting = outcome.summary?.bounds;
  const bounds = fitting && withTotals(fitting, raised);
  const allowance = { until, budget, choices: { ...choices, runs, bounds } };
  const sign = async () => {
    const { state } = await commands.signSchedule(schedule, allowance, seen);
    if (state !== "live") return toast("Signed. Now send it to the others who must sign.");
    toast("Signed. It now runs by itself.");
    onClose();
  };
  const facts = boundFacts(request);
  if (request.files.length === 0) facts.push(["Files", "None are signed with it"]);
  const form = (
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
          most={MINUTES_IN_A_YEAR}
          value={budget.max_wall_time && budget.max_wall_time / MINUTE}
          onChange={(minutes) => limit({ max_wall_time: minutes && minutes * MINUTE })}
        />
        {bounds && (
          <TotalFields
            bounds={bounds}
            onChange={(currency, most) => set({ raised: new Map([...raised, [currency, most]]) })}
          />
        )}
      </div>
      <Limits steps={workSteps(request.assessment.steps)} choices={choices} choose={choose} />
    </>
  );
  const steps = stepsTab(
    <Actions request={request} choices={choices} choose={choose} />,
    <>
      <Consequences {...request} />
      <Part label="From the plan">
        <Facts facts={facts} />
      </Part>
    </>,
  );
  const limits = limitsInWords(choices.limits);

  return (
    <ApprovalDialog
      onClose={onClose}
      toSign={{
        title: <>Let “{reveal(version.title)}” run by itself</>,
        origin: `Version ${version.number}`,
        description: "Shown here is what one run would do today.",
        outcome: (
          <OutcomeScreen
            {...outcome.screen}
            // Later runs have other items, so unticking one of these would leave nothing out.
            onTick={undefined}
            premises={
              <>
                <BoundsInWords when={terms} bounds={bounds} steps={request.assessment.steps} />
                <ChangesSummary plan={plan} version={version.number} changes={changes} />
              </>
            }
            otherTabs={[steps]}
          />
        ),
        terms: {
          words: [
            scopeInWords(request, choices.scope),
            count(runs, "run"),
            `until ${until}`,
            ...(limits ? [`allowed: ${limits}`] : []),
          ],
          form,
          onChooseSteps: () => outcome.screen.onTab(STEPS),
        },
        unaccepted: outcome.screen.accepting.left,
        signing: signing && forSchedule(signing),
        isReady: outcome.isReady && due.isSuccess && !due.isPlaceholderData && runs > 0,
        obstacle: request.obstacle ?? due.error,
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
