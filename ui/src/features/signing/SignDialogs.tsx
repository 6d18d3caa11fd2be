import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { commands } from "../../bindings";
import { ConfirmDialog, Field, Input, isDeskError, Loaded, Notice, Sentences, useAction } from "../../kit";
import { withKey } from "../identity";
import { RunPolicy } from "./RunPolicy";
import { BatchTables, leftOutOf } from "./BatchTables";
import { Calls, RunRequestView } from "./RunRequestView";

interface SignDialogProps<T> {
  title: string;
  description: string;
  confirm: string;
  /** Ends the sentence "Type your passphrase to …". */
  purpose: string;
  read: () => Promise<T>;
  large?: boolean;
  sign: (seen: string, shown: T) => Promise<unknown>;
  onClose: () => void;
  children: (shown: T) => ReactNode;
}

/** What it shows is read once, so it cannot change under the reader's eyes, and again only after a refusal. */
function SignDialog<T extends { seen: string }>({
  purpose,
  read,
  sign,
  large,
  children,
  ...dialog
}: SignDialogProps<T>) {
  const query = useQuery({ queryKey: ["to sign", useId()], queryFn: read, gcTime: 0, staleTime: Infinity });
  const signing = useAction(
    (shown: T) =>
      withKey(purpose, () => sign(shown.seen, shown)).catch((error: unknown) => {
        if (isDeskError(error) && error.code === "stale") void query.refetch();
        throw error;
      }),
    { inline: true, onSuccess: dialog.onClose },
  );
  return (
    <ConfirmDialog
      {...dialog}
      size={large ? "large" : "medium"}
      disabled={!query.isSuccess || query.isFetching}
      busy={signing.isPending}
      error={signing.error}
      onConfirm={() => query.data && signing.mutate(query.data)}
    >
      <Loaded query={query}>{children}</Loaded>
    </ConfirmDialog>
  );
}

interface Props {
  run: string;
  onClose: () => void;
}

/** Signs what a run waits for, shown with its real values. */
export function GoOnDialog({ run, large, onClose }: Props & { large?: boolean }) {
  const [note, setNote] = useState("");
  const [chosen, setChosen] = useState<ReadonlyMap<number, boolean>>(new Map());
  return (
    <SignDialog
      title="Let the run go on?"
      description="Your signature covers what is shown here, for this run only."
      confirm="Approve and go on"
      purpose="let this run go on"
      read={() => commands.runRequest(run)}
      large={large}
      sign={(seen, { batch }) => commands.approveRun(run, batch ? leftOutOf(batch, chosen) : [], note, seen)}
      onClose={onClose}
    >
      {(request) => (
        <>
          <RunRequestView
            request={request}
            batch={
              request.batch && <BatchTables batch={request.batch} chosen={chosen} onChoose={setChosen} />
            }
            renewal="This renews the approval for the rest of the run, for 24 hours."
          />
          <RunPolicy
            run={run}
            leftOut={request.batch ? leftOutOf(request.batch, chosen) : []}
            onSent={onClose}
          />
          <Field label="Note">
            <Input value={note} onValue={setNote} />
          </Field>
        </>
      )}
    </SignDialog>
  );
}

export function RollbackDialog({ run, onClose }: Props) {
  return (
    <SignDialog
      title="Roll this run back?"
      description="The last step is undone first. You are asked before anyone's later edit is replaced."
      confirm="Sign and roll back"
      purpose="roll this run back"
      read={() => commands.rollbackPreview(run)}
      sign={(seen) => commands.rollBack(run, seen)}
      onClose={onClose}
    >
      {({ undo, remains }) => (
        <>
          <Calls label="What will be undone" calls={undo} />
          {remains.length > 0 ? (
            <Notice tone="serious" title="This cannot be undone">
              <Sentences sentences={remains} />
            </Notice>
          ) : (
            <Notice tone="good">Nothing that this run changed will remain.</Notice>
          )}
        </>
      )}
    </SignDialog>
  );
}
