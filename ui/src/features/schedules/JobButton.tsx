import { useState } from "react";
import type { ScheduleView } from "../../bindings";
import { Button, onDemand } from "../../kit";

const JobDialog = onDemand(async () => (await import("./JobDialog")).JobDialog);

/** Opens the question whether the next run is an earlier one's job. */
export function JobButton({
  view: { schedule, question },
  children,
}: {
  view: ScheduleView;
  children: string;
}) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button small onClick={() => setOpen(true)}>
        {children}
      </Button>
      {isOpen && question && (
        <JobDialog
          key={question.run}
          schedule={schedule}
          question={question}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}
