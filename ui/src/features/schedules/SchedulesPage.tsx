import { CalendarClock, Plus } from "lucide-react";
import { useState } from "react";
import { navigate, type RouteOf } from "../../shell/router";
import { Button, EmptyState, ListRow, Loaded, LongList, Page, reveal, Stack, Time } from "../../kit";
import { useCommands } from "../palette";
import { useSchedules } from "./queries";
import { ScheduleDialog } from "./ScheduleDialog";
import { SchedulePage } from "./SchedulePage";
import { StateBadge } from "./StateBadge";

export function SchedulesPage({ route }: { route: RouteOf<"schedules"> }) {
  const view = useSchedules().data?.find(({ schedule }) => schedule === route.schedule);
  return view ? <SchedulePage key={view.schedule} view={view} /> : <AllSchedules />;
}

function AllSchedules() {
  const query = useSchedules();
  const [adding, setAdding] = useState(false);
  const add = () => setAdding(true);
  useCommands([{ id: "schedule.new", title: "New schedule", icon: Plus, run: add }]);
  const button = (
    <Button variant="primary" icon={Plus} onClick={add}>
      New schedule
    </Button>
  );
  return (
    <Page title="Schedules" actions={Boolean(query.data?.length) && button}>
      <Loaded query={query}>
        {(views) =>
          views.length === 0 ? (
            <EmptyState icon={CalendarClock} title="Nothing is scheduled" actions={button}>
              Let a plan run every weekday, every month, or once at a later time. Sign once for many runs, or
              be asked each time.
            </EmptyState>
          ) : (
            <Stack>
              <LongList label="Schedules" items={views}>
                {({ schedule, title, words, recurrence, state, next: [next] }) => (
                  <ListRow
                    key={schedule}
                    icon={CalendarClock}
                    title={reveal(title)}
                    detail={`${words} · ${recurrence.timing.zone}`}
                    onOpen={() => navigate({ page: "schedules", schedule })}
                  >
                    {state === "active" && next && (
                      <span className="muted small">
                        Next <Time at={next.at} />
                      </span>
                    )}
                    <StateBadge state={state} />
                  </ListRow>
                )}
              </LongList>
              <p className="muted small">
                Schedules run while Countersign is open or in the tray. Closing the window leaves it there.
              </p>
            </Stack>
          )
        }
      </Loaded>
      {adding && <ScheduleDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}
