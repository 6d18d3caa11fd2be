import { OctagonX } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Page } from "../../kit";
import { History } from "../history";
import { EvidenceButton } from "../team";
import { useStopEverything } from "./stopEverything";

export function RunsPage({ problems }: { problems: ReactNode }) {
  const stop = useStopEverything();
  return (
    <Page
      title="Runs"
      layout="flush"
      actions={
        <>
          <EvidenceButton />
          <Button icon={OctagonX} busy={stop.isPending} onClick={() => stop.mutate()}>
            Stop everything
          </Button>
        </>
      }
    >
      <History problems={problems} />
    </Page>
  );
}
