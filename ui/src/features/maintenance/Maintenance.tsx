import { Loaded, Stack } from "../../kit";
import { Backups } from "./Backups";
import { useMaintenance } from "./queries";
import { Retention } from "./Retention";
import { Telemetry } from "./Telemetry";

export function Maintenance() {
  return (
    <Loaded query={useMaintenance()}>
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
