import { OctagonX, Play } from "lucide-react";
import { navigate } from "../../app/router";
import type { RunSummary } from "../../bindings";
import { Button, formatDuration, ListRow, Page, reveal, StatusBadge, Time } from "../../kit";
import { History } from "../history";
import { EvidenceButton } from "../team";
import { useStopEverything } from "./stopEverything";

export function RunsPage() {
  const stop = useStopEverything();
  return (
    <Page
      title="Runs"
      layout="flush"
      actions={
        <>
          <EvidenceButton />
          <Button icon={OctagonX} busy={stop.isPending} onClick={() => stop.mutate()}>
            Stop everything{" "}
          </Button>
        </>
      }
    >
      <History />
    </Page>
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
