import { X } from "lucide-react";
import type { FilterChoices, RunQuery } from "../../bindings";
import { Button, formatDateTime, formatDuration, reveal, RISKS, Row, STATUSES } from "../../kit";
import css from "./history.module.css";
import { lastDaysInWords, monthInWords } from "./Period";
import { useCharts, useFilterChoices } from "./queries";
import { DEEDS, RESULTS } from "./registerLooks";
import { clearFilters, narrow, sharedWithRegister, useShown } from "./state";

type Chip = [text: string, remove: () => void];

/** The filters in force, each of which a click takes away. */
export function Chips() {
  const { list, query: ofRuns, deeds, results } = useShown();
  const query = list === "register" ? sharedWithRegister(ofRuns) : ofRuns;
  const step = useCharts(query).data?.failing_steps[0]?.title;
  const chips = inWords(query, useFilterChoices().data, step).map(([text, without]): Chip => [
    text,
    () => narrow(without),
  ]);
  const own: Chip[] = [
    [deeds.map((deed) => DEEDS[deed].label).join(" or "), () => useShown.setState({ deeds: [] })],
    [results.map((result) => RESULTS[result].label).join(" or "), () => useShown.setState({ results: [] })],
  ];
  if (list === "register") chips.push(...own.filter(([text]) => text !== ""));
  if (chips.length === 0) return null;
  return (
    <Row wrap gap={1} className={css.chips} role="group" aria-label="Filters in force">
      {chips.map(([text, remove]) => (
        <button
          key={text}
          type="button"
          className={css.chip}
          aria-label={`Remove the filter ${text}`}
          onClick={remove}
        >
          <span className="truncate">{reveal(text)}</span>
          <X />
        </button>
      ))}
      <Button small variant="ghost" onClick={clearFilters}>
        Clear all
      </Button>
    </Row>
  );
}

type Bound<T> = T | null | undefined;

function range<T>(what: string, from: Bound<T>, below: Bound<T>, show: (value: T) => string) {
  const [start, end] = [from, below].map((bound) =>
    bound === null || bound === undefined ? "" : show(bound),
  );
  if (start && end) return `${what} ${start} to ${end}`;
  return (start && `${what} ${start} or more`) || (end && `${what} under ${end}`);
}

function inWords(query: RunQuery, choices: FilterChoices | undefined, stepTitle: string | undefined) {
  const { plan, version, goal, status, risk, tool, approver, failed_step, since, until, last_days } = query;
  const title = (all: FilterChoices["plans"] | undefined, id: string) =>
    all?.find((one) => one.id === id)?.title ?? id;
  const dates = [since && `from ${formatDateTime(since)}`, until && `before ${formatDateTime(until)}`];
  const all: [unknown, RunQuery][] = [
    [plan && `Plan: ${title(choices?.plans, plan)}`, { plan: null, version: null }],
    [version && `Version ${version}`, { version: null }],
    [goal && `Goal: ${title(choices?.goals, goal)}`, { goal: null }],
    [status?.map((one) => STATUSES[one].label).join(" or "), { status: [] }],
    [risk && `Risk: ${risk.map((one) => RISKS[one].label).join(" or ")}`, { risk: [] }],
    [tool && `Tool: ${tool}`, { tool: null }],
    [approver && `Approved by ${approver}`, { approver: null }],
    [failed_step && `Failed at: ${stepTitle ?? failed_step.step}`, { failed_step: null }],
    [last_days && lastDaysInWords(last_days), { last_days: null }],
    [
      (since ?? until) && (monthInWords(query) ?? `Date: ${dates.filter(Boolean).join(", ")}`),
      { since: null, until: null },
    ],
    [
      range("Took", query.min_duration, query.max_duration, formatDuration),
      { min_duration: null, max_duration: null },
    ],
    [range("Cost", query.min_cost, query.max_cost, String), { min_cost: null, max_cost: null }],
    [
      range("Approval took", query.min_approval_time, query.max_approval_time, formatDuration),
      { min_approval_time: null, max_approval_time: null },
    ],
  ];
  return all.filter((chip): chip is [string, RunQuery] => typeof chip[0] === "string" && chip[0] !== "");
}
