import {
  ArrowLeft,
  ArrowRight,
  FileText,
  Inbox,
  Keyboard,
  Moon,
  Play,
  Plug,
  Settings,
  Sun,
  ZoomIn,
  ZoomOut,
} from "lucide-react";
import { create } from "zustand";
import { navigate, type Route } from "../../shell/router";
import { setAppearance } from "../../shell/appearance";
import { stepZoom } from "../../shell/zoom";
import { type Command, pageCommands } from "./commands";
import { Finder } from "./Finder";
import { useShortcuts } from "./shortcuts";
import { ShortcutSheet } from "./ShortcutSheet";

const useShown = create<{ shown: "finder" | "sheet" | null }>(() => ({ shown: null }));
const close = () => useShown.setState({ shown: null });
const goTo = (route: Route) => () => navigate(route);

export function openPalette() {
  useShown.setState({ shown: "finder" });
}

const FIND: Command = { id: "find", title: "Search and commands", shortcut: "mod+k", run: openPalette };

const EVERYWHERE: Command[] = [
  { id: "inbox", title: "Go to Inbox", icon: Inbox, shortcut: "g i", run: goTo({ page: "inbox" }) },
  { id: "plans", title: "Go to Plans", icon: FileText, shortcut: "g p", run: goTo({ page: "plans" }) },
  { id: "runs", title: "Go to Runs", icon: Play, shortcut: "g r", run: goTo({ page: "runs" }) },
  {
    id: "settings",
    title: "Go to Settings",
    icon: Settings,
    shortcut: "mod+,",
    run: goTo({ page: "settings" }),
  },
  {
    id: "connections",
    title: "Go to Connections",
    icon: Plug,
    run: goTo({ page: "settings", section: "connections" }),
  },
  { id: "back", title: "Go back", icon: ArrowLeft, shortcut: "mod+[", run: () => history.back() },
  { id: "forward", title: "Go forward", icon: ArrowRight, shortcut: "mod+]", run: () => history.forward() },
  { id: "light", title: "Use the light appearance", icon: Sun, run: () => setAppearance("light") },
  { id: "dark", title: "Use the dark appearance", icon: Moon, run: () => setAppearance("dark") },
  {
    id: "larger",
    title: "Make everything larger",
    icon: ZoomIn,
    shortcut: "mod+=",
    handled: true,
    run: () => stepZoom(1),
  },
  {
    id: "smaller",
    title: "Make everything smaller",
    icon: ZoomOut,
    shortcut: "mod+-",
    handled: true,
    run: () => stepZoom(-1),
  },
  {
    id: "shortcuts",
    title: "Keyboard shortcuts",
    icon: Keyboard,
    shortcut: "?",
    run: () => useShown.setState({ shown: "sheet" }),
  },
];

const allCommands = () => [FIND, ...pageCommands(), ...EVERYWHERE];

/** The command palette, the sheet of shortcuts, and the listener that runs them. */
export function Palette() {
  const { shown } = useShown();
  useShortcuts(allCommands);
  if (shown === null) return null;
  const here = pageCommands().filter((command) => !command.everywhere);
  const everywhere = [...EVERYWHERE, ...pageCommands().filter((command) => command.everywhere)];
  if (shown === "finder") return <Finder here={here} everywhere={everywhere} onClose={close} />;
  return (
    <ShortcutSheet
      groups={[
        ["On this page", here],
        ["Everywhere", [FIND, ...everywhere]],
      ]}
      onClose={close}
    />
  );
}
