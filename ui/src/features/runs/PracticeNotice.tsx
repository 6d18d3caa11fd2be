import { useQuery } from "@tanstack/react-query";
import { Store } from "lucide-react";
import { commands } from "../../bindings";
import { Button, isDeskError, Notice, toast, useAction } from "../../kit";
import { ensureSetUp, withKey } from "../identity";

async function open() {
  await ensureSetUp();
  await commands.openPractice().catch((error: unknown) => {
    if (!isDeskError(error) || error.code !== "signature_needed") throw error;
    return withKey("add the practice shop's connections", commands.openPractice);
  });
}

/** For a plan that uses the practice shop, while that is closed. */
export function PracticeNotice({ plan }: { plan: string }) {
  const isOpen = useQuery({
    queryKey: ["plans", "practice", plan],
    queryFn: () => commands.practiceIsOpen(plan),
  });
  const opening = useAction(open, {
    onSuccess: () => {
      toast("The practice shop is open until you close Countersign.");
      void isOpen.refetch();
    },
  });
  return (
    isOpen.data === false && (
      <Notice
        tone="accent"
        icon={Store}
        title="This plan runs against a practice shop."
        actions={
          <Button small busy={opening.isPending} onClick={() => opening.mutate()}>
            Open the practice shop
          </Button>
        }
      >
        Its customers, payments and mail are made up, and stay on this computer.
      </Notice>
    )
  );
}
