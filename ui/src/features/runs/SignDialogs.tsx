import { useState } from "react";
import { type AskedCall, commands } from "../../bindings";
import {
  budgetInWords,
  ConfirmDialog,
  Field,
  Input,
  Loaded,
  LongList,
  Notice,
  RiskBadge,
  StepRow,
  useAction,
  ValueView,
  VisibleText,
} from "../../kit";
import { withKey } from "../identity";
import { useToSign } from "./queries";
import { Sentences } from "./Sentences";

interface Props {
  run: string;
  onClose: () => void;
}

/** Signs what a run waits for, shown with its real values. */
export function GoOnDialog({ run, onClose }: Props) {
  const request = useToSign("run request", run, commands.runRequest);
  const [note, setNote] = useState("");
  const sign = useAction(
    (seen: string) => withKey("let this run go on", () => commands.approveRun(run, note, seen)),
    { inline: true, onSuccess: onClose },
  );
  return (
    <ConfirmDialog
      title="Let the run go on?"
      description="Your signature covers what is shown here, for this run only."
      size="medium"
      confirm="Approve and go on"
      disabled={!request.data}
      busy={sign.isPending}
      error={sign.error}
      onConfirm={() => request.data && sign.mutate(request.data.seen)}
      onClose={onClose}
    >
      <Loaded query={request}>
        {({ waits, calls, renews, budget }) => (
          <>
            <Sentences sentences={[...new Set(waits.map((wait) => wait.message))]} />
            {calls.length > 0 && <Calls label="What will happen" calls={calls} />}
            {renews && <Notice>This renews the approval for the rest of the run, for 24 hours.</Notice>}
            {budget && (
              <Notice tone="caution" title="The budget is raised.">
                {budgetInWords(budget)}.
              </Notice>
            )}
            <Field label="Note">
              <Input value={note} onValue={setNote} />
            </Field>
          </>
        )}
      </Loaded>
    </ConfirmDialog>
  );
}

export function RollbackDialog({ run, onClose }: Props) {
  const preview = useToSign("rollback", run, commands.rollbackPreview);
  const sign = useAction(
    (seen: string) => withKey("roll this run back", () => commands.rollBack(run, seen)),
    { inline: true, onSuccess: onClose },
  );
  return (
    <ConfirmDialog
      title="Roll this run back?"
      description="These are done in this order. A file that someone has edited since is not replaced without asking."
      size="medium"
      confirm="Sign and roll back"
      disabled={!preview.data}
      busy={sign.isPending}
      error={sign.error}
      onConfirm={() => preview.data && sign.mutate(preview.data.seen)}
      onClose={onClose}
    >
      <Loaded query={preview}>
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
      </Loaded>
    </ConfirmDialog>
  );
}

function Calls({ label, calls }: { label: string; calls: AskedCall[] }) {
  return (
    <LongList label={label} items={calls}>
      {(call) => (
        <StepRow
          key={call.step}
          number={call.number}
          text={<VisibleText text={call.sentence} />}
          badges={<RiskBadge short risk={call.risk} />}
          details={call.tool && <ValueView value={call.with} />}
        />
      )}
    </LongList>
  );
}
