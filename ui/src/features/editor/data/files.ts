import { useQuery } from "@tanstack/react-query";
import { open, save } from "@tauri-apps/plugin-dialog";
import { useCallback } from "react";
import { commands } from "../../../bindings";
import { toastError } from "../../../kit";
import { useSession } from "../session";
import { useDataKey } from "./trial";
import { wire } from "./wire";

/** The visible sheets of a workbook in the working folder. A CSV file, or one that is not there, has none. */
export function useSheets(path: string | null): string[] | undefined {
  const { plan } = useSession();
  return useQuery({
    queryKey: [...useDataKey(), "sheets", path],
    queryFn: () => (path ? wire.sheetsOf(plan, path) : []),
    gcTime: 0,
    placeholderData: (last, query) => (query?.queryKey.at(-1) === path ? last : undefined),
  }).data;
}

interface Wanted {
  /** Of the system's dialog. */
  title: string;
  /** Offers spreadsheets first. */
  tables?: boolean;
  /** The file is to be written, so it need not be there yet. This name is suggested. */
  newName?: string;
}

/** Gives a path within the plan's working folder, or null if none was picked. It shows any failure itself. */
export function usePickFile(): (wanted: Wanted) => Promise<string | null> {
  const { plan } = useSession();
  return useCallback(
    async ({ title, newName }) => {
      try {
        const folder = (await commands.plan(plan, null)).folder ?? undefined;
        const file = await (newName === undefined
          ? open({ title, defaultPath: folder })
          : save({ title, defaultPath: `${folder ?? "."}/${newName}` }));
        return file === null ? null : (await wire.placeFile(plan, file)).path;
      } catch (error) {
        toastError(error);
        return null;
      }
    },
    [plan],
  );
}
