import { FileInput, FileSearch } from "lucide-react";
import { Button, Dialog, ErrorNotice, toastError } from "../../kit";
import { useCommands } from "../palette";
import { CheckEvidence } from "./CheckEvidence";
import { pickTeamFile, show, useShown } from "./files";
import { AdmitDialog, JoinDialog } from "./Joining";

/** Shows whatever file was opened last. */
export function TeamHost() {
  const { shown } = useShown();
  const close = () => show(null);
  useCommands([
    {
      id: "team-file",
      title: "Open a request, decision or card",
      icon: FileInput,
      run: () => void pickTeamFile().catch(toastError),
    },
    {
      id: "check-evidence",
      title: "Check an evidence pack",
      icon: FileSearch,
      run: () => show({ kind: "evidence" }),
    },
  ]);
  switch (shown?.kind) {
    case undefined:
      return null;
    case "card":
      return <AdmitDialog key={shown.code} card={shown} onClose={close} />;
    case "invitation":
      return <JoinDialog key={shown.code} invitation={shown} onClose={close} />;
    case "evidence":
      return <CheckEvidence onClose={close} />;
    case "refused":
      return (
        <Dialog title="This file was not used" onClose={close} footer={<Button onClick={close}>Done</Button>}>
          <ErrorNotice error={shown.error} />
        </Dialog>
      );
  }
}
