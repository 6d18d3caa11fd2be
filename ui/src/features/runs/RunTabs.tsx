import { type ReactNode, useState } from "react";
import type { RunView } from "../../bindings";
import { Stack, TabList, TabPanel, Tabs } from "../../kit";
import { Report } from "./Report";
import { RunGraph } from "./RunGraph";
import { CompareWith } from "../history/Comparison";
import { Ledger } from "../history/Ledger";
import { Timeline } from "../history/Timeline";

const TABS = [
  { value: "steps", label: "Steps" },
  { value: "graph", label: "Graph" },
  { value: "report", label: "Report" },
  { value: "timeline", label: "Timeline" },
  { value: "ledger", label: "Approved and executed" },
  { value: "compare", label: "Compare" },
];

/** The ways to look at one run. The children are its steps. */
export function RunTabs({ view, children }: { view: RunView; children: ReactNode }) {
  const [tab, setTab] = useState("steps");
  const tabs = TABS.filter(({ value }) => value !== "report" || view.steps.some((step) => step.repeated));
  return (
    <Tabs value={tab} onChange={setTab}>
      <TabList label="Views of the run" tabs={tabs} />
      <TabPanel value="steps">
        <Stack gap={4}>{children}</Stack>
      </TabPanel>
      <TabPanel value="graph">
        <RunGraph view={view} />
      </TabPanel>
      <TabPanel value="report">
        <Report run={view.run} />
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
