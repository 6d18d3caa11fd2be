import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Command as Menu } from "cmdk";
import { ChevronRight, FileText, Play, Search } from "lucide-react";
import { Dialog } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";
import { navigate } from "../../shell/router";
import { commands } from "../../bindings";
import { RiskBadge, StatusBadge, Time } from "../../kit";
import type { Command } from "./commands";
import { Keys } from "./Keys";
import css from "./Palette.module.css";

type Entry = Command & { detail?: ReactNode };

const MOST_OF_A_KIND = 6;
const RECENT_RUNS = 500;

interface FinderProps {
  here: Command[];
  everywhere: Command[];
  onClose: () => void;
}

export function Finder({ here, everywhere, onClose }: FinderProps) {
  const [search, setSearch] = useState("");
  const [highlighted, setHighlighted] = useState("");
  const [opener] = useState(document.activeElement);
  const chosen = useRef<Entry>(null);
  const words = search.toLowerCase().split(/\s+/);
  const matches = ({ title, disabled }: Entry) =>
    !disabled && words.every((word) => title.toLowerCase().includes(word));
  const plans = usePlanEntries(search);
  const runs = useRunEntries();
  const sections: [string, Entry[]][] = [
    ["On this page", here.filter(matches)],
    ["Plans", plans.filter(matches).slice(0, MOST_OF_A_KIND)],
    ["Everywhere", everywhere.filter(matches)],
    ["Runs", runs.filter(matches).slice(0, MOST_OF_A_KIND)],
    ["Plans that mention it", plans.filter((plan) => !matches(plan)).slice(0, MOST_OF_A_KIND)],
  ];
  const groups = sections.filter(([, entries]) => entries.length > 0);
  const values = groups.flatMap(([heading, entries]) => entries.map(({ id }) => `${heading} ${id}`));

  // The command runs once the focus is back, as if its shortcut had been pressed there.
  const finish = (event: Event) => {
    event.preventDefault();
    if (opener instanceof HTMLElement) opener.focus();
    chosen.current?.run();
  };
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className={css.scrim}>
          <Dialog.Content className={css.finder} aria-describedby={undefined} onCloseAutoFocus={finish}>
            <Dialog.Title className="sr-only">Search and commands</Dialog.Title>
            <Menu
              label="Search plans, runs and commands"
              shouldFilter={false}
              vimBindings={false}
              loop
              value={values.includes(highlighted) ? highlighted : (values[0] ?? "")}
              onValueChange={setHighlighted}
            >
              <div className={css.search}>
                <Search />
                <Menu.Input
                  placeholder="Search plans, runs and commands"
                  value={search}
                  onValueChange={setSearch}
                />
              </div>
              {groups.length === 0 && (
                <p className={css.nothing} role="status">
                  Nothing matches “{search}”. Try other words.
                </p>
              )}
              <Menu.List className={css.list} label="Results" hidden={groups.length === 0}>
                {groups.map(([heading, entries]) => (
                  <Menu.Group key={heading} heading={heading}>
                    {entries.map((entry) => (
                      <Result
                        key={entry.id}
                        value={`${heading} ${entry.id}`}
                        entry={entry}
                        onSelect={() => {
                          chosen.current = entry;
                          onClose();
                        }}
                      />
                    ))}
                  </Menu.Group>
                ))}
              </Menu.List>
            </Menu>
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Result({ entry, ...item }: { entry: Entry; value: string; onSelect: () => void }) {
  const { icon: Icon = ChevronRight, title, detail, shortcut } = entry;
  return (
    <Menu.Item className={css.result} {...item}>
      <Icon />
      <span className="truncate">{title}</span>
      {detail}
      {shortcut && <Keys shortcut={shortcut} />}
    </Menu.Item>
  );
}

function usePlanEntries(search: string): Entry[] {
  const { data = [] } = useQuery({
    queryKey: ["plans", "palette", search],
    queryFn: () => commands.plans(search, false),
    placeholderData: keepPreviousData,
  });
  return data.map(({ plan, title, risk }) => ({
    id: plan,
    title,
    icon: FileText,
    detail: <RiskBadge risk={risk} />,
    run: () => navigate({ page: "plan", plan }),
  }));
}

function useRunEntries(): Entry[] {
  const { data = [] } = useQuery({
    queryKey: ["runs", "palette"],
    queryFn: () => commands.runs({ plan: null, limit: RECENT_RUNS }),
  });
  return data.map(({ run, title, status, started_at: startedAt }) => ({
    id: run,
    title: `Run of ${title}`,
    icon: Play,
    detail: (
      <>
        <Time at={startedAt} />
        <StatusBadge status={status} />
      </>
    ),
    run: () => navigate({ page: "run", run }),
  }));
}
