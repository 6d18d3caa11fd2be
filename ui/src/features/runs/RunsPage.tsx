import { OctagonX, Play, SearchX } from "lucide-react";
import { useState } from "react";
import { navigate } from "../../app/router";
import type { RunStatus, RunSummary } from "../../bindings";
import {
  Button,
  EmptyState,
  formatDuration,
  ListRow,
  Loaded,
  LongList,
  Page,
  reveal,
  Row,
  SearchInput,
  Segmented,
  Spacer,
  Stack,
  StatusBadge,
  Time,
} from "../../kit";
import { useRuns } from "./queries";
import { useStopEverything } from "./stopEverything";

const GROUPS = [
  { value: "all", label: "All" },
  { value: "open", label: "Unfinished" },
  { value: "completed", label: "Completed" },
  { value: "stopped", label: "Failed or stopped" },
] as const;
type Group = (typeof GROUPS)[number]["value"];

const GROUP_OF: Record<RunStatus, Group> = {
  running: "open",
  waiting: "open",
  paused: "open",
  interrupted: "open",
  completed: "completed",
  failed: "stopped",
  rolled_back: "stopped",
  cancelled: "stopped",
};

export function RunsPage() {
  const runs = useRuns();
  const stop = useStopEverything();
  return (
    <Page
      title="Runs"
      actions={
        <Button icon={OctagonX} busy={stop.isPending} onClick={() => stop.mutate()}>
          Stop everything
        </Button>
      }
    >
      <Loaded query={runs}>
        {(all) =>
          all.length > 0 ? (
            <Runs all={all} />
          ) : (
            <EmptyState
              icon={Play}
              title="Nothing has run yet"
              actions={<Button onClick={() => navigate({ page: "plans" })}>Go to the plans</Button>}
            >
              Approve a plan and run it. Every run is kept here, with what each step did.
            </EmptyState>
          )
        }
      </Loaded>
    </Page>
  );
}

function Runs({ all }: { all: RunSummary[] }) {
  const [group, setGroup] = useState<Group>("all");
  const [search, setSearch] = useState("");
  const words = search.toLowerCase().split(/\s+/);
  const found = all.filter(
    ({ status, title, run }) =>
      (group === "all" || GROUP_OF[status] === group) &&
      words.every((word) => run === word || title.toLowerCase().includes(word)),
  );
  return (
    <Stack gap={4}>
      <Row>
        <Segmented label="Which runs" options={GROUPS} value={group} onChange={setGroup} />
        <Spacer />
        <SearchInput label="Search runs" value={search} onValue={setSearch} />
      </Row>
      {found.length > 0 ? (
        <LongList label="Runs" items={found}>
          {(run) => <RunRow key={run.run} {...run} />}
        </LongList>
      ) : (
        <EmptyState icon={SearchX} title="No run fits">
          Try fewer words, or look among all runs.
        </EmptyState>
      )}
    </Stack>
  );
}

export function RunRow({ run, title, version, status, started_at, ended_at }: RunSummary) {
  const took = ended_at && ` · took ${formatDuration(Date.parse(ended_at) - Date.parse(started_at))}`;
  return (
    <ListRow
      icon={Play}
      title={reveal(title)}
      detail={
        <>
          Version {version} · started <Time at={started_at} />
          {took}
        </>
      }
      onOpen={() => navigate({ page: "run", run })}
    >
      <StatusBadge status={status} />
    </ListRow>
  );
}
