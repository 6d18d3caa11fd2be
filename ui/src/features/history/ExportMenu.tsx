import { save } from "@tauri-apps/plugin-dialog";
import { Download } from "lucide-react";
import { commands, type ExportFormat } from "../../bindings";
import { Button, Menu, MenuHeading, MenuItem, toast, toastError, useAction } from "../../kit";
import { kindsOf, useRegisterQuery, useShown } from "./state";

const FORMATS: [ExportFormat, string][] = [
  ["xlsx", "Excel workbook"],
  ["csv", "CSV file"],
  ["jsonl", "JSON Lines"],
];

export function ExportMenu() {
  const { list, query, kind } = useShown();
  const ofRegister = useRegisterQuery();
  const what = list === "register" ? "rows" : list;
  const write = useAction(async ([format, name]: [ExportFormat, string]) => {
    const filters = [{ name, extensions: [format] }];
    const chosen = await save({ title: `Export the ${list}`, defaultPath: `${list}.${format}`, filters });
    if (chosen === null) return;
    const file =
      list === "register"
        ? await commands.exportRegister(ofRegister, format, chosen)
        : await commands.exportHistory(query, list === "runs" ? null : kindsOf(kind), format, chosen);
    const show = () => void commands.reveal(file).catch(toastError);
    toast(`The ${what} are exported.`, { label: "Show folder", onSelect: show });
  });
  return (
    <Menu
      trigger={
        <Button icon={Download} busy={write.isPending}>
          Export
        </Button>
      }
    >
      <MenuHeading>All {what} that fit, as</MenuHeading>
      {FORMATS.map((choice) => (
        <MenuItem key={choice[0]} onSelect={() => write.mutate(choice)}>
          {choice[1]}
        </MenuItem>
      ))}
    </Menu>
  );
}
