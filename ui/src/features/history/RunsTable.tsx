import { Columns2, Play, SearchX } from "lucide-react";
import { useState } from "react";
import { navigate } from "../../shell/router";
import type { ListedRun } from "../../bindings";
import {
  Button,
  Checkbox,
  Dialog,
  EmptyState,
  formatDateTime,
  formatDuration,
  reveal,
  RiskBadge,
  Row,
  Spacer,
  StatusBadge,
} from "../../kit";
import { Comparison } from "./Comparison";
import css from "./history.module.css";
import { Opener, PagedList } from "./PagedList";
import { useFoundRuns } from "./queries";
import { clearFilters, isEverything, useShown, useShownQuery } from "./state";

export function RunsTable() {
  const query = useShownQuery();
  return (
    <>
      <PagedList
        label="Runs"
        pages={useFoundRuns(query)}
        filters={query}
        columns={css.runColumns}
        headings={["", "Plan", "Started", "Took", "Cost", "Approved by", "Risk", "Status"]}
        empty={isEverything(query) ? <NoRuns /> : <NothingFits what="run" />}
      >
        {(run) => <Cells run={run} />}
      </PagedList>
      <Ticked />
    </>
  );
}

function NoRuns() {
  return (
    <EmptyState
      icon={Play}
      title="Nothing has run yet"
      actions={<Button onClick={() => navigate({ page: "plans" })}>Go to the plans</Button>}
    >
      Approve a plan and run it. Every run is kept here, with what each step did.
    </EmptyState>
  );
}

export function NothingFits({ what }: { what: string }) {
  return (
    <EmptyState
      icon={SearchX}
      title={`No ${what} fits`}
      actions={<Button onClick={clearFilters}>Clear the search and filters</Button>}
    >
      Try fewer words, or take a filter away.
    </EmptyState>
  );
}

function Cells({ run }: { run: ListedRun }) {
  const ticked = useShown((shown) => shown.ticked);
  const started = formatDateTime(run.started_at);
  const others = ticked.filter((other) => other !== run.run);
  const remark = run.erased ? "Contents erased" : (run.excerpt ?? run.failure);
  return (
    <>
      <div className={css.tick}>
        <Checkbox
          hideLabel
          label={`Compare the run of ${started}`}
          checked={ticked.includes(run.run)}
          onChange={(on) => useShown.setState({ ticked: on ? [...others, run.run].slice(-2) : others })}
        />
      </div>
      <Opener
        title={run.title}
        detail={`Version ${run.version}${remark ? ` · ${remark}` : ""}`}
        onOpen={() => navigate({ page: "run", run: run.run })}
      />
      <time className={css.cell} dateTime={run.started_at}>
        {started}
      </time>
      <span className={css.cell}>{run.duration !== null && formatDuration(run.duration)}</span>
      <span className={css.cell}>{Number(run.cost) > 0 && run.cost}</span>
      <span className={css.cell}>{reveal(run.approvers.join(", "))}</span>
      <div>
        <RiskBadge short risk={run.risk} />
      </div>
      <div>
        <StatusBadge status={run.status} />
      </div>
    </>
  );
}

function Ticked() {
  const [first, second] = useShown((shown) => shown.ticked);
  const [isOpen, setIsOpen] = useState(false);
  if (!first) return null;
  return (
    <Row className={css.ticked}>
      <span role="status">{second ? "Two runs are ticked." : "Tick a second run to compare the two."}</span>
      <Spacer />
      <Button variant="ghost" onClick={() => useShown.setState({ ticked: [] })}>
        Untick
      </Button>
      <Button variant="primary" icon={Columns2} disabled={!second} onClick={() => setIsOpen(true)}>
        Compare
      </Button>
      {isOpen && second && (
        <Dialog title="Two runs compared" size="large" onClose={() => setIsOpen(false)}>
          <Comparison first={first} second={second} />
        </Dialog>
      )}
    </Row>
  );
}
