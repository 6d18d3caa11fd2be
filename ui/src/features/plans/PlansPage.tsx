import { Archive, FileText, Pencil, SearchX } from "lucide-react";
import { useState } from "react";
import { navigate } from "../../shell/router";
import {
  Badge,
  EmptyState,
  ListRow,
  Loaded,
  LongList,
  Page,
  reveal,
  RiskBadge,
  Row,
  SearchInput,
  Segmented,
  Spacer,
  Stack,
  Time,
} from "../../kit";
import { NewPlanMenu } from "../editor";
import { ImportButton } from "../import";
import { useHasDraft, usePlans } from "../plan/queries";

const AT_FIRST = 30;
const SHELVES = [
  { value: "current", label: "Current" },
  { value: "archived", label: "Archived" },
] as const;

export function PlansPage() {
  const [search, setSearch] = useState("");
  const [shelf, setShelf] = useState<"current" | "archived">("current");
  const archived = shelf === "archived";
  const plans = usePlans(search, archived);

  return (
    <Page
      title="Plans"
      actions={
        <>
          <ImportButton />
          <NewPlanMenu />
        </>
      }
    >
      <Stack gap={4}>
        <Row>
          <Segmented label="Which plans" options={SHELVES} value={shelf} onChange={setShelf} />
          <Spacer />
          <SearchInput label="Search plans" value={search} onValue={setSearch} />
        </Row>
        <Loaded query={plans}>
          {(found) =>
            found.length === 0 ? (
              <NoPlans searched={search.trim() !== ""} archived={archived} />
            ) : (
              <LongList label="Plans" items={found} atFirst={AT_FIRST}>
                {({ plan, title, version, risk, updated_at }) => (
                  <ListRow
                    key={plan}
                    icon={FileText}
                    title={reveal(title)}
                    detail={
                      <>
                        Version {version} · changed <Time at={updated_at} />
                      </>
                    }
                    onOpen={() => navigate({ page: "plan", plan })}
                  >
                    <DraftBadge plan={plan} />
                    <RiskBadge risk={risk} />
                  </ListRow>
                )}
              </LongList>
            )
          }
        </Loaded>
      </Stack>
    </Page>
  );
}

function DraftBadge({ plan }: { plan: string }) {
  return useHasDraft(plan) && <Badge icon={Pencil}>Draft</Badge>;
}

function NoPlans({ searched, archived }: { searched: boolean; archived: boolean }) {
  if (searched)
    return (
      <EmptyState icon={SearchX} title="No plan has those words">
        Try fewer words, or look among the {archived ? "current" : "archived"} plans.
      </EmptyState>
    );
  if (archived)
    return (
      <EmptyState icon={Archive} title="Nothing is archived">
        Archive a plan from its page when you no longer need it. Nothing is ever deleted.
      </EmptyState>
    );
  return (
    <EmptyState icon={FileText} title="No plans yet">
      Drop a plan file on this window, paste a plan's text, or write one with New plan.
    </EmptyState>
  );
}
