import { FolderOpen, Lock, Monitor, Moon, Sun } from "lucide-react";
import { useState } from "react";
import { setAppearance, useAppearance } from "../../shell/appearance";
import { setZoom, useZoom, ZOOMS } from "../../shell/zoom";
import { commands, type Person, type Setup } from "../../bindings";
import {
  Button,
  Card,
  ConfirmDialog,
  count,
  Disclosure,
  Facts,
  Loaded,
  Notice,
  reveal,
  Row,
  Section,
  Segmented,
  Spacer,
  Stack,
  toast,
  useAction,
} from "../../kit";
import { ensureSetUp, FolderField, useSetup, withKey } from "../identity";
import { Checkup } from "./Checkup";
import css from "./General.module.css";

const APPEARANCES = [
  { value: "system", label: "System", icon: Monitor },
  { value: "light", label: "Light", icon: Sun },
  { value: "dark", label: "Dark", icon: Moon },
] as const;

const SIZES = ZOOMS.map((percent) => ({ value: String(percent), label: `${percent}%` }));

export function General() {
  const { percent } = useZoom();
  const { appearance } = useAppearance();
  return (
    <Loaded query={useSetup()}>
      {(setup) => (
        <Stack gap={5} className={css.general}>
          <Section title="You">
            <Card>{setup.person ? <You person={setup.person} /> : <Newcomer />}</Card>
          </Section>
          {setup.folder !== null && <WorkingFolder folder={setup.folder} />}
          <Section title="Appearance">
            <Row wrap gap={3}>
              <Segmented
                label="Appearance"
                options={APPEARANCES}
                value={appearance}
                onChange={setAppearance}
              />
              <Segmented
                label="Size"
                options={SIZES}
                value={String(percent)}
                onChange={(next) => setZoom(Number(next))}
              />
            </Row>
          </Section>
          <TheRecord setup={setup} />
          <Checkup />
        </Stack>
      )}
    </Loaded>
  );
}

function Newcomer() {
  const setUp = useAction(ensureSetUp);
  return (
    <Row>
      <p>To approve and run plans you need a name, a passphrase and a working folder.</p>
      <Spacer />
      <Button variant="primary" onClick={() => setUp.mutate()}>
        Set up
      </Button>
    </Row>
  );
}

function You({ person }: { person: Person }) {
  const lock = useAction(commands.lock, {
    onSuccess: () => toast("Locked. The next signature will ask for your passphrase."),
  });
  return (
    <Stack gap={2}>
      <Row>
        <div>
          <strong>{reveal(person.name)}</strong>
          <p className="muted">After you type your passphrase, you can sign for five minutes.</p>
        </div>
        <Spacer />
        <Button icon={Lock} onClick={() => lock.mutate()}>
          Lock now
        </Button>
      </Row>
      <Disclosure label="Your key, for auditors">
        <Facts
          facts={[
            ["Fingerprint", <code>{person.fingerprint}</code>],
            ["Public key", <code>{person.public_key}</code>],
          ]}
        />
      </Disclosure>
    </Stack>
  );
}

function ShowFolder({ folder }: { folder: string }) {
  const show = useAction(() => commands.reveal(folder));
  return (
    <Button icon={FolderOpen} onClick={() => show.mutate()}>
      Show
    </Button>
  );
}

function WorkingFolder({ folder }: { folder: string }) {
  const [typed, setTyped] = useState<string | null>(null);
  const close = () => setTyped(null);
  const change = useAction(
    (next: string) => withKey("change the working folder", () => commands.setFolder(next)),
    { inline: true, onSuccess: close },
  );
  return (
    <Section title="Working folder" description="Plans can change files in this folder and nowhere else.">
      <Card>
        <Row>
          <p>{reveal(folder)}</p>
          <Spacer />
          <ShowFolder folder={folder} />
          <Button onClick={() => setTyped(folder)}>Change…</Button>
        </Row>
      </Card>
      {typed !== null && (
        <ConfirmDialog
          title="Change the working folder"
          description="Plans that were approved for the old folder will need a new approval."
          confirm="Change the folder"
          disabled={!typed.trim()}
          busy={change.isPending}
          error={change.error}
          onConfirm={() => change.mutate(typed)}
          onClose={close}
        >
          <FolderField label="Working folder" value={typed} onChange={setTyped} />
        </ConfirmDialog>
      )}
    </Section>
  );
}

function TheRecord({ setup }: { setup: Setup }) {
  const verify = useAction(commands.verify);
  const result = verify.data;
  return (
    <Section
      title="The record"
      description="Every version, signature and run is kept on this computer, sealed so that a later change shows."
    >
      <Card>
        <Stack>
          <Row>
            <p>{reveal(setup.data_folder)}</p>
            <Spacer />
            <ShowFolder folder={setup.data_folder} />
            <Button busy={verify.isPending} onClick={() => verify.mutate()}>
              Check the record
            </Button>
          </Row>
          {result?.ok && (
            <Notice tone="good" title="The record is intact.">
              {count(result.events, "entry", "entries")} and every signature were checked.
            </Notice>
          )}
          {result && !result.ok && (
            <Notice tone="danger" title="The record was changed outside Countersign.">
              <ul>
                {result.problems.map((problem) => (
                  <li key={problem}>{reveal(problem)}</li>
                ))}
              </ul>
              <p>
                What was changed will not run. Restore this folder from a backup, and find out who had access
                to it.
              </p>
            </Notice>
          )}
        </Stack>
      </Card>
    </Section>
  );
}
