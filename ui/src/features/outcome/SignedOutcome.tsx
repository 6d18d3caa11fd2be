import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { commands, type OutcomeRef } from "../../bindings";
import { Loaded, Notice } from "../../kit";
import { OutcomeScreen } from "./OutcomeScreen";

/** An outcome as its signer saw it, to be read only. It fills a `Dialog` of the size `full`. */
export function SignedOutcome({ outcome }: { outcome: OutcomeRef }) {
  const [tab, setTab] = useState<string | null>(null);
  const query = useQuery({
    queryKey: ["signed outcome", outcome],
    queryFn: () => commands.outcomeSummary(outcome),
    gcTime: 0,
  });
  return (
    <Loaded query={query}>
      {(summary) =>
        summary ? (
          <OutcomeScreen summary={summary} tab={tab} onTab={setTab} />
        ) : (
          <Notice title="No outcome is kept with this signature.">
            It was given for the plan's steps, or the run's data has been erased.
          </Notice>
        )
      }
    </Loaded>
  );
}
