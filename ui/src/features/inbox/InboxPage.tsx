import { CheckCheck } from "lucide-react";
import { useEffect } from "react";
import type { InboxItem } from "../../bindings";
import { EmptyState, List, Loaded, Page, Section, Stack } from "../../kit";
import { ImportButton } from "../import";
import { usePlans } from "../plan/queries";
import { PlanningsUnderWay } from "../planner";
import { RunRow, useRuns } from "../runs";
import { TasksUnderWay } from "../tasks";
import { InboxSection } from "./InboxSection";
import { SECTIONS } from "./kinds";
import { useInboxQuery } from "./queries";
import { Examples, Welcome } from "./Welcome";

const RECENT_RUNS = 3;
/** Someone with no more plans than there are examples is still finding their way. */
const FEW_PLANS = 3;

/** An inbox that takes longer than this to read does not hold the window up. */
const LONGEST_WAIT = 250;

/** Reads the first page before anything is shown, so that the window is drawn once and not twice. */
export function ReadInboxAhead({ onRead }: { onRead: () => void }) {
  const isPending = [useInboxQuery(), usePlans(), useRuns(RECENT_RUNS)].some((query) => query.isPending);
  useEffect(() => {
    const timer = setTimeout(onRead, isPending ? LONGEST_WAIT : 0);
    return () => clearTimeout(timer);
  }, [isPending, onRead]);
  return null;
}

export function InboxPage() {
  const [inbox, plans] = [useInboxQuery(), usePlans()];
  const isUsable = inbox.isSuccess && plans.isSuccess;
  // The launch benchmark reads this mark.
  useEffect(() => {
    if (isUsable) requestAnimationFrame(() => performance.mark("usable"));
  }, [isUsable]);
  return (
    <Page title="Inbox">
      <Loaded query={inbox}>
        {(items) => (
          <Loaded query={plans}>
            {({ length }) =>
              length + items.length === 0 ? (
                <>
                  <PlanningsUnderWay />
                  <TasksUnderWay />
                  <Welcome />
                </>
              ) : (
                <Home items={items} isNew={length <= FEW_PLANS} />
              )
            }
          </Loaded>
        )}
      </Loaded>
    </Page>
  );
}

function Home({ items, isNew }: { items: InboxItem[]; isNew: boolean }) {
  const runs = useRuns(RECENT_RUNS).data ?? [];
  const recent = runs.filter(({ run }) => items.every((item) => item.id !== run));
  return (
    <Stack gap={6}>
      {SECTIONS.map((title) => (
        <InboxSection key={title} title={title} />
      ))}
      <TasksUnderWay />
      <PlanningsUnderWay />
      {items.length === 0 && (
        <EmptyState icon={CheckCheck} title="Nothing waits for you" actions={<ImportButton />}>
          Plans to approve and runs that need an answer arrive here. To bring a plan in, drop its file on this
          window.
        </EmptyState>
      )}
      {recent.length > 0 && (
        <Section title="Recent runs">
          <List label="Recent runs">
            {recent.map((run) => (
              <RunRow key={run.run} {...run} />
            ))}
          </List>
        </Section>
      )}
      {isNew && <Examples />}
    </Stack>
  );
}
