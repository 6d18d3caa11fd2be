import { useState } from "react";
import type { Choices, OutcomeOf, Request } from "../../bindings";
import { useAccepting, useWorkOut, WorkStatus } from "../outcome";

/** Nothing while the request could not be signed anyway. */
export function outcomeOfPlan(
  request: Request,
  { inputs, scope, carry, again = null }: Choices,
): OutcomeOf | null {
  if (request.obstacle || request.folder === null || scope?.length === 0) return null;
  return { kind: "plan", plan: request.plan, version: request.version.number, inputs, scope, carry, again };
}

/** The outcome of an approval that is given at this computer, from working it out to what is signed. */
export function useOutcome(of: OutcomeOf | null, basis?: string) {
  const work = useWorkOut(of, basis);
  const accepting = useAccepting(work.shown);
  const [tab, onTab] = useState<string | null>(null);
  const { summary, shown, isWorking } = work;
  return {
    summary,
    /** It names every concern, so it may be signed only once `isReady`. */
    toSign: summary ? { ...summary.to_sign, concerns: summary.concerns.map(({ key }) => key) } : null,
    isReady: Boolean(summary) && !work.isTicking && accepting.left === 0,
    /** For `OutcomeScreen`. */
    screen: {
      summary: shown,
      status: !summary && of && <WorkStatus work={work} />,
      isWorking,
      accepting,
      tab,
      onTab,
      onTick: work.tick,
      onAgain: work.again,
    },
  };
}
