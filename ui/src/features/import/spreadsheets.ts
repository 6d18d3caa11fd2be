/** Files that a plan is to use: getting them into its working folder, and starting a plan from a spreadsheet. */
import { open } from "@tauri-apps/plugin-dialog";
import { create } from "zustand";
import { commands, type Placement } from "../../bindings";
import { Cancelled, toastError } from "../../kit";
import { navigate } from "../../shell/router";
import { ensureSetUp, withKey } from "../identity";
import { fileName, previewFiles } from "./state";

const ENDINGS = ["xlsx", "csv", "xls", "xlsm", "xlsb", "ods", "tsv"];

export const TABLE_FILTERS = [
  { name: "Spreadsheets", extensions: ENDINGS },
  { name: "All files", extensions: ["*"] },
];

export interface FileQuestion {
  title: string;
  description: string;
  confirm: string;
  options: { value: string; label: string; hint: string }[];
}

export const useFileQuestion = create<{
  asked: (FileQuestion & { answer: (value: string | null) => void }) | null;
}>(() => ({
  asked: null,
}));

/** Throws `Cancelled` if the person declines. */
async function ask(question: FileQuestion) {
  useFileQuestion.getState().asked?.answer(null);
  const value = await new Promise<string | null>((answer) =>
    useFileQuestion.setState({ asked: { ...question, answer } }),
  );
  useFileQuestion.setState(({ asked }) => ({ asked: asked?.options === question.options ? null : asked }));
  if (value === null) throw new Cancelled();
  return value;
}

function aboutOutside({ name, folder, parent }: Placement, hasSteps: boolean, isNew: boolean): FileQuestion {
  const copy = isNew
    ? { label: "Save it in the working folder", hint: folder }
    : {
        label: "Copy it into the working folder",
        hint: `The plan uses the copy in ${folder}, and does not see later changes to the original.`,
      };
  const others = hasSteps ? " Its other files must be there too." : "";
  return {
    title: `${name} is outside the working folder`,
    description: "A plan can use only the files in its working folder.",
    confirm: "Continue",
    options: [
      { value: "copy", ...copy },
      {
        value: "folder",
        label: "Work in the file’s folder",
        hint: `The plan can then use any file in ${parent}.${others}`,
      },
    ],
  };
}

/** Hands `take` the file's path within the working folder, once the person has said how it gets there. */
export async function bringIn<T extends { plan: string }>(
  { file, plan, isNew = false }: { file: string; plan: string | null; isNew?: boolean },
  take: (path: string) => Promise<T>,
): Promise<T> {
  await ensureSetUp();
  const place = await commands.placeFile(plan, file);
  if (place.path !== null) return take(place.path);
  if ((await ask(aboutOutside(place, plan !== null, isNew))) === "copy")
    return take(isNew ? place.name : await commands.copyFileIn(plan, file));
  return withKey("change the working folder", async () => {
    const taken = await take(place.name);
    await commands.setPlanFolder(taken.plan, place.parent);
    return taken;
  });
}

async function startFrom(file: string) {
  const title = fileName(file).replace(/(?<=.)\.\w+$/, "");
  const { plan } = await bringIn({ file, plan: null }, (path) =>
    commands.newPlan(title, { from: "spreadsheet", path }),
  );
  navigate({ page: "editor", plan, step: (await commands.draft(plan)).content.steps[0]?.id });
}

export function planFromSpreadsheet() {
  open({ title: "Start from a spreadsheet", filters: TABLE_FILTERS })
    .then((file) => (file === null ? undefined : startFrom(file)))
    .catch(toastError);
}

export function isSpreadsheet(file: string) {
  return ENDINGS.some((ending) => file.toLowerCase().endsWith(`.${ending}`));
}

function aboutPurpose(file: string): FileQuestion {
  return {
    title: `What is in ${fileName(file)}?`,
    description: "Its rows could be data, or things to do.",
    confirm: "Continue",
    options: [
      { value: "data", label: "Data to work on", hint: "A new plan starts by reading it." },
      { value: "steps", label: "The steps of a plan", hint: "Each row becomes a step." },
    ],
  };
}

/** Data starts a plan that reads it, and a list of steps is imported. */
export async function openSpreadsheets(files: string[]) {
  for (const file of files) {
    try {
      const purpose = await commands.spreadsheetPurpose(file);
      const chosen = purpose === "unclear" ? await ask(aboutPurpose(file)) : purpose;
      if (chosen === "data") await startFrom(file);
      else previewFiles([file]);
    } catch (error) {
      toastError(error);
    }
  }
}
