import { navigate, type RouteOf } from "../../shell/router";
import { Page, Stack, TabList, TabPanel, Tabs } from "../../kit";
import { Agents } from "../agents";
import { Connections } from "../connections";
import { Maintenance } from "../maintenance";
import { WatchedFolders } from "../folders";
import { RemoteAgents } from "../tasks";
import { People, Policy, Telling } from "../team";
import { General } from "./General";

const SECTIONS = [
  { value: "general", label: "General" },
  { value: "connections", label: "Connections" },
  { value: "folders", label: "Watched folders" },
  { value: "agents", label: "Agents" },
  { value: "people", label: "People" },
  { value: "telling", label: "Messages" },
  { value: "policy", label: "Policy" },
  { value: "data", label: "Data" },
];

export function SettingsPage({ route }: { route: RouteOf<"settings"> }) {
  return (
    <Page title="Settings" layout="narrow">
      <Stack gap={5}>
        <Tabs
          value={route.section ?? "general"}
          onChange={(section) => navigate({ ...route, section }, { replace: true })}
        >
          <TabList label="Settings" tabs={SECTIONS} />
          <TabPanel value="general">
            <General />
          </TabPanel>
          <TabPanel value="connections">
            <Connections />
          </TabPanel>
          <TabPanel value="folders">
            <WatchedFolders />
          </TabPanel>
          <TabPanel value="agents">
            <Stack gap={6}>
              <Agents />
              <RemoteAgents />
            </Stack>
          </TabPanel>
          <TabPanel value="people">
            <People />
          </TabPanel>
          <TabPanel value="telling">
            <Telling />
          </TabPanel>
          <TabPanel value="policy">
            <Policy />
          </TabPanel>
          <TabPanel value="data">
            <Maintenance />
          </TabPanel>
        </Tabs>
      </Stack>
    </Page>
  );
}
