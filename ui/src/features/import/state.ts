import { create } from "zustand";
import type { ImportSource } from "../../bindings";

export interface Pending {
  key: number;
  source: ImportSource;
  /** The plan that it is known to be the next version of. */
  plan?: string;
}

interface ImportState {
  /** The first dialog is open: choose a file, or paste. */
  asking: boolean;
  /** Kept until it is imported, so that a failed import loses nothing. */
  pasted: string;
  /** Previewed one after another. */
  pending: Pending[];
  original: { plan: string; version: number } | null;
}

export const useImport = create<ImportState>(() => ({
  asking: false,
  pasted: "",
  pending: [],
  original: null,
}));

let nextKey = 0;

export function askForPlan() {
  useImport.setState({ asking: true });
}

export function preview(sources: ImportSource[], plan?: string) {
  const added = sources.map((source) => ({ key: nextKey++, source, plan }));
  useImport.setState(({ pending, pasted }) => ({
    asking: false,
    pasted: sources.find((source) => source.kind === "pasted")?.text ?? pasted,
    original: null,
    pending: [...pending, ...added],
  }));
}

export function previewFiles(paths: string[], plan?: string) {
  preview(
    paths.map((path) => ({ kind: "file", path })),
    plan,
  );
}

export function closePreview() {
  useImport.setState(({ pending }) => ({ pending: pending.slice(1) }));
}

export function fileName(path: string) {
  return path.split(/[/\\]/).at(-1) ?? path;
}
