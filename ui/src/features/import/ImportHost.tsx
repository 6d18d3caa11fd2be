import { listen } from "@tauri-apps/api/event";
import { FileDown, FolderOpen, Import } from "lucide-react";
import { useEffect, useState } from "react";
import { useRoute } from "../../shell/router";
import { Button, ConfirmDialog, Field, TextArea, toastError, onDemand } from "../../kit";
import { useCommands } from "../palette";
import { FileDialog } from "./FileDialog";
import { chooseFiles } from "./files";
import css from "./import.module.css";
import { openFiles, useOpenedFiles } from "./opened";
import { OriginalDialog } from "./PlanFile";
import { askForPlan, preview, useImport } from "./state";

const PreviewDialog = onDemand(async () => (await import("./PreviewDialog")).PreviewDialog);

export function ImportButton() {
  return (
    <Button icon={Import} onClick={askForPlan}>
      Import
    </Button>
  );
}

/** Takes files that are dropped and plans that are pasted, and shows the import's dialogs. */
export function ImportHost({ onPlan }: { onPlan: (goal: string) => void }) {
  const { asking, pending, original } = useImport();
  const isHovering = useDrops();
  usePastes();
  useOpenedFiles();
  useCommands([
    { id: "plan.import", title: "Import a plan…", icon: Import, shortcut: "mod+o", run: askForPlan },
  ]);
  const [first] = pending;
  return (
    <>
      {asking && <AskDialog />}
      {first && (
        <PreviewDialog key={first.key} pending={first} waiting={pending.length - 1} onPlan={onPlan} />
      )}
      {original && <OriginalDialog {...original} />}
      <FileDialog />
      {isHovering && (
        <div className={css.drop} role="status">
          <FileDown />
          Drop a plan or a spreadsheet
        </div>
      )}
    </>
  );
}

/** Whether a file is being held over the window. */
function useDrops() {
  const [isHovering, setHovering] = useState(false);
  useEffect(() => {
    const listeners = Promise.all([
      listen<{ paths: string[] }>("tauri://drag-enter", ({ payload }) =>
        setHovering(payload.paths.length > 0),
      ),
      listen("tauri://drag-leave", () => setHovering(false)),
      listen<{ paths: string[] }>("tauri://drag-drop", ({ payload }) => {
        setHovering(false);
        openFiles(payload.paths);
      }),
    ]);
    return () => void listeners.then((all) => all.forEach((stop) => stop()), toastError);
  }, []);
  return isHovering;
}

/** A paste into a field, a dialog or the editor is meant for that. */
function usePastes() {
  const isListening = useRoute(({ page }) => page === "inbox" || page === "plans");
  useEffect(() => {
    if (!isListening) return;
    const paste = (event: ClipboardEvent) => {
      const isTaken =
        document.activeElement?.closest("input, textarea") ?? document.querySelector("[role=dialog]");
      const text = event.clipboardData?.getData("text/plain") ?? "";
      if (isTaken || !text.trim()) return;
      event.preventDefault();
      preview([{ kind: "pasted", text }]);
    };
    document.addEventListener("paste", paste);
    return () => document.removeEventListener("paste", paste);
  }, [isListening]);
}

function AskDialog() {
  const text = useImport((state) => state.pasted);
  const setText = (pasted: string) => useImport.setState({ pasted });
  return (
    <ConfirmDialog
      title="Import a plan"
      description="From an agent, a Word document or a spreadsheet, just as it is. You see it before anything is kept."
      size="medium"
      confirm="Preview"
      disabled={!text.trim()}
      onConfirm={() => preview([{ kind: "pasted", text }])}
      onClose={() => useImport.setState({ asking: false })}
    >
      <div className={css.target}>
        <Button icon={FolderOpen} onClick={() => chooseFiles()}>
          Choose a file…
        </Button>
        <p className="muted small">or drop one anywhere on this window</p>
      </div>
      <Field
        label="Or paste the plan"
        hint="A whole chat answer is fine, and so are rows copied from a spreadsheet."
      >
        <TextArea className={css.paste} rows={8} value={text} onValue={setText} spellCheck={false} />
      </Field>
    </ConfirmDialog>
  );
}
