import { useQuery } from "@tanstack/react-query";
import { open, save } from "@tauri-apps/plugin-dialog";
import { useCallback } from "react";
import { commands } from "../../../bindings";
import { toastError } from "../../../kit";
import { queryClient } from "../../../shell/queries";
import { bringIn, TABLE_FILTERS } from "../../import";
import { ABOUT_FILES } from "../../plan/columns";
import { useSession } from "../session";

/** The visible sheets of a workbook in the working folder. A CSV file, or one that is not there, has none. */
export function useSheets(path: string | null): string[] | undefined {
  const { plan } = useSession();
  return useQuery({
    queryKey: [...ABOUT_FILES, plan, "sheets", path],
    queryFn: () => (path ? commands.sheetsOf(plan, path) : []),
    gcTime: 0,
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
    async ({ title, tables, newName }) => {
      try {
        const folder = (await commands.plan(plan, null)).folder ?? undefined;
        const filters = tables ? TABLE_FILTERS : undefined;
        const file = await (newName === undefined
          ? open({ title, filters, defaultPath: folder })
          : save({ title, filters, defaultPath: folder ? `${folder}/${newName}` : newName }));
        if (file === null) return null;
        const path = await bringIn({ file, plan, isNew: newName !== undefined }, (path) =>
          Promise.resolve({ plan, path }),
        );
        // A step may have named the file before it was there.
        void queryClient.invalidateQueries({ queryKey: ABOUT_FILES });
        return path.path;
      } catch (error) {
        toastError(error);
        return null;
      }
    },
    [plan],
  );
}
