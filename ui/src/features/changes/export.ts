import { save } from "@tauri-apps/plugin-dialog";
import { commands } from "../../bindings";
import { toast, toastError, useAction } from "../../kit";

/** Saves a version, or with `since` its changes, as one page. Call what it returns. */
export function useExportPage(plan: string, version: number, since?: number) {
  const action = useAction(async () => {
    const name = since === undefined ? `version-${version}` : `changes-${since}-to-${version}`;
    const chosen = await save({
      title: "Export as a page",
      defaultPath: `${plan}-${name}.html`,
      filters: [{ name: "Web page", extensions: ["html"] }],
    });
    if (chosen === null) return;
    const file = await commands.exportPage(plan, version, since ?? null, chosen);
    const show = () => void commands.reveal(file).catch(toastError);
    toast("The page was saved. Any browser can show and print it.", { label: "Show folder", onSelect: show });
  });
  return () => action.mutate();
}
