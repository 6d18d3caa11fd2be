import { useQuery } from "@tanstack/react-query";
import { commands } from "../../bindings";
import { Loaded, Stack } from "../../kit";
import { Backups } from "./Backups";
import { Retention } from "./Retention";
import { Telemetry } from "./Telemetry";

export function DataCare() {
  return (
    <Loaded query={useQuery({ queryKey: ["settings", "care"], queryFn: commands.careStatus })}>
      {(status) => (
        <Stack gap={5}>
          <Backups status={status} />
          <Retention status={status} />
          <Telemetry status={status} />
        </Stack>
      )}
    </Loaded>
  );
}
