import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { BadgeCheck, CircleDashed, CircleMinus, History } from "lucide-react";
import { createContext, use, useState } from "react";
import { commands, type PacketRow, type PacketStatus } from "../../bindings";
import {
  Badge,
  Button,
  List,
  Loaded,
  type Look,
  RealValues,
  reveal,
  Row,
  SearchInput,
  Select,
  Stack,
  STATUSES,
  StepRow,
  ValueView,
} from "../../kit";
import { RunStep } from "./RunSteps";

const AT_FIRST = 25;

/** In a replay, how many of the run's events have happened. */
export const MomentContext = createContext<number | null>(null);

const LOOKS: Record<PacketStatus, Look> = {
  pending: STATUSES.pending,
  begun: { label: "Begun", tone: "accent", icon: CircleDashed },
  outcome_unknown: STATUSES.outcome_unknown,
  done: { ...STATUSES.completed, label: "Done" },
  failed: STATUSES.failed,
  skipped: STATUSES.skipped,
  left_out: { label: "Left out", tone: "neutral", icon: CircleMinus },
  undone: STATUSES.undone,
};

const FILTERS = [
  { value: "all" as const, label: "All items" },
  ...Object.entries(LOOKS).map(([value, { label }]) => ({ value: value as PacketStatus, label })),
];

interface Fan {
  run: string;
  step: string;
}

/** The items of a repeated step, each of which opens to its own steps. */
export function Packets({ run, step }: Fan) {
  const [status, setStatus] = useState<PacketStatus | "all">("all");
  const [search, setSearch] = useState("");
  const [limit, setLimit] = useState(AT_FIRST);
  const asked = { status: status === "all" ? null : status, search, limit, after_events: use(MomentContext) };
  const query = useQuery({
    queryKey: ["runs", "packets", run, step, asked],
    queryFn: () => commands.packets(run, step, asked),
    placeholderData: keepPreviousData,
  });
  return (
    <Stack gap={2}>
      <Row>
        <SearchInput label="Search the items" value={search} onValue={setSearch} />
        <div>
          <Select aria-label="Show" options={FILTERS} value={status} onChange={setStatus} />
        </div>
      </Row>
      <Loaded query={query}>
        {({ rows, matches, counts }) => (
          <>
            {rows.length > 0 ? (
              <PacketList label="Items" run={run} step={step} rows={rows} />
            ) : (
              <p className="muted">
                {counts.total > 0
                  ? "No item fits. Try other words, or show all items."
                  : "The list is empty."}
              </p>
            )}
            {matches > rows.length && (
              <Button variant="ghost" onClick={() => setLimit(limit * 4)}>
                Show more ({(matches - rows.length).toLocaleString("en")} left)
              </Button>
            )}
          </>
        )}
      </Loaded>
    </Stack>
  );
}

export function PacketList({ label, rows, ...fan }: Fan & { label: string; rows: PacketRow[] }) {
  return (
    <List label={label}>
      {rows.map((row) => {
        const { label: word, ...look } = LOOKS[row.status];
        return (
          <StepRow
            key={row.packet}
            noun="item"
            number={String(row.packet)}
            text={reveal(row.label)}
            remarks={row.summary && <p className="muted">{reveal(row.summary)}</p>}
            badges={
              <>
                {row.kept_from && <Badge icon={History}>Earlier run</Badge>}
                {row.verified && <Badge icon={BadgeCheck}>Verified</Badge>}
                <Badge {...look}>{word}</Badge>
              </>
            }
            details={<Packet {...fan} row={row} />}
          />
        );
      })}
    </List>
  );
}

function Packet({ run, step, row: { packet, item } }: Fan & { row: PacketRow }) {
  const moment = use(MomentContext);
  const query = useQuery({
    queryKey: ["runs", "packet", run, step, packet, moment],
    queryFn: () => commands.packet(run, step, packet, moment),
  });
  return (
    <RealValues>
      <Stack gap={2}>
        <ValueView value={item} />
        <Loaded query={query}>
          {(steps) => (
            <List label={`Steps of item ${packet}`}>
              {steps.map((it) => (
                <RunStep key={it.id} step={it} />
              ))}
            </List>
          )}
        </Loaded>
      </Stack>
    </RealValues>
  );
}
