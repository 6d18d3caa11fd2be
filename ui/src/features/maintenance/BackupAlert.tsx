import { navigate } from "../../shell/router";
import { Button, Notice, reveal } from "../../kit";
import { useMaintenance } from "./queries";

/** Backups that fail unseen are found out when one is needed. */
export function BackupAlert() {
  const problem = useMaintenance().data?.backup_problem;
  if (!problem) return null;
  const open = (
    <Button small onClick={() => navigate({ page: "settings", section: "data" })}>
      Open the backups
    </Button>
  );
  return (
    <Notice tone="serious" title="The last backup could not be made." actions={open}>
      {reveal(problem)}
    </Notice>
  );
}
