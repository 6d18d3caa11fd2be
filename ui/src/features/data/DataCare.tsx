import { useQuery } from "@tanstack/react-query";
import { commands } from "../../bindings";
import { Loaded, Stack } from "../../kit";
import { Backups } from "./Backups";
import { Retention } from "./Retention";
import { Telemetry } from "./Telemetry";

export function useCareStatus() {
  return useQuery({ queryKey: ["settings", "care"], queryFn: commands.careStatus });
}

export function DataCare() {
  return (
    <Loaded query={useCareStatus()}>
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
