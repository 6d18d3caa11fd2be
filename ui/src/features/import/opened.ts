import { useEffect } from "react";
import { commands, events } from "../../bindings";
import { toastError } from "../../kit";
import { openTeamFile } from "../team";
import { isSpreadsheet, openSpreadsheets } from "./spreadsheets";
import { previewFiles } from "./state";

/** A team's file is shown for what it is, and so is a spreadsheet. Any other is a plan to import. */
export function openFiles(paths: string[]) {
  const isTeams = (path: string) => path.toLowerCase().endsWith(".countersign");
  paths.filter(isTeams).forEach((path) => void openTeamFile(path));
  void openSpreadsheets(paths.filter(isSpreadsheet));
  const plans = paths.filter((path) => !isTeams(path) && !isSpreadsheet(path));
  if (plans.length > 0) previewFiles(plans);
}

/** Shows the files that were opened with Countersign, at its start or later. */
export function useOpenedFiles() {
  useEffect(() => {
    const take = () => void commands.takeOpenedFiles().then(openFiles, toastError);
    const listening = events.filesOpened.listen(take);
    listening.then(take, toastError);
    return () => void listening.then((stop) => stop(), toastError);
  }, []);
}
