import { type KeyboardEvent, useState } from "react";
import type { ChartBar, Charts as ChartData, OutcomePeriod } from "../../bindings";
import { count, formatDuration, reveal, Row, Segmented, Spacer, type Tone, Tooltip } from "../../kit";
import css from "./charts.module.css";
import { useCharts } from "./queries";
import { setQuery, useShownQuery } from "./state";

const OUTCOMES: ["completed" | "failed" | "cancelled" | "unfinished", Tone][] = [
  ["completed", "good"],
  ["failed", "danger"],
  ["cancelled", "neutral"],
  ["unfinished", "caution"],
];

const MEASURES = [
  { value: "failing", label: "Failing steps" },
  { value: "duration", label: "Duration" },
  { value: "cost", label: "Cost" },
  { value: "approval", label: "Time to approval" },
] as const;
type Measure = (typeof MEASURES)[number]["value"];

export function Charts() {
  const charts = useCharts(useShownQuery()).data;
  const [chosen, setChosen] = useState<Measure | null>(null);
  if (!charts?.runs) return null;
  const measure = chosen ?? (charts.failing_steps.length > 0 ? "failing" : "duration");
  return (
    <section aria-label="Charts" className={css.charts}>
      <Outcomes runs={charts.runs} periods={charts.outcomes} />
      <div className={css.chart}>
        <Segmented label="Chart" options={MEASURES} value={measure} onChange={setChosen} />
        <Bars {...barsOf(charts, measure)} />
      </div>
    </section>
  );
}

/** A chart is one stop for the Tab key, and the arrow keys move between its bars. */
function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const by = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  const bars = [...event.currentTarget.querySelectorAll<HTMLElement>("button:enabled")];
  if (!by) return;
  event.preventDefault();
  bars[bars.findIndex((bar) => bar === event.target) + by]?.focus();
}

const sum = (period: OutcomePeriod) => OUTCOMES.reduce((runs, [outcome]) => runs + period[outcome], 0);

function Outcomes({ runs, periods }: { runs: number; periods: OutcomePeriod[] }) {
  const most = Math.max(...periods.map(sum));
  const totals = OUTCOMES.map(([outcome, tone]) => ({
    outcome,
    tone,
    total: periods.reduce((all, period) => all + period[outcome], 0),
  })).filter(({ total }) => total > 0);
  return (
    <div className={css.chart}>
      <Row wrap gap={3} className={css.legend}>
        <h2>{count(runs, "run")}</h2>
        {totals.map(({ outcome, tone, total }) => (
          <span key={outcome} className={css.key} data-tone={tone}>
            {count(total, outcome, outcome)}
          </span>
        ))}
      </Row>
      <div role="group" aria-label="Outcomes over time" className={css.columns} onKeyDown={moveFocus}>
        {periods.map((period, at) => {
          const some = OUTCOMES.filter(([outcome]) => period[outcome] > 0);
          const text = `${period.label}: ${some.map(([it]) => count(period[it], it, it)).join(", ") || "no runs"}`;
          return (
            <Tooltip key={at} text={text}>
              <button
                type="button"
                aria-label={text}
                tabIndex={at === periods.length - 1 ? 0 : -1}
                disabled={some.length === 0}
                onClick={() => setQuery(period.query)}
              >
                {some.map(([outcome, tone]) => (
                  <span
                    key={outcome}
                    data-tone={tone}
                    style={{ height: `${(period[outcome] / most) * 100}%` }}
                  />
                ))}
              </button>
            </Tooltip>
          );
        })}
      </div>
      <Row className={css.note}>
        {periods[0]?.label}
        <Spacer />
        {periods.length > 1 && periods.at(-1)?.label}
      </Row>
    </div>
  );
}

interface BarsProps {
  bars: ChartBar[];
  tone: Tone;
  note: string;
}

function barsOf(charts: ChartData, measure: Measure): BarsProps {
  const { duration, approval_time, cost, total_cost, failing_steps } = charts;
  const timed = ({ bars, median }: typeof duration, what: string, none: string): BarsProps =>
    median === null
      ? { bars: [], tone: "accent", note: none }
      : { bars, tone: "accent", note: `The median is ${formatDuration(median)}, ${what}.` };
  switch (measure) {
    case "duration":
      return timed(duration, "not counting waits for people", "None of these runs has ended.");
    case "approval":
      return timed(approval_time, "from request to signature", "None of these runs answers a request.");
    case "cost":
      return { bars: cost.bars, tone: "accent", note: `Together they cost ${total_cost}.` };
    case "failing":
      return {
        bars: failing_steps.map((step) => ({ ...step, label: step.title })),
        tone: "danger",
        note: failing_steps.length > 0 ? "Runs in which the step failed at least once." : "No step failed.",
      };
  }
}

function Bars({ bars, tone, note }: BarsProps) {
  const most = Math.max(1, ...bars.map((bar) => bar.runs));
  const first = bars.findIndex((bar) => bar.runs > 0);
  return (
    <>
      <div role="group" aria-label="Bars" className={css.bars} data-tone={tone} onKeyDown={moveFocus}>
        {bars.map(({ label, runs, query }, at) => (
          <button
            key={at}
            type="button"

            title={query.failed_step ? `${label} (${query.failed_step.plan})` : undefined}
            tabIndex={at === first ? 0 : -1}
            disabled={runs === 0}
            onClick={() => setQuery(query)}
          >
            <span className="truncate">{reveal(label)}</span>
            <span>
              {runs > 0 && <span className={css.bar} style={{ width: `${(runs / most) * 100}%` }} />}
            </span>
            <span>
              {runs.toLocaleString("en")}
              <span className="sr-only"> {runs === 1 ? "run" : "runs"}</span>
            </span>
          </button>
        ))}
      </div>
      <p className={css.note}>{note}</p>
    </>
  );
}
