import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CircleCheck, CircleDashed } from "lucide-react";
import { useDeferredValue } from "react";
import { create } from "zustand";
import { type Coaching, commands, type Goal, type GoalPart } from "../../../bindings";
import {
  AmountField,
  Button,
  CountField,
  ErrorNotice,
  Field,
  Notice,
  Page,
  reveal,
  Section,
  Stack,
  TextArea,
  useAction,
} from "../../../kit";
import { SpanField } from "../../editor/fields/SpanField";
import { withKey } from "../../identity";
import css from "../goals.module.css";
import { GOALS, openGoal } from "../queries";
import { CheckField, CheckList } from "./CheckFields";
import { Lines, PlanList, ToolList } from "./ListFields";

interface Draft {
  goal: Goal;
  /** What the edit started from. */
  base: Goal;
  hasBegun: boolean;
}

/** By goal, with "" for a new one. A draft outlives the page, so looking something up loses nothing. */
const useDrafts = create<Partial<Record<string, Draft>>>(() => ({}));

export function useDraft(id = "") {
  return useDrafts((drafts) => drafts[id]);
}

export function beginDraft(id: string | undefined, goal: Goal, hasBegun = false) {
  useDrafts.setState({ [id ?? ""]: { goal, base: goal, hasBegun } });
}

/** Without the lines that were added and left empty. */
function tidy(goal: Goal): Goal {
  const said = (lines: string[]) => lines.map((line) => line.trim()).filter(Boolean);
  return {
    ...goal,
    checkpoints: goal.checkpoints.filter(({ text, check }) => text.trim() || check),
    validation: goal.validation.filter(({ text, check }) => text.trim() || check),
    forbidden_actions: said(goal.forbidden_actions),
    approval_required_for: said(goal.approval_required_for),
    source_materials: said(goal.source_materials),
  };
}

