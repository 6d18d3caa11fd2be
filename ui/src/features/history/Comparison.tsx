import { useQuery } from "@tanstack/react-query";
import { Columns2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import {
  commands,
  type ComparedRun,
  type ComparedStep,
  type RunComparison,
  type RunDifference,
  type RunView,
} from "../../bindings";
import {
  count,
  EmptyState,
  Field,
  formatDateTime,
  formatDuration,
  humanize,
  List,
  Loaded,
  LongList,
  RealValues,
  reveal,
  Row,
  Select,
  Spacer,
  Stack,
  StatusBadge,
  STATUSES,
  Switch,
  ValueView,
} from "../../kit";
import css from "./run.module.css";

/** A run beside another of its plan: at first the one before it. */
export function CompareWith({ view: { run, plan, started_at } }: { view: RunView }) {
  const [chosen, setChosen] = useState<string | null>(null);
  const near = useQuery({
    queryKey: ["runs", "near", run],
    queryFn: async () => {
      const pages = [{ since: started_at }, { until: started_at }].map((side) =>
        commands.findRuns({ plan, ...side }, null),
      );
      return (await Promise.all(pages)).flatMap((page) => page.rows).filter((other) => other.run !== run);
    },
  });
  return (
    <Loaded query={near}>
      {(others) => {
        const before = others.find((other) => Date.parse(other.started_at) < Date.parse(started_at));
        const other = chosen ?? (before ?? others.at(-1))?.run;
        if (!other)
          return (
            <EmptyState icon={Columns2} title="This is the plan's only run">
              To compare it with a run of another plan, tick both in the list of runs.
            </EmptyState>
          );
        const options = others.map((it) => ({
          value: it.run,
          label: `${formatDateTime(it.started_at)} · version ${it.version} · ${STATUSES[it.status].label}`,
        }));
        return (
          <Stack gap={4}>
            <Field label="Compare with">
              <Select options={options} value={other} onChange={setChosen} />
            </Field>
            <Comparison first={other} second={run} />
          </Stack>
        );
      }}
    </Loaded>
  );
}

export function Comparison({ first, second }: { first: string; second: string }) {
  const query = useQuery({
    queryKey: ["runs", "comparison", first, second],
    queryFn: () => commands.compareRuns(first, second),
  });
  return <Loaded query={query}>{(comparison) => <Compared {...comparison} />}</Loaded>;
}

const FACTS: [string, (run: ComparedRun) => ReactNode][] = [
  ["Started", (run) => reveal(`${formatDateTime(run.started_at)}, by ${run.started_by}`)],
  ["Plan", (run) => reveal(`${run.title}, version ${run.version}`)],
  ["Approved by", (run) => reveal(run.approvers.join(", ") || "Nobody: it only reads")],
  ["Took", (run) => formatDuration(run.used.time)],
  ["Cost", (run) => run.used.cost],
  [
    "Outcome",
    (run) => (
      <>
        <StatusBadge status={run.status} />
        {run.failure && <p className="small">{reveal(run.failure)}</p>}
      </>
    ),
  ],
];

function Compared({ first, second, inputs, steps }: RunComparison) {
  const [withSame, setWithSame] = useState(false);
  const differing = steps.filter((step) => !step.same);
  const shown = withSame ? steps : differing;
  return (
    <RealValues>
      <Stack gap={4}>
        <List label="The two runs">
          <li className={css.entry}>
            {FACTS.map(([label, show]) => (
              <Line key={label} label={label} first={show(first)} second={show(second)} />
            ))}
            <Differences differences={inputs} />
          </li>
        </List>
        <Row>
          <h2>
            {differing.length > 0
              ? `${differing.length} of ${count(steps.length, "step")} went differently`
              : "Every step went the same way"}
          </h2>
          <Spacer />
          <Switch label="Show all steps" checked={withSame} onChange={setWithSame} />
        </Row>
        {shown.length > 0 && (
          <LongList label="Steps compared" items={shown}>
            {(step) => <Step key={step.step} {...step} />}
          </LongList>
        )}
      </Stack>
    </RealValues>
  );
}

function Step({ number, title, first, second, differences }: ComparedStep) {
  const outcome = (side: ComparedStep["first"]) =>
    side ? (
      <Row wrap>
        <StatusBadge status={side[0]} />
        {side[1] > 0 && <span className="muted small">{formatDuration(side[1])}</span>}
      </Row>
    ) : (
      <span className="muted">Not in this version</span>
    );
  return (
    <li className={css.entry}>
      <h3 className={css.title}>
        {number}. {reveal(title)}
      </h3>
      <Line label="Outcome" first={outcome(first)} second={outcome(second)} />
      <Differences differences={differences} />
    </li>
  );
}

function Differences({ differences }: { differences: RunDifference[] }) {
  return differences.map(({ path, first, second }, at) => (
    <Line
      key={at}
      label={humanize(path.join(" › "))}
      first={<ValueView value={first} />}
      second={<ValueView value={second} />}
    />
  ));
}

function Line({ label, first, second }: { label: string; first: ReactNode; second: ReactNode }) {
  return (
    <div className={css.line}>
      <span className="muted">{reveal(label)}</span>
      <div>{first}</div>
      <div>{second}</div>
    </div>
  );
}
