import {
  CalendarClock,
  FileText,
  Inbox,
  type LucideIcon,
  OctagonX,
  PenLine,
  Play,
  Search,
  Settings,
  Target,
} from "lucide-react";
import type { ReactNode } from "react";
import { useInbox } from "../features/inbox";
import { openPalette, useCommands } from "../features/palette";

import { useRunningCount, useStopEverything } from "../features/runs";
import { Button, Kbd, Spacer, withModifier } from "../kit";
import css from "./App.module.css";
import logo from "./logo.svg";
import { navigate, type Route, useRoute } from "../shell/router";

type Place = "inbox" | "plans" | "runs" | "approvals" | "goals" | "schedules" | "settings";

const PLACE_OF: Record<Route["page"], Place> = {
  inbox: "inbox",
  plans: "plans",
  plan: "plans",
  editor: "plans",
  runs: "runs",
  run: "runs",
  approvals: "approvals",
  goals: "goals",
  schedules: "schedules",
  task: "inbox",
  step: "inbox",
  settings: "settings",
};

export function Sidebar() {
  const waiting = useInbox().filter((item) => item.counts).length;
  const running = useRunningCount();
  const stop = useStopEverything();
  useCommands([
    {
      id: "stop-everything",
      title: "Stop everything",
      icon: OctagonX,
      everywhere: true,
      run: () => stop.mutate(),
    },
  ]);
  return (
    <nav className={css.sidebar} aria-label="Main">
      <div className={css.brand}>
        <img src={logo} alt="" width={22} height={22} />
        <span className={css.word}>Countersign</span>
      </div>
      <Entry page="inbox" icon={Inbox} label="Inbox">
        {waiting > 0 && (
          <span className={css.count}>
            {waiting}
            <span className="sr-only"> waiting</span>
          </span>
        )}
      </Entry>
      <Entry page="plans" icon={FileText} label="Plans" />
      <Entry page="runs" icon={Play} label="Runs">
        {running > 0 && (
          <span className={css.running}>
            {running}
            <span className={css.word}> running</span>
          </span>
        )}
      </Entry>
      <Entry page="approvals" icon={PenLine} label="Approvals" />
      <Entry page="goals" icon={Target} label="Goals" />
      <Entry page="schedules" icon={CalendarClock} label="Schedules" />
      <Spacer />
      {running > 0 && (
        <Button
          className={css.stop}
          title="Stop everything"
          icon={OctagonX}
          busy={stop.isPending}
          onClick={() => stop.mutate()}
        >
          <span className={css.word}>Stop everything</span>
        </Button>
      )}
      <button type="button" className={css.entry} title="Search" onClick={() => openPalette()}>
        <Search />
        <span className={css.word}>Search</span>
        <Kbd>{withModifier("K")}</Kbd>
      </button>
      <Entry page="settings" icon={Settings} label="Settings" />
    </nav>
  );
}

function Entry({
  page,
  icon: Icon,
  label,
  children,
}: {
  page: Place;
  icon: LucideIcon;
  label: string;
  children?: ReactNode;
}) {
  const isHere = useRoute((route) => PLACE_OF[route.page] === page);
  return (
    <button
      type="button"
      className={css.entry}
      title={label}
      aria-current={isHere ? "page" : undefined}
      onClick={() => navigate({ page })}
    >
      <Icon />
      <span className={css.word}>{label}</span>
      {children}
    </button>
  );
}
