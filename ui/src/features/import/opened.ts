import { useEffect } from "react";
import { commands, events } from "../../bindings";
import { toastError } from "../../kit";
import { previewFiles } from "./state";

/** Shows the files that were opened with Countersign, at its start or later. */
export function useOpenedFiles() {
  useEffect(() => {
    const take = () =>
      void commands.takeOpenedFiles().then((paths) => paths.length > 0 && previewFiles(paths), toastError);
    const listening = events.filesOpened.listen(take);
    listening.then(take, toastError);
    return () => void listening.then((stop) => stop(), toastError);
  }, []);
}
