import { GitCompareArrows } from "lucide-react";
import { navigate } from "../../shell/router";
import { Button, Notice, VisibleText } from "../../kit";
import { beganBlank } from "./looks";
import { sinceWords, useBaseline, useComparison } from "./queries";
import { howMany } from "./Summary";

/** Tells the reader of a version that it differs from the one they know, until they have seen how. */
export function UnseenChanges({ plan, version }: { plan: string; version: number }) {
  const baseline = useBaseline(plan, version).data;
  const comparison = useComparison(plan, baseline?.unseen ? baseline.version : undefined, version).data;
  const worst = comparison?.changes[0];
  if (!baseline || !comparison || !worst || beganBlank(comparison)) return null;
  return (
    <Notice
      tone={worst.serious ? "caution" : "accent"}
      icon={GitCompareArrows}
      title={`${howMany(comparison)} since ${sinceWords(baseline)}`}
      actions={
        <Button small onClick={() => navigate({ page: "plan", plan, view: "changes", version })}>
          See what changed
        </Button>
      }
    >
      <VisibleText text={worst.sentence} />
    </Notice>
  );
}
