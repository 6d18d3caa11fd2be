import { open, save } from "@tauri-apps/plugin-dialog";
import { create } from "zustand";
import { navigate } from "../../shell/router";
import { commands, type OpenedFile } from "../../bindings";
import { Cancelled, count, isDeskError, toast, toastError } from "../../kit";
import { askToSign } from "../approval";
import { ensureSetUp, withKey } from "../identity";

const FILTERS = [{ name: "Countersign", extensions: ["countersign"] }];

type Shown =
  | Extract<OpenedFile, { kind: "card" | "invitation" }>
  | { kind: "refused"; error: unknown }
  | { kind: "evidence" };

export const useShown = create<{ shown: Shown | null }>(() => ({ shown: null }));
export const show = (shown: Shown | null) => useShown.setState({ shown });

/** Checks a file and shows what it is. Nothing is signed or started. */
export async function openTeamFile(path: string) {
  try {
    await ensureSetUp();
    const opened = await commands.openTeamFile(path).catch((error: unknown) => {
      if (!isDeskError(error) || error.code !== "locked") throw error;
      return withKey("read this file", () => commands.openTeamFile(path));
    });
    if (opened.kind === "team") toast(`The team is up to date, with ${count(opened.changes, "new change")}.`);
    else if (opened.kind === "decision") {
      navigate(opened.run ? { page: "run", run: opened.run } : { page: "plan", plan: opened.plan });
      toast(opened.message);
    } else if (opened.kind === "erasure") {
      const left = opened.left.length > 0 ? ` Not reached: ${opened.left.join(" ")}` : "";
      toast(`${opened.from} erased the data in a request, and it is erased here too.${left}`);
    } else if (opened.kind === "reply") {
      navigate({ page: "run", run: opened.run });
      toast(opened.message);
    } else if (opened.kind === "over") toast(`Something that you were asked is over. ${opened.message}`);
    else if (opened.kind === "step") navigate({ page: "step", errand: opened.errand });
    else if (opened.kind === "request") askToSign({ kind: "remote", request: opened.request });
    else show(opened);
  } catch (error) {
    if (!(error instanceof Cancelled)) show({ kind: "refused", error });
  }
}

export async function pickTeamFile() {
  const path = await open({ title: "Open a Countersign file", filters: FILTERS });
  if (path) await openTeamFile(path);
}

export async function askWhereToSave(name: string) {
  const file = await save({
    title: "Save the file to send",
    defaultPath: `${name}.countersign`,
    filters: FILTERS,
  });
  if (file === null) throw new Cancelled();
  return file;
}

/** Where a file goes: `null` is the shared folder. Without one, the person is asked. */
export async function destination(name: string) {
  return (await commands.team())?.shared_folder ? null : askWhereToSave(name);
}

/** Says that a file was written. `saved` is for one that the person must now pass on. */
export function announce(path: string, isShared: boolean, saved: string) {
  const reveal = () => void commands.reveal(path).catch(toastError);
  if (isShared) toast("It is in the shared folder, where the others will find it.");
  else toast(saved, { label: "Show folder", onSelect: reveal });
}
