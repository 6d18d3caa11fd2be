import type { LucideIcon } from "lucide-react";
import { useEffect, useRef } from "react";

export interface Command {
  id: string;
  title: string;
  icon?: LucideIcon;
  /** "mod+shift+z", "c", or two keys in a row: "g i". `mod` is Ctrl, or ⌘ on a Mac. */
  shortcut?: string;
  /** The caller listens for the shortcut itself, so it is only listed. */
  handled?: boolean;
  /** It is offered on every page, so it is listed after the page's own. */
  everywhere?: boolean;
  disabled?: boolean;
  run: () => void;
}

const offers = new Set<{ current: Command[] }>();

/** Offers actions in the palette and binds their shortcuts, for as long as the component is shown. */
export function useCommands(commands: Command[]) {
  const offer = useRef(commands);
  useEffect(() => {
    offer.current = commands;
  });
  useEffect(() => {
    offers.add(offer);
    return () => void offers.delete(offer);
  }, []);
}

/** What the page offers now. Of two commands with one id, the later counts. */
export function pageCommands() {
  const all = [...offers].flatMap((offer) => offer.current);
  return [...new Map(all.map((command) => [command.id, command])).values()];
}
