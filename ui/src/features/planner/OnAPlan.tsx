import { Ban, Sparkles } from "lucide-react";
import type { Planning, PlanView } from "../../bindings";
import { Button, Disclosure, Notice, reveal, Stack, Time } from "../../kit";
import { useCommands } from "../palette";
import { Notes } from "./Notes";
import { revisePlan, show, usePlannerChoices, usePlannings, useRevisionFeedback } from "./state";

const isAtWork = ({ state }: Planning) => state === "working" || state === "answered";

/** Above a plan: what its planner was refused, and the offer to revise it. */
export function PlannerNotices({ view: { plan, version, versions, archived } }: { view: PlanView }) {
  const plannings = usePlannings(plan);
  const feedback = useRevisionFeedback(plan);
  const canRevise = version.number === versions.length && !archived;
  const revise = () => revisePlan(plan);
  useCommands(canRevise ? [{ id: "plan.revise", title: "Revise with a planner", run: revise }] : []);
  const maker = plannings.find((planning) => planning.version === version.number);
  const refused = maker?.notes.filter(({ kind }) => kind === "refused") ?? [];
  const hasPlanner = (usePlannerChoices().data?.usual.use ?? "recipes") !== "recipes";
  const atWork = plannings.find(isAtWork);
  return (
    <>
      {refused.length > 0 && (
        <Notice tone="serious" icon={Ban} title="The planner tried to act while planning, and was refused">
          {reveal(refused.map(({ text }) => text).join("; "))}. Something that it read may have told it to.
        </Notice>
      )}
      {atWork && (
        <Notice
          tone="accent"
          icon={Sparkles}
          actions={
            <Button small onClick={() => show({ planning: atWork.planning })}>
              Show progress
            </Button>
          }
        >
          {reveal(atWork.planner)} is revising this plan.
        </Notice>
      )}
      {!atWork && canRevise && hasPlanner && feedback && (
        <Notice
          icon={Sparkles}
          actions={
            <Button small onClick={revise}>
              Revise with this feedback
            </Button>
          }
        >
          A planner can turn the feedback into a new version.
        </Notice>
      )}
    </>
  );
}

/** At the foot of a plan. Nothing for one that no planner worked on. */
export function HowItWasPlanned({ plan }: { plan: string }) {
  const plannings = usePlannings(plan).filter(({ state }) => state === "planned" || state === "needs_repair");
  if (plannings.length === 0) return null;
  return (
    <Disclosure label="How this plan was made">
      {plannings.toReversed().map((planning) => (
        <Stack key={planning.planning} gap={2}>
          <p className="muted">
            {reveal(planning.planner)} made {planning.version ? `version ${planning.version}` : "a draft"}{" "}
            <Time at={planning.started_at} />
            {Number(planning.cost) > 0 && `, at a cost of ${planning.cost}`}.
          </p>
          <Notes planning={planning} />
        </Stack>
      ))}
    </Disclosure>
  );
}
