import { save } from "@tauri-apps/plugin-dialog";
import { Download } from "lucide-react";
import { commands, type EffectTable, type OutcomeRef } from "../../bindings";
import { IconButton, toast, toastError, useAction } from "../../kit";

export function ExportButton({ outcome, table }: { outcome: OutcomeRef; table: EffectTable }) {
  const write = useAction(async () => {
    const filters = [{ name: "CSV file", extensions: ["csv"] }];
    const file = await save({
      title: "Export the table",
      defaultPath: `${table.label.toLowerCase()}.csv`,
      filters,
    });
    if (file === null) return;
    await commands.exportOutcome(outcome, table.step, file);
    const show = () => void commands.reveal(file).catch(toastError);
    toast("The table is exported.", { label: "Show folder", onSelect: show });
  });
  return (
    <IconButton
      icon={Download}
      label="Export the table"
      busy={write.isPending}
      onClick={() => write.mutate()}
    />
  );
}
