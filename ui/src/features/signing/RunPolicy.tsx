import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { commands } from "../../bindings";
import { Row } from "../../kit";
import { PolicyStatus } from "./PolicyStatus";
import { SendButton } from "./SendButton";

/** The rules for what a run waits for, and the way to ask others. */
export function RunPolicy({ run, leftOut, onSent }: { run: string; leftOut: number[]; onSent: () => void }) {
  const { data: signing } = useQuery({
    queryKey: [["settings", "approvals"], "signing", run, leftOut],
    queryFn: () => commands.runSigning(run, leftOut),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <>
      <PolicyStatus signing={signing} />
      {signing?.has_others && (
        <Row>
          <SendButton
            signing={signing}
            name={run}
            send={(sending) => commands.sendRunRequest(run, leftOut, sending)}
            onSent={onSent}
          />
        </Row>
      )}
    </>
  );
}
