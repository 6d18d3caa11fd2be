import { type ReactNode, useState } from "react";
import { type MaintenanceSettings, commands } from "../../bindings";
import { Button, Card, ConfirmDialog, Notice, reveal, Row, Spacer, Stack, useAction } from "../../kit";
import { withKey } from "../identity";
import css from "./maintenance.module.css";

export type Change = (change: Partial<MaintenanceSettings>) => void;

interface Props {
  settings: MaintenanceSettings;
  /** What holds now, in a sentence or two. */
  summary: ReactNode;
  /** Why the work last failed. */
  problem: string | null;
  /** Ends the sentences "Change …" and "Type your passphrase to change …". */
  what: string;
  children: (draft: MaintenanceSettings, change: Change) => ReactNode;
}

/** One part of the settings, and the dialog in which a change to it is signed. */
export function Setting({ settings, summary, problem, what, children }: Props) {
  const [draft, setDraft] = useState<MaintenanceSettings | null>(null);
  const close = () => setDraft(null);
  const save = useAction(
    (next: MaintenanceSettings) => withKey(`change ${what}`, () => commands.setMaintenance(next)),
    {
      inline: true,
      onSuccess: close,
    },
  );
  const open = () => {
    save.reset();
    setDraft(settings);
  };
  return (
    <Card>
      <Stack>
        <Row gap={4}>
          <div className={css.summary}>{summary}</div>
          <Spacer />
          <Button aria-label={`Change ${what}`} onClick={open}>
            Change…
          </Button>
        </Row>
        {problem && <Notice tone="serious">{reveal(problem)}</Notice>}
      </Stack>
      {draft && (
        <ConfirmDialog
          title={`Change ${what}`}
          confirm="Sign and save"
          busy={save.isPending}
          error={save.error}
          onConfirm={() => save.mutate(draft)}
          onClose={close}
        >
          {children(draft, (change) => setDraft({ ...draft, ...change }))}
        </ConfirmDialog>
      )}
    </Card>
  );
}

/** The usual numbers to choose from, and the present one if it is another. */
export function numbers(usual: number[], present: number | null, inWords: (number: number) => string) {
  const all = [...new Set([...usual, present ?? 0])].sort((a, b) => a - b);
  return all.map((number) => ({ value: String(number), label: inWords(number) }));
}
