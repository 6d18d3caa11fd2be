/** The columns that a plan names and its files do not have. */
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { listen } from "@tauri-apps/api/event";
import { useEffect } from "react";
import { commands, type MissingColumn, type Plan, type PlanView } from "../../bindings";
import { isDeskError, toastError } from "../../kit";
import { queryClient } from "../../shell/queries";
import { outlineOf } from "./outline";

/** Starts the key of every query that depends on what the working folder holds. */
export const ABOUT_FILES = ["settings", "files"];

const LOCAL_READ = /^(table\.|data\.|file\.(read|list|search)$)/;
const NONE: MissingColumn[] = [];

/** Whether any step reads something that a trial can. */
export function hasData(plan: Plan) {
  return outlineOf(plan).rows.some(({ step }) => step.tool !== null && LOCAL_READ.test(step.tool));
}

/** Files change while the person is in another program, so they are looked at again on coming back. */
function useFreshFiles() {
  useEffect(() => {
    const listening = listen(
      "tauri://focus",
      () => void queryClient.invalidateQueries({ queryKey: ABOUT_FILES }),
    );
    return () => void listening.then((stop) => stop(), toastError);
  }, []);
}

/** `edition` names the content, which is fetched only when it is needed. */
export function useMissingColumns(plan: string, edition: string, content: () => Plan): MissingColumn[] {
  useFreshFiles();
  const query = useQuery({
    queryKey: [...ABOUT_FILES, plan, edition, "missing"],
    queryFn: () => (hasData(content()) ? commands.missingColumns(plan, content()) : NONE),
    // It gives way to the rows of the selected step.
    retry: (_, error) => isDeskError(error) && error.code === "cancelled",
    retryDelay: 50,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return query.data ?? NONE;
}

export function useColumnsMissingIn({ plan, version, content }: PlanView) {
  return useMissingColumns(plan, `version ${version.number}`, () => content);
}
