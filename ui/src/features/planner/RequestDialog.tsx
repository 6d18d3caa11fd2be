import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Lightbulb } from "lucide-react";
import { useDeferredValue, useState } from "react";
import { navigate } from "../../shell/router";
import { commands, type PlannerChoices, type PlanOptions, type PlanRequest } from "../../bindings";
import {
  Button,
  Clamped,
  ConfirmDialog,
  Disclosure,
  ErrorNotice,
  Field,
  Markdown,
  Notice,
  reveal,
  TextArea,
  useAction,
} from "../../kit";
import { joinCommand, splitCommand } from "../connections/typed";
import { ensureSetUp, withKey } from "../identity";
import { Options } from "./Options";
import css from "./planner.module.css";
import { PlannerField } from "./PlannerField";
import { show, usePlannerChoices, useRevisionFeedback } from "./state";

/** Asks what to plan, or what to change in the plan that `initial.revise` names. */
export function RequestDialog({ initial }: { initial: Partial<PlanRequest> }) {
  const choices = usePlannerChoices();
  const usual = useQuery({ queryKey: ["plan options"], queryFn: commands.usualPlanOptions }).data;
  if (choices.isError) return <ErrorNotice error={choices.error} />;
  return choices.data && usual && <Form initial={initial} choices={choices.data} usual={usual} />;
}

interface FormProps {
  initial: Partial<PlanRequest>;
  choices: PlannerChoices;
  usual: PlanOptions;
}

function Form({ initial, choices, usual }: FormProps) {
  const [request, setRequest] = useState<PlanRequest>({
    ...{ goal: "", constraints: "", revise: null, strategy: null, options: usual },
    ...initial,
  });
  const [command, setCommand] = useState(joinCommand(choices.command ?? []));
  const edit = (change: Partial<PlanRequest>) => setRequest({ ...request, ...change });
  const { goal, constraints, revise } = request;
  const strategy = request.strategy ?? choices.usual;
  const start = useAction(
    async () => {
      await ensureSetUp();
      if (strategy.use === "command" && command !== joinCommand(choices.command ?? []))
        await withKey("let this program plan", () => commands.setPlannerCommand(splitCommand(command)));
      return commands.startPlanning({ ...request, strategy });
    },
    { inline: true, onSuccess: (planning) => show({ planning }) },
  );
  return (
    <ConfirmDialog
      size="medium"
      title={revise ? "Revise with this feedback" : "New plan from a goal"}
      description="The planner can only read. Nothing else happens until you approve its plan."
      confirm={revise ? "Make a new version" : "Make a plan"}
      disabled={!revise && !goal.trim()}
      busy={start.isPending}
      error={start.error}
      onConfirm={() => start.mutate()}
      onClose={() => show(null)}
    >
      {revise && <Feedback plan={revise} />}
      <Field label={revise ? "Anything else to change" : "What do you want done?"}>
        <TextArea
          autoFocus
          rows={2}
          placeholder={revise ? undefined : "Archive the invoices that are paid"}
          value={goal}
          onValue={(goal) => edit({ goal })}
        />
      </Field>
      {!revise && (
        <>
          <Field label="Constraints (optional)">
            <TextArea
              rows={1}
              placeholder="Delete nothing"
              value={constraints}
              onValue={(constraints) => edit({ constraints })}
            />
          </Field>
          {goal.trim() && <Advice goal={goal} constraints={constraints} />}
        </>
      )}
      <PlannerField
        choices={choices}
        isRevision={Boolean(revise)}
        value={strategy}
        onChange={(strategy) => edit({ strategy })}
        command={command}
        onCommand={setCommand}
      />
      <Disclosure label="Options">
        <Options value={request.options} onChange={(options) => edit({ options })} />
      </Disclosure>
    </ConfirmDialog>
  );
}

function Feedback({ plan }: { plan: string }) {
  const feedback = useRevisionFeedback(plan);
  if (feedback === undefined) return null;
  return (
    <Notice title={feedback && "What reviewers asked for"}>
      {feedback ? (
        <Clamped lines={6}>
          <Markdown text={feedback} />
        </Clamped>
      ) : (
        "This version has no open comments. Say below what should change."
      )}
    </Notice>
  );
}

function Advice(typed: { goal: string; constraints: string }) {
  const [goal, constraints] = [useDeferredValue(typed.goal), useDeferredValue(typed.constraints)];
  const advice = useQuery({
    queryKey: ["advice", goal, constraints],
    queryFn: () => commands.advise(goal, constraints),
    placeholderData: keepPreviousData,
    gcTime: 0,
  }).data;
  if (!advice) return null;
  const openGoals = () => {
    show(null);
    navigate({ page: "goals" });
  };
  return (
    <Notice
      tone={advice.should_plan ? "accent" : "neutral"}
      icon={Lightbulb}
      title={advice.summary}
      actions={
        advice.fit === "goal" && (
          <Button small onClick={openGoals}>
            Open Goals
          </Button>
        )
      }
    >
      <ul className={css.points}>
        {advice.reasons.map(({ factor, text }) => (
          <li key={factor}>{reveal(text)}</li>
        ))}
      </ul>
    </Notice>
  );
}
