import { LoaderCircle, Sparkles } from "lucide-react";
import { Badge, List, ListRow, reveal, Section, StatusBadge } from "../../kit";
import { show, usePlannings } from "./state";

/** For the inbox. One that asks is there as its questions. */
export function UnfinishedPlannings() {
  const plannings = usePlannings(null).filter(({ state }) => state !== "asking");
  if (plannings.length === 0) return null;
  return (
    <Section title="Being planned">
      <List label="Being planned">
        {plannings.map(({ planning, request, planner, notes, failure, state }) => (
          <ListRow
            key={planning}
            icon={Sparkles}
            title={request.revise ? "A revision" : reveal(request.goal)}
            detail={reveal(`${planner} · ${failure?.message ?? notes.at(-1)?.text ?? "Starting"}`)}
            onOpen={() => show({ planning })}
          >
            {state === "failed" || state === "interrupted" ? (
              <StatusBadge status={state} />
            ) : (
              <Badge tone="accent" icon={LoaderCircle}>
                Planning
              </Badge>
            )}
          </ListRow>
        ))}
      </List>
    </Section>
  );
}
