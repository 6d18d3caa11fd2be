import { useState } from "react";
import { commands } from "../../bindings";
import { ActionDialog, Button, toast } from "../../kit";

export function WithdrawButton({ approval }: { approval: string }) {
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);
  return (
    <>
      <Button small onClick={() => setAsking(true)}>
        Withdraw
      </Button>
      {asking && (
        <ActionDialog
          title="Withdraw this approval?"
          description="It starts no more runs. A run that is under way stops before its next change."
          confirm="Withdraw the approval"
          danger
          action={() => commands.revoke(approval).then(() => toast("The approval is withdrawn."))}
          onClose={close}
        />
      )}
    </>
  );
}
