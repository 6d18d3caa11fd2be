import { Loaded, Stack } from "../../kit";
import { Backups } from "./Backups";
import { useCareStatus } from "./queries";
import { Retention } from "./Retention";
import { Telemetry } from "./Telemetry";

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
