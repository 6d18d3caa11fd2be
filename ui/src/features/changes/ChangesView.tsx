import { useQuery } from "@tanstack/react-query";
import { ArrowRight, FileDown, GitCompareArrows, History } from "lucide-react";
import { useState } from "react";
import { commands, type PlanView } from "../../bindings";
import {
  Button,
  type Choice,
  EmptyState,
  ErrorNotice,
  IconButton,
  Loaded,
  Notice,
  Row,
  Segmented,
  Select,
  Spacer,
} from "../../kit";
import { CommentsPanel, toggleComments, useCommentsOpen } from "../comments";
import { useCommands } from "../palette";
import css from "./ChangesView.module.css";
import { Compared, type Layout } from "./Compared";
import { useExportPage } from "./export";
import { sinceWords, useBaseline, useComparison } from "./queries";
import { Timeline } from "./Timeline";

const LAYOUTS = [
  { value: "tracked", label: "Tracked" },
  { value: "sides", label: "Side by side" },
  { value: "graph", label: "On the graph" },
] satisfies Choice<Layout>[];

/** From this width on, the timeline fits beside the changes. */
const ROOMY_WINDOW = 1200;

interface ChangesViewProps {
  plan: string;
  /** The version to look at first. The default is the latest. */
  version?: number;
  selected: string | null;
  onSelect: (step: string | null) => void;
}

/** A plan's Changes view. It fills its parent, which must be a flex box with a height. */
export function ChangesView({ plan, ...rest }: ChangesViewProps) {
  const latest = useQuery({
    queryKey: ["plans", plan, "latest"],
    queryFn: () => commands.plan(plan, null),
    gcTime: 0,
  });
  return <Loaded query={latest}>{(view) => <Versions key={rest.version} view={view} {...rest} />}</Loaded>;
}

function Versions({ view, version, ...selection }: Omit<ChangesViewProps, "plan"> & { view: PlanView }) {
  const { plan, versions } = view;
  const latest = view.version.number;
  // A version that arrives is offered, not shown: showing it would count as reviewing it.
  const [known, setKnown] = useState(latest);
  const [{ to, from: picked }, setPick] = useState<{ to: number; from?: number }>({ to: version ?? latest });
  const [layout, chooseLayout] = useState<Layout>("tracked");
  const [timelineWanted, setTimelineWanted] = useState(() => innerWidth >= ROOMY_WINDOW || latest === 1);
  const commentsOpen = useCommentsOpen();
  const baseline = useBaseline(plan, to);
  const from = picked ?? baseline.data?.version;
  const comparison = useComparison(plan, from, to);
  const exportPage = useExportPage(plan, to, from);

  const timelineOpen = timelineWanted && !commentsOpen;
  const toggleTimeline = () => {
    if (commentsOpen) toggleComments();
    setTimelineWanted(!timelineOpen);
  };
  const setLayout = (next: Layout) => {
    chooseLayout(next);
    // The other layouts need the whole width.
    if (next !== "tracked") setTimelineWanted(false);
  };
  const look = (number: number, since?: number) => {
    setKnown(Math.max(known, number));
    setPick({ to: number, from: since });
  };
  const exportLabel = from === undefined ? "Export this version as a page" : "Export these changes as a page";
  useCommands([
    ...LAYOUTS.map(({ value, label }) => ({
      id: `changes.${value}`,
      title: `Show the changes: ${label.toLowerCase()}`,
      icon: GitCompareArrows,
      run: () => setLayout(value),
    })),
    {
      id: "changes.timeline",
      title: "Show or hide the versions",
      icon: History,
      shortcut: "v",
      run: toggleTimeline,
    },
    { id: "changes.export", title: exportLabel, icon: FileDown, run: exportPage },
  ]);

  const options = versions
    .map(({ number }) => ({ value: String(number), label: `Version ${number}` }))
    .reverse();
  const since =
    baseline.data && baseline.data.version === from ? sinceWords(baseline.data) : `version ${from}`;
  return (
    <div className={css.view}>
      <Row className={css.bar}>
        {latest > 1 && (
          <>
            <Select
              aria-label="Compare from"
              className={css.version}
              options={options}
              value={String(from)}
              onChange={(number) => look(to, Number(number))}
            />
            <ArrowRight className="muted" />
            <Select
              aria-label="Compare to"
              className={css.version}
              options={options}
              value={String(to)}
              onChange={(number) => look(Number(number), picked)}
            />
            <Segmented label="Layout" options={LAYOUTS} value={layout} onChange={setLayout} />
          </>
        )}
        <Spacer />
        <IconButton icon={FileDown} label={exportLabel} onClick={exportPage} />
        <Button variant="ghost" icon={History} aria-expanded={timelineOpen} onClick={toggleTimeline}>
          Versions
        </Button>
      </Row>
      <div className={css.columns}>
        <div className={css.main}>
          {latest > known && (
            <div className={css.above}>
              <Notice
                tone="accent"
                title={`Version ${latest} has arrived.`}
                actions={
                  <Button small onClick={() => look(latest)}>
                    See what changed
                  </Button>
                }
              />
            </div>
          )}
          <ErrorNotice error={baseline.error} />
          {from !== undefined ? (
            <Loaded query={comparison}>
              {(loaded) => (
                <Compared
                  key={`${from} ${to}`}
                  pair={{ plan, from, to }}
                  comparison={loaded}
                  since={since}
                  layout={layout}
                  onLayout={setLayout}
                  {...selection}
                />
              )}
            </Loaded>
          ) : (
            baseline.isSuccess && (
              <EmptyState icon={GitCompareArrows} title="This is the first version">
                {latest === 1
                  ? "When the plan is edited or brought in again, you will see here what changed."
                  : "Choose another version above to compare it with."}
              </EmptyState>
            )
          )}
        </div>
        {timelineOpen && <Timeline view={view} from={from} to={to} onLook={look} />}
        <CommentsPanel plan={plan} version={to} />
      </div>
    </div>
  );
}
