import { useEffect } from "react";
import { commands, events } from "../../bindings";
import { toastError } from "../../kit";
import { openTeamFile } from "../team";
import { previewFiles } from "./state";

/** A team's file is shown for what it is, and any other as a plan to import. */
export function openFiles(paths: string[]) {
  const isTeams = (path: string) => path.toLowerCase().endsWith(".countersign");
  paths.filter(isTeams).forEach((path) => void openTeamFile(path));
  if (!paths.every(isTeams)) previewFiles(paths.filter((path) => !isTeams(path)));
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
