import { LoaderCircle, Sparkles } from "lucide-react";
import { Badge, List, ListRow, reveal, Section } from "../../kit";
import { show, usePlannings } from "./state";

/** Any other that is unfinished is an item of the inbox, or its questions are. */
export function PlanningsUnderWay() {
  const plannings = usePlannings(null).filter(({ state }) => state === "working" || state === "answered");
  if (plannings.length === 0) return null;
  return (
    <Section title="Being planned">
      <List label="Being planned">
        {plannings.map(({ planning, request, planner, notes }) => (
          <ListRow
            key={planning}
            icon={Sparkles}
            title={request.revise ? "A revision" : reveal(request.goal)}
            detail={reveal(`${planner} · ${notes.at(-1)?.text ?? "Starting"}`)}
            onOpen={() => show({ planning })}
          >
            <Badge tone="accent" icon={LoaderCircle}>
              Planning
            </Badge>
          </ListRow>
        ))}
      </List>
    </Section>
  );
}
