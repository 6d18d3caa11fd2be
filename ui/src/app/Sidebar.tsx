import { FileText, Inbox, type LucideIcon, Settings } from "lucide-react";
import type { ReactNode } from "react";
import { Spacer } from "../kit";
import css from "./App.module.css";
import logo from "./logo.svg";
import { navigate, type Route, useRoute } from "./router";

type Place = "inbox" | "plans" | "runs" | "settings";

const PLACE_OF: Record<Route["page"], Place> = {
  inbox: "inbox",
  plans: "plans",
  plan: "plans",
  editor: "plans",
  runs: "runs",
  run: "runs",
  settings: "settings",
};

export function Sidebar() {
  return (
    <nav className={css.sidebar} aria-label="Main">
      <div className={css.brand}>
        <img src={logo} alt="" width={22} height={22} />
        Countersign
      </div>
      <Entry page="inbox" icon={Inbox} label="Inbox" />
      <Entry page="plans" icon={FileText} label="Plans" />
      <Spacer />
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
      aria-current={isHere ? "page" : undefined}
      onClick={() => navigate({ page })}
    >
      <Icon />
      <span>{label}</span>
      {children}
    </button>
  );
}
