import { PackageCheck } from "lucide-react";
import { useState } from "react";
import { commands } from "../../bindings";
import { Button, ConfirmDialog, count, Dialog, Field, Input, Row, Stack, useAction } from "../../kit";
import { FolderField, withKey } from "../identity";
import css from "./team.module.css";

const WHOLE =
  "A folder with a readable report, the plans, the signatures, the outcomes that were signed, the people and the events, with their data. An auditor can check it on any computer.";
const OF_ROWS =
  "A folder with these rows, who signed them and what they saw of them, and the plans with their inputs. It holds no other row's data, so it cannot show what else the runs did.";

interface Scope {
  run?: string;
  /** Of the register. */
  rows?: number[];
}

/** Makes an evidence pack of one run or of some rows, or with neither of a period. */
export function EvidenceButton({ run, rows }: Scope) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button variant={rows ? "primary" : "ghost"} icon={PackageCheck} onClick={() => setAsking(true)}>
        {rows ? `Evidence for ${count(rows.length, "row")}` : "Evidence pack"}
      </Button>
      {asking && <EvidenceDialog run={run} rows={rows} onClose={() => setAsking(false)} />}
    </>
  );
}

function EvidenceDialog({ run, rows, onClose }: Scope & { onClose: () => void }) {
  const [today] = useState(() => new Date().toLocaleDateString("sv"));
  const [first, setFirst] = useState(`${today.slice(0, 8)}01`);
  const [last, setLast] = useState(today);
  const [folder, setFolder] = useState("");
  const [from, to] = run ? [null, null] : [first, last];
  const make = useAction(
    () =>
      withKey("seal the pack", () =>
        rows
          ? commands.writePackOfRows(rows, folder.trim())
          : commands.writePack(run ?? null, from, to, folder.trim()),
      ),
    { inline: true },
  );
  const showFolder = useAction(commands.reveal);
  const pack = make.data;
  if (pack) {
    return (
      <Dialog
        title="The pack is sealed"
        description={`It holds ${rows ? count(pack.rows, "row") : count(pack.runs, "run")}. Any browser shows its report.`}
        onClose={onClose}
        footer={
          <>
            <Button onClick={() => showFolder.mutate(pack.folder)}>Show folder</Button>
            <Button variant="primary" onClick={onClose}>
              Done
            </Button>
          </>
        }
      >
        <Stack gap={2}>
          <p>Give the auditor the folder and, by another way, your team's fingerprint:</p>
          <p className={css.fingerprint}>{pack.fingerprint}</p>
        </Stack>
      </Dialog>
    );
  }
  return (
    <ConfirmDialog
      title="Make an evidence pack"
      description={rows ? OF_ROWS : WHOLE}
      confirm="Make the pack"
      disabled={!folder.trim()}
      busy={make.isPending}
      error={make.error}
      onConfirm={make.mutate}
      onClose={onClose}
    >
      {!run && !rows && (
        <Row gap={3}>
          <Field label="Runs from" className={css.grow}>
            <Input value={first} onValue={setFirst} />
          </Field>
          <Field label="To" className={css.grow}>
            <Input value={last} onValue={setLast} />
          </Field>
        </Row>
      )}
      <FolderField
        label="Put it in"
        hint="Keep it out of the working folder, where plans and agents could read it."
        value={folder}
        onChange={setFolder}
      />
    </ConfirmDialog>
  );
}
