import { CalendarClock } from "lucide-react";
import { navigate } from "../../shell/router";
import { Button, Notice } from "../../kit";
import { useSchedules } from "./queries";
import { StateBadge } from "./StateBadge";

/** Tells a plan's readers that it runs by itself. */
export function PlanSchedules({ plan }: { plan: string }) {
  const views = useSchedules().data?.filter((view) => view.plan === plan && view.state !== "finished");
  return views?.map(({ schedule, words, state }) => (
    <Notice
      key={schedule}
      icon={CalendarClock}
      actions={
        <>
          <StateBadge state={state} />
          <Button small onClick={() => navigate({ page: "schedules", schedule })}>
            Open the schedule
          </Button>
        </>
      }
    >
      <strong>{words}</strong>
    </Notice>
  ));
}
