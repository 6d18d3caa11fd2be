import { useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronUp, Clock, Flag, MessageSquare, PenLine, RotateCw } from "lucide-react";
import { useState } from "react";
import { type ArtifactRef, commands, type TimelineEntry, type MomentKind } from "../../bindings";
import {
  Facts,
  formatDateTime,
  formatDuration,
  IconButton,
  Loaded,
  LongList,
  type Look,
  RealValues,
  reveal,
  Stack,
  STATUSES,
  ValueView,
} from "../../kit";
import css from "./run.module.css";

const LOOKS: Record<Exclude<MomentKind, "try">, Omit<Look, "label">> = {
  backoff: { tone: "caution", icon: RotateCw },
  wait: { tone: "caution", icon: Clock },
  signature: { tone: "accent", icon: PenLine },
  answer: { tone: "accent", icon: MessageSquare },
  note: { tone: "neutral", icon: Flag },
};

export function Timeline({ run }: { run: string }) {
  const query = useQuery({ queryKey: ["runs", "timeline", run], queryFn: () => commands.runTimeline(run) });
  return (
    <Loaded query={query}>
      {({ length, waited, moments }) => (
        <Stack gap={2}>
          <p className="muted">
            {formatDuration(length)} in all
            {waited > 0 && `, of which the run stood still for ${formatDuration(waited)}`}.
          </p>
          <LongList label="Timeline" items={moments.map((moment, at) => ({ moment, at }))}>
            {({ moment, at }) => <Entry key={at} moment={moment} length={Math.max(length, 1)} />}
          </LongList>
        </Stack>
      )}
    </Loaded>
  );
}

function Entry({ moment, length }: { moment: TimelineEntry; length: number }) {
  const { kind, outcome, title, details, at, offset, took } = moment;
  const [isOpen, setIsOpen] = useState(false);
  const status = STATUSES[outcome ?? "pending"];
  const { tone, icon: Icon } = kind === "try" ? status : LOOKS[kind];
  const share = (time: number) => `${(time / length) * 100}%`;
  return (
    <li className={css.moment} data-tone={tone}>
      <Icon />
      <div>
        <p className={css.title}>
          {reveal(title)}
          {outcome && (
            <span className={outcome === "completed" ? "sr-only" : css.outcome}> {status.label}</span>
          )}
        </p>
        {details.map((detail, position) => (
          <p key={position} className="muted small">
            {reveal(detail)}
          </p>
        ))}
      </div>
      <div className={css.track} aria-hidden>
        <span style={{ left: share(offset), width: share(took) }} />
      </div>
      <time className={css.when} dateTime={at} title={formatDateTime(at)}>
        {new Date(at).toTimeString().slice(0, 8)}
        <br />
        {took > 0 && formatDuration(took)}
      </time>
      <div>
        {kind === "try" && (
          <IconButton
            small
            icon={isOpen ? ChevronUp : ChevronDown}
            label={`Input and output of ${title}`}
            aria-expanded={isOpen}
            onClick={() => setIsOpen(!isOpen)}
          />
        )}
      </div>
      {isOpen && (
        <div className={css.values}>
          <RealValues>
            <Facts
              facts={[
                ["Input", <Stored value={moment.input} artifact={moment.input_artifact} />],
                ["Output", <Stored value={moment.output} artifact={moment.output_artifact} />],
                ["Started", formatDateTime(at)],
              ]}
            />
          </RealValues>
        </div>
      )}
    </li>
  );
}

function Stored({ value, artifact }: { value: unknown; artifact: ArtifactRef | null }) {
  const query = useQuery({
    queryKey: ["artifact", artifact?.name],
    queryFn: async (): Promise<unknown> => JSON.parse(await commands.artifact(artifact?.name ?? "")),
    enabled: artifact !== null,
    gcTime: 0,
  });
  return artifact ? (
    <Loaded query={query}>{(data) => <ValueView value={data} />}</Loaded>
  ) : (
    <ValueView value={value} />
  );
}
