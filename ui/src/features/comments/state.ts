import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { create } from "zustand";
import { commands, type CommentTarget, type Place } from "../../bindings";
import { placeKey } from "./places";

export interface PlanVersion {
  plan: string;
  version: number;
}

export type NewTarget = Extract<CommentTarget, { kind: "new" }>;

interface PanelState {
  open: boolean;
  /** The comment that was just begun, which may have no text yet. */
  begun: NewTarget | null;
  /** The place whose comments were just asked for. */
  wanted: { key: string } | null;
  /** Open threads by place, so that thousands of marks need no query each. */
  counts: ReadonlyMap<string, number>;
  hasUnsent: boolean;
}

export const usePanel = create<PanelState>(() => ({
  open: false,
  begun: null,
  wanted: null,
  counts: new Map(),
  hasUnsent: false,
}));

export function useCommentsOpen() {
  return usePanel((panel) => panel.open);
}

export function toggleComments() {
  usePanel.setState(({ open }) => ({ open: !open, begun: null, wanted: null }));
}

export function beginComment(version: number, place: Place, quote: string | null = null) {
  usePanel.setState({ open: true, begun: { kind: "new", version, place, quote }, wanted: null });
}

export function showComments(place: Place) {
  usePanel.setState({ open: true, begun: null, wanted: { key: placeKey(place) } });
}

export function useDiscussion({ plan, version }: PlanVersion) {
  return useQuery({
    queryKey: ["comments", plan, "discussion", version],
    queryFn: () => commands.discussion(plan, version),
    placeholderData: keepPreviousData,
  });
}
