import { open, save } from "@tauri-apps/plugin-dialog";
import { commands } from "../../bindings";
import { toast, toastError } from "../../kit";
import { previewFiles } from "./state";

const FILTERS = [
  {
    name: "Plans",
    extensions: ["md", "markdown", "txt", "docx", "xlsx", "csv", "tsv", "json", "yaml", "yml"],
  },
  { name: "All files", extensions: ["*"] },
];

/** With `plan`, the file is to be its next version. */
export function chooseFiles(plan?: string) {
  const title = plan ? "Import a new version" : "Import a plan";
  open({ title, multiple: !plan, filters: FILTERS }).then(
    (chosen) => chosen && previewFiles([chosen].flat(), plan),
    toastError,
  );
}

export function saveAs(title: string, name: string, write: (file: string) => Promise<unknown>) {
  const run = async () => {
    const file = await save({ title, defaultPath: name });
    if (file === null) return;
    await write(file);
    const show = () => void commands.reveal(file).catch(toastError);
    toast("The file was saved.", { label: "Show folder", onSelect: show });
  };
  run().catch(toastError);
}
