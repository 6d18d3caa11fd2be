import { Play } from "lucide-react";
import { navigate } from "../../shell/router";
import type { RunSummary } from "../../bindings";
import { formatDuration, ListRow, reveal, StatusBadge, Time } from "../../kit";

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