export function GoalForm({ id, draft }: { id?: string; draft: Draft }) {
  const { goal, base, hasBegun } = draft;
  const set = (change: Partial<Goal>) => {
    useDrafts.setState({ [id ?? ""]: { ...draft, goal: { ...goal, ...change } } });
    if (save.isError) save.reset();
  };
  const setBudget = (change: Partial<Goal["budget"]>) => set({ budget: { ...goal.budget, ...change } });
  const coached = tidy(useDeferredValue(goal));
  const coaching = useQuery({
    queryKey: ["coaching", coached],
    queryFn: () => commands.coachGoal(coached),
    placeholderData: keepPreviousData,
    gcTime: 0,
  }).data;
  const leave = (to?: string) => {
    useDrafts.setState({ [id ?? ""]: undefined });
    if (to !== id) openGoal(to);
  };
  const save = useAction(
    async () => {
      if (!id) return commands.createGoal(tidy(goal));
      const edit = () => commands.editGoal(id, tidy(goal), base);
      return (hasBegun ? withKey("change the goal", edit) : edit()).then(() => id);
    },
    { inline: true, onSuccess: leave },
  );
  const actions = (
    <>
      <Button onClick={() => leave(id)}>Discard</Button>
      <Button variant="primary" busy={save.isPending} onClick={() => save.mutate()}>
        {id ? "Save changes" : "Create goal"}
      </Button>
    </>
  );
  const meanings = (list: "forbidden_actions" | "approval_required_for") => (text: string) =>
    coaching?.[list][coached[list].indexOf(text.trim())];
  return (
    <Page title={id ? "Edit the goal" : "New goal"} parent={id ? GOALS : undefined} actions={actions}>
      <div className={css.form}>
        <Stack gap={6}>
          <Stack gap={4}>
            <Field
              label="Objective"
              hint={hasBegun && "Changing it stops the work under way, and starts the checkpoints again."}
            >
              <TextArea
                autoFocus
                rows={2}
                placeholder="Find the top five causes of November's escalations"
                value={goal.objective}
                onValue={(objective) => set({ objective })}
              />
            </Field>
            <Field label="Scope">
              <TextArea
                rows={2}
                placeholder="What is included, and what is left out"
                value={goal.scope}
                onValue={(scope) => set({ scope })}
              />
            </Field>
          </Stack>
          <Section title="Done when" description="A check or a person decides. The worker's word never does.">
            <CheckField
              label="Done condition"
              value={goal.done_condition}
              onChange={(done_condition) => set({ done_condition })}
            />
          </Section>
          <Section title="Validation" description="Checked after every round. All must hold at the end.">
            <CheckList
              noun="validation"
              value={goal.validation}
              onChange={(validation) => set({ validation })}
            />
          </Section>
          <Section title="Sources" description="Files in the working folder, or connections.">
            <Lines
              noun="source"
              example="reports/export.csv"
              value={goal.source_materials}
              onChange={(source_materials) => set({ source_materials })}
            />
          </Section>
          <Section title="Allowed tools">
            <ToolList value={goal.allowed_tools} onChange={(allowed_tools) => set({ allowed_tools })} />
          </Section>
          <Section title="Forbidden actions" description="Refused even in an approved plan.">
            <Lines
              noun="forbidden action"
              example="Contact customers"
              meaning={meanings("forbidden_actions")}
              value={goal.forbidden_actions}
              onChange={(forbidden_actions) => set({ forbidden_actions })}
            />
          </Section>
          <Section title="Ask again before" description="Such a step takes a signature of its own.">
            <Lines
              noun="action to approve"
              example="Deleting files"
              meaning={meanings("approval_required_for")}
              value={goal.approval_required_for}
              onChange={(approval_required_for) => set({ approval_required_for })}
            />
          </Section>
          <Section
            title="Budget"
            description="For all of its planning and runs. Waiting for people does not count."
          >
            <div className={css.limits}>
              <CountField
                label="Most steps"
                placeholder="No limit"
                most={1_000_000}
                value={goal.budget.max_steps}
                onChange={(max_steps) => setBudget({ max_steps })}
              />
              <AmountField
                label="Most cost"
                placeholder="No limit"
                value={goal.budget.max_cost}
                onChange={(max_cost) => setBudget({ max_cost })}
              />
              <SpanField
                label="Most time"
                value={goal.budget.max_wall_time}
                onChange={(max_wall_time) => setBudget({ max_wall_time })}
              />
            </div>
          </Section>
          <Section
            title="Checkpoints"
            description="It reports at each. One of your own is reached with each finished round."
          >
            <Lines
              noun="checkpoint"
              example="Draft written"
              value={goal.checkpoints.map(({ text }) => text)}
              onChange={(texts) =>
                set({
                  checkpoints: texts.map((text, at) => {
                    const isSameList = texts.length === goal.checkpoints.length;
                    const was = isSameList
                      ? goal.checkpoints[at]
                      : goal.checkpoints.find((it) => it.text === text);
                    return { reads: [], check: null, ...was, text };
                  }),
                })
              }
            />
          </Section>
          <Section
            title="Ready-made plans"
            description="Carried out in order, before a planner is asked. The goal keeps its own copy."
          >
            <PlanList
              titles={coaching?.plans ?? []}
              value={goal.plans}
              onChange={(plans) => set({ plans })}
            />
          </Section>
        </Stack>
        <aside className={css.coach} aria-label="What the goal lacks">
          <ErrorNotice error={save.error} />
          {coaching && (
            <Coach coaching={coaching} showsProblems={!save.error && Boolean(goal.objective.trim())} />
          )}
        </aside>
      </div>
    </Page>
  );
}

const PARTS: Record<GoalPart, string> = {
  objective: "One objective",
  scope: "A bounded scope",
  stopping_condition: "A stopping condition",
  validation: "A way to validate",
  sources: "Sources",
  allowed_tools: "Allowed tools",
  forbidden_actions: "Forbidden actions",
  budget: "A budget",
  checkpoints: "Checkpoints",
};

function Coach({
  coaching: { gaps, problems },
  showsProblems,
}: {
  coaching: Coaching;
  showsProblems: boolean;
}) {
  return (
    <>
      {showsProblems &&
        problems.slice(0, 1).map(({ message, hint }) => (
          <Notice key={message} tone="caution" title={reveal(message)}>
            {reveal(hint)}
          </Notice>
        ))}
      <h2>{gaps.length > 0 ? "What it still lacks" : "It has all that a goal needs"}</h2>
      <ul>
        {Object.entries(PARTS).map(([part, label]) => {
          const gap = gaps.find((it) => it.part === part);
          return (
            <li key={part} data-tone={gap ? "neutral" : "good"}>
              {gap ? <CircleDashed /> : <CircleCheck />}
              <div>
                {label}
                {gap ? <p className="muted small">{gap.advice}</p> : <span className="sr-only">: yes</span>}
              </div>
            </li>
          );
        })}
      </ul>
    </>
  );
}
