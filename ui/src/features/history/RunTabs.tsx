import { type ReactNode, useState } from "react";
import type { RunView } from "../../bindings";
import { Stack, TabList, TabPanel, Tabs } from "../../kit";
import { CompareWith } from "./Comparison";
import { Ledger } from "./Ledger";
import { Timeline } from "./Timeline";

const TABS = [
  { value: "steps", label: "Steps" },
  { value: "timeline", label: "Timeline" },
  { value: "ledger", label: "Approved and executed" },
  { value: "compare", label: "Compare" },
];

/** The ways to look at one run. The children are its steps. */
export function RunTabs({ view, children }: { view: RunView; children: ReactNode }) {
  const [tab, setTab] = useState("steps");
  return (
    <Tabs value={tab} onChange={setTab}>
      <TabList label="Views of the run" tabs={TABS} />
      <TabPanel value="steps">
        <Stack gap={4}>{children}</Stack>
      </TabPanel>
      <TabPanel value="timeline">
        <Timeline run={view.run} />
      </TabPanel>
      <TabPanel value="ledger">
        <Ledger run={view.run} />
      </TabPanel>
      <TabPanel value="compare">
        <CompareWith view={view} />
      </TabPanel>
    </Tabs>
  );
}
