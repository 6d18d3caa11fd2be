import { useEffect, useState } from "react";
import { commands, events, type Stop } from "../../bindings";
import { Button, count, Dialog, ErrorNotice, Notice, Stack, toastError, useAction } from "../../kit";

/** Asks before the window closes on a run, and reports work that could not go on. */
export function CloseGuard() {
  const [runs, setRuns] = useState(0);
  useEffect(() => {
    const listeners = [
      events.closeAsked.listen(({ payload }) => setRuns(payload)),
      events.workBrokeOff.listen(({ payload }) => toastError(payload)),
    ];
    return () => listeners.forEach((listener) => void listener.then((stop) => stop()));
  }, []);
  return runs > 0 && <CloseDialog runs={runs} onKeepOpen={() => setRuns(0)} />;
}

function CloseDialog({ runs, onKeepOpen }: { runs: number; onKeepOpen: () => void }) {
  const close = useAction((stop: Stop) => commands.stopAndClose(stop), { inline: true });
  const hide = useAction(commands.hideInTray, { onSuccess: (isHidden) => isHidden && onKeepOpen() });
  const isClosing = (stop: Stop) => close.isPending && close.variables === stop;
  const footer = (
    <>
      <Button disabled={close.isPending} onClick={onKeepOpen}>
        Keep running
      </Button>
      <Button disabled={close.isPending} onClick={() => hide.mutate()}>
        Carry on in the tray
      </Button>
      <Button busy={isClosing("halt")} onClick={() => close.mutate("halt")}>
        Break off and close
      </Button>
      <Button variant="primary" busy={isClosing("pause")} onClick={() => close.mutate("pause")}>
        Finish the step and close
      </Button>
    </>
  );
  return (
    <Dialog
      title={`${count(runs, "run is", "runs are")} under way`}
      size="medium"
      footer={footer}
      onClose={() => close.isPending || onKeepOpen()}
    >
      <Stack>
        <p>
          Closing pauses the work, and the inbox offers to resume it next time. A goal goes on by itself. If
          you break a step off, you may have to check whether it happened.
        </p>
        {hide.data === false && <Notice tone="caution" title="This desktop has no tray." />}
        <ErrorNotice error={close.error} />
      </Stack>
    </Dialog>
  );
}
