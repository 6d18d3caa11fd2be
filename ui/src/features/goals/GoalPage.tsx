import { Check, CircleCheck, CircleDashed, CircleX, FileText, Unplug, UserRound } from "lucide-react";
import type { ReactNode } from "react";
import { navigate } from "../../shell/router";
import type { Enforcement, Finding, GoalView, Holds } from "../../bindings";
import {
  Badge,
  Button,
  count,
  Disclosure,
  Facts,
  formatDuration,
  List,
  ListRow,
  Loaded,
  type Look,
  Markdown,
  Meter,
  Page,
  reveal,
  Section,
  Stack,
  StatusBadge,
} from "../../kit";
import { useTools } from "../plan/queries";
import { toolTitles } from "./form/ListFields";
import { GoalActions, Status } from "./Controls";
import { GoalBadge } from "./GoalRow";
import css from "./goals.module.css";
import { Log } from "./Log";
import { GOALS, useGoal } from "./queries";

export function GoalPage({ id }: { id: string }) {
  const query = useGoal(id);
  const view = query.data;
  return (
    <Page
      title={reveal(view?.title ?? "Goal")}
      parent={GOALS}
      meta={view && <GoalBadge goal={view} />}
      actions={view && <GoalActions view={view} />}
    >
      <Loaded query={query}>
        {(loaded) => (
          <Stack gap={5}>
            <Status view={loaded} />
            <Stages view={loaded} />
            <Budget view={loaded} />
            <Checks view={loaded} />
            <Rounds view={loaded} />
            <Bounds view={loaded} />
            <Log entries={loaded.log} />
          </Stack>
        )}
      </Loaded>
    </Page>
  );
}

function Stages({ view: { stages } }: { view: GoalView }) {
  return (
    <ol className={css.stages} aria-label="Checkpoints">
      {stages.map(({ name, reached }, at) => (
        <li key={at} data-reached={reached}>
          <span className={css.dot}>{reached && <Check />}</span>
          {reveal(name)}
          <span className="sr-only">{reached ? ": reached" : ": not reached"}</span>
        </li>
      ))}
    </ol>
  );
}

function Budget({ view: { used, definition } }: { view: GoalView }) {
  const { max_steps, max_cost, max_wall_time } = definition.budget;
  const parts = [
    ["Steps", used.steps, max_steps, (steps: number) => steps.toLocaleString("en")],
    [
      "Cost",
      Number(used.cost),
      max_cost === null ? null : Number(max_cost),
      (cost: number) => cost.toFixed(2),
    ],
    ["Time", used.time, max_wall_time, formatDuration],
  ] as const;
  return (
    <div className={css.budget} role="group" aria-label="Budget used">
      {parts.map(([label, spent, most, inWords]) => (
        <div key={label}>
          <p className="muted small">{label}</p>
          <p>
            <strong>{inWords(spent)}</strong>{" "}
            <span className="muted">{most === null ? "and no limit" : `of ${inWords(most)}`}</span>
          </p>
          <Meter share={most ? spent / most : 0} />
        </div>
      ))}
    </div>
  );
}

const HOLDS: Record<Holds, Look> = {
  yes: { label: "Holds", tone: "good", icon: CircleCheck },
  no: { label: "Does not hold", tone: "danger", icon: CircleX },
  not_yet: { label: "Not yet", tone: "neutral", icon: CircleDashed },
  unavailable: { label: "Cannot be checked", tone: "serious", icon: Unplug },
  for_a_person: { label: "A person decides", tone: "neutral", icon: UserRound },
};

function Checks({ view: { findings, definition, title } }: { view: GoalView }) {
  const found = findings ? [findings.done, ...findings.validation] : [];
  return (
    <Section title="Done when">
      <List label="Done when">
        {[definition.done_condition, ...definition.validation].map(({ text, check }, at) => {
          const unchecked: Finding = { text, holds: check ? "not_yet" : "for_a_person", evidence: "" };
          const { holds, evidence } = found.find((finding) => finding.text === text) ?? unchecked;
          const { label, ...look } = HOLDS[holds];
          return (
            <ListRow key={at} title={reveal(text || title)} detail={evidence && reveal(evidence)}>
              <Badge {...look}>{label}</Badge>
            </ListRow>
          );
        })}
      </List>
    </Section>
  );
}

function Rounds({ view: { pieces: rounds } }: { view: GoalView }) {
  if (rounds.length === 0) return null;
  return (
    <Section title="Plans and runs">
      <List label="Plans and runs">
        {rounds.map(({ plan, title, run, status, dropped }) => (
          <ListRow
            key={plan}
            icon={FileText}
            title={reveal(title)}
            detail={dropped && "No longer part of the goal"}
            onOpen={() => navigate({ page: "plan", plan })}
          >
            {run && (
              <Button small onClick={() => navigate({ page: "run", run })}>
                Open the run
              </Button>
            )}
            <StatusBadge status={status ?? "pending"} />
          </ListRow>
        ))}
      </List>
    </Section>
  );
}

function rules(texts: string[], enforcement: Enforcement[]) {
  return texts.map((text, at) => (
    <p key={at}>
      {reveal(text)} <span className="muted">· {enforcement[at]?.meaning}</span>
    </p>
  ));
}

function Bounds({ view: { definition: goal, coaching, title } }: { view: GoalView }) {
  const tools = useTools();
  const lines = (texts: string[]) => texts.map((text, at) => <p key={at}>{reveal(text)}</p>);
  const facts: [string, ReactNode][] = [
    ["Objective", goal.objective !== title && <Markdown text={goal.objective} />],
    ["Scope", goal.scope && <Markdown text={goal.scope} />],
    ["Sources", lines(goal.source_materials)],
    ["Allowed tools", reveal(toolTitles(goal.allowed_tools, tools).join(", ") || "Any")],
    ["Forbidden", rules(goal.forbidden_actions, coaching.forbidden_actions)],
    ["Asks again before", rules(goal.approval_required_for, coaching.approval_required_for)],
    ["Ready-made plans", lines(coaching.plans)],
    ["Your own log", reveal(goal.progress_log_ref)],
  ];
  const isSaid = (value: ReactNode) => (Array.isArray(value) ? value.some(Boolean) : Boolean(value));
  return (
    <Section title="Bounds">
      <Stack>
        <Facts facts={facts.filter(([, value]) => isSaid(value))} />
        {coaching.gaps.length > 0 && (
          <Disclosure label={`It lacks ${count(coaching.gaps.length, "thing")}`}>
            {lines(coaching.gaps.map((gap) => gap.advice))}
          </Disclosure>
        )}
      </Stack>
    </Section>
  );
}
