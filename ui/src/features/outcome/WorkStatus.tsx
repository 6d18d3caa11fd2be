import { useQuery } from "@tanstack/react-query";
import { LoaderCircle } from "lucide-react";
import { commands } from "../../bindings";
import { Button, ErrorNotice, Meter, Notice, reveal, Row, Spacer, Stack } from "../../kit";
import css from "./outcome.module.css";
import type { WorkingOut } from "./useWorkOut";

const ASKED_EVERY_MS = 250;

/** Stands in the headline's place until there is one. */
export function WorkStatus({ work }: { work: WorkingOut }) {
  if (work.isWorking) return <Progress ticket={work.ticket} onCancel={work.cancel} />;
  const again = (label: string) => (
    <Button small onClick={() => work.again()}>
      {label}
    </Button>
  );
  if (work.isCancelled)
    return (
      <Notice title="What will happen has not been worked out." actions={again("Work it out")}>
        Nothing can be signed until it is.
      </Notice>
    );
  return (
    Boolean(work.error) && (
      <Stack gap={2}>
        <h3 className={css.headline}>What will happen could not be worked out.</h3>
        <ErrorNotice error={work.error} actions={again("Try again")} />
      </Stack>
    )
  );
}

function Progress({ ticket, onCancel }: { ticket: string | null; onCancel: () => void }) {
  const progress = useQuery({
    queryKey: ["outcome progress", ticket],
    queryFn: () => (ticket ? commands.outcomeProgress(ticket) : null),
    refetchInterval: ASKED_EVERY_MS,
    gcTime: 0,
  }).data;
  return (
    <div className={css.lead}>
      <Row role="status">
        <LoaderCircle className="spin" />
        <h3 className={css.headline}>Working out what will happen…</h3>
        <Spacer />
        <Button small onClick={onCancel}>
          Cancel
        </Button>
      </Row>
      <Row className="muted">
        <span className="truncate">{reveal(progress?.step || "Nothing is changed or sent.")}</span>
        {progress && progress.total > 0 && (
          <>
            <div className={css.meter}>
              <Meter share={progress.done / progress.total} />
            </div>
            {progress.done.toLocaleString("en")} of {progress.total.toLocaleString("en")}
          </>
        )}
      </Row>
    </div>
  );
}
