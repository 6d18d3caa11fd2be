import { useState } from "react";
import { commands } from "../../bindings";
import { Button, ConfirmDialog, toast, useAction } from "../../kit";

export function WithdrawButton({ approval }: { approval: string }) {
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);
  const withdraw = useAction(
    () => commands.revoke(approval).then(() => toast("The approval is withdrawn.")),
    { inline: true, onSuccess: close },
  );
  return (
    <>
      <Button small onClick={() => setAsking(true)}>
        Withdraw
      </Button>
      {asking && (
        <ConfirmDialog
          title="Withdraw this approval?"
          description="It starts no more runs. A run that is under way stops before its next change."
          confirm="Withdraw the approval"
          danger
          busy={withdraw.isPending}
          error={withdraw.error}
          onConfirm={withdraw.mutate}
          onClose={close}
        />
      )}
    </>
  );
}
