import { useQuery } from "@tanstack/react-query";
import { commands } from "../../bindings";
import { isDeskError, Loaded, Section } from "../../kit";
import { BackupList } from "./Backups";

/** The way out of data that is damaged or was tampered with. For any other error it shows nothing. */
export function Recovery({ error }: { error: unknown }) {
  const backups = useQuery({ queryKey: ["known backups"], queryFn: commands.knownBackups });
  if (!isDeskError(error) || !["database_damaged", "altered"].includes(error.code)) return null;
  return (
    <Loaded query={backups}>
      {(all) => (
        <Section
          title="Go back to a backup"
          description={all.length > 0 ? "The newest loses least." : "This computer knows of none."}
        >
          <BackupList backups={all} />
        </Section>
      )}
    </Loaded>
  );
}
