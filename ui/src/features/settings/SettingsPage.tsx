import { navigate, type RouteOf } from "../../app/router";
import { Page, Stack, TabList, TabPanel, Tabs } from "../../kit";
import { Connections } from "../connections";
import { WatchedFolders } from "../folders";
import { General } from "./General";

const SECTIONS = [
  { value: "general", label: "General" },
  { value: "connections", label: "Connections" },
  { value: "folders", label: "Watched folders" },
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
        </Tabs>
      </Stack>
    </Page>
  );
}
