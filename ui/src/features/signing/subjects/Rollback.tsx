import { commands } from "../../../bindings";
import { Notice, Sentences } from "../../../kit";
import type { SubjectProps } from "../../approval";
import { ApprovalDialog } from "../ApprovalDialog";
import { useReadOnce } from "../queries";
import { Calls } from "../RunRequestView";

/** The undo steps of a run. */
export function Rollback({ subject: { run }, onClose }: SubjectProps<"rollback">) {
  const { shown, error, isReady, readAgain } = useReadOnce(() => commands.rollbackPreview(run));
  if (!shown) return <ApprovalDialog error={error} onClose={onClose} />;
  return (
    <ApprovalDialog
      onClose={onClose}
      toSign={{
        title: "Roll this run back?",
        description: "The last step is undone first. You are asked before anyone's later edit is replaced.",
        outcome: (
          <>
            <Calls label="What will be undone" calls={shown.undo} />
            {shown.remains.length > 0 ? (
              <Notice tone="serious" title="This cannot be undone">
                <Sentences sentences={shown.remains} />
              </Notice>
            ) : (
              <Notice tone="good">Nothing that this run changed will remain.</Notice>
            )}
          </>
        ),
        isReady,
        readAgain,
        approvals: [
          { label: "Sign and roll back", sign: () => commands.rollBack(run, shown.seen).then(onClose) },
        ],
        purpose: "roll this run back",
      }}
    />
  );
}
