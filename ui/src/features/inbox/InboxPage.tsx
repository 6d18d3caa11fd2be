import { useQuery } from "@tanstack/react-query";
import { CheckCheck } from "lucide-react";
import { useEffect } from "react";
import { commands, type Form, type InboxItem } from "../../bindings";
import { EmptyState, List, Loaded, LongList, Page, Section, Stack } from "../../kit";
import { BackupAlert } from "../maintenance";
import { useWaitingFiles, WaitingFileRow } from "../folders";
import { WaitingGoals } from "../goals";
import { ImportButton } from "../import";
import { UnfinishedPlannings } from "../planner";
import { OpenForms, useOpenForms } from "../questions";
import { RunRow, useRuns } from "../runs";
import { WaitingSchedules } from "../schedules";
import { WaitingTasks } from "../tasks";
import { WaitingRemote } from "../team";
import { InboxRow } from "./InboxRow";
import { useInbox } from "./queries";
import { useWaitingCount } from "./useWaitingCount";
import { Examples, Welcome } from "./Welcome";

const RECENT_RUNS = 3;
/** Someone with no more plans than there are examples is still finding their way. */
const FEW_PLANS = 3;

export function InboxPage() {
  const inbox = useInbox();
  const forms = useOpenForms().data ?? [];
  const waiting = useWaitingCount();
  const plans = useQuery({
    queryKey: ["plans", "list", "", false],
    queryFn: () => commands.plans("", false),
  });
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
              length + waiting === 0 ? (
                <>
                  <UnfinishedPlannings />
                  <WaitingTasks />
                  <Welcome />
                </>
              ) : (
                <Home items={items} forms={forms} isNew={length <= FEW_PLANS} />
              )
            }
          </Loaded>
        )}
      </Loaded>
    </Page>
  );
}

function Home({ items, forms, isNew }: { items: InboxItem[]; forms: Form[]; isNew: boolean }) {
  const runs = useRuns(RECENT_RUNS).data ?? [];
  const files = useWaitingFiles();
  const waiting = useWaitingCount();
  const recent = runs.filter(({ run }) => items.every((item) => item.run !== run));
  const isInterrupted = (item: InboxItem) => item.kind === "interrupted";
  return (
    <Stack gap={6}>
      <BackupAlert />
      <Items title="Interrupted" items={items.filter(isInterrupted)} />
      <OpenForms forms={forms} />
      <Items title="Waiting for you" items={items.filter((item) => !isInterrupted(item))} />
      <WaitingRemote />
      <WaitingTasks />
      <WaitingGoals />
      <WaitingSchedules />
      <UnfinishedPlannings />
      {files.length > 0 && (
        <Section title="Changed on disk">
          <List label="Changed on disk">
            {files.map((file) => (
              <WaitingFileRow key={file.plan} file={file} />
            ))}
          </List>
        </Section>
      )}
      {waiting === 0 && (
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

function Items({ title, items }: { title: string; items: InboxItem[] }) {
  if (items.length === 0) return null;
  return (
    <Section title={title}>
      <LongList label={title} items={items}>
        {(item) => <InboxRow key={item.run ?? item.plan} item={item} />}
      </LongList>
    </Section>
  );
}
