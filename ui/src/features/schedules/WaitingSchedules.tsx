import { CalendarClock } from "lucide-react";
import { navigate } from "../../shell/router";
import type { ScheduleView } from "../../bindings";
import { List, ListRow, reveal, RiskBadge, Section } from "../../kit";
import { AttentionButtons } from "./AttentionButtons";
import { useSchedules } from "./queries";

/** A message about a run names its time, and needs the whole row. */
function detailOf({ words, attention }: ScheduleView) {
  return attention?.run ? attention.message : `${words} · ${attention?.message}`;
}

/** The inbox's rows for schedules. Nothing while there are none. */
export function WaitingSchedules() {
  const waiting = useSchedules().data?.filter((view) => view.attention) ?? [];
  if (waiting.length === 0) return null;
  return (
    <Section title="Schedules">
      <List label="Schedules that need you">
        {waiting.map((view) => (
          <ListRow
            key={view.schedule}
            icon={CalendarClock}
            title={reveal(view.title)}
            detail={reveal(detailOf(view))}
            onOpen={() => navigate({ page: "schedules", schedule: view.schedule })}
          >
            <RiskBadge risk={view.risk} />
            <AttentionButtons view={view} />
          </ListRow>
        ))}
      </List>
    </Section>
  );
}
