import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Rewind } from "lucide-react";
import { useState } from "react";
import { commands, type RunView } from "../../bindings";
import {
  Button,
  Card,
  Dialog,
  formatDateTime,
  IconButton,
  Loaded,
  LongList,
  reveal,
  Row,
  Spacer,
  Stack,
  StatusBadge,
} from "../../kit";
import { RunStep } from "./RunSteps";
import { MomentContext } from "./Packets";
import css from "./runs.module.css";

export function ReplayButton({ view }: { view: RunView }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button icon={Rewind} onClick={() => setOpen(true)}>
        Replay
      </Button>
      {open && <Replay view={view} onClose={() => setOpen(false)} />}
    </>
  );
}

function Replay({ view: { run, moments }, onClose }: { view: RunView; onClose: () => void }) {
  const [position, setPosition] = useState(1);
  const go = (to: number) => setPosition(Math.min(Math.max(to, 1), moments));
  const query = useQuery({
    queryKey: ["replay", run, position],
    queryFn: () => commands.replay(run, position),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <Dialog
      title="Replay"
      description="The run as its record tells it. Nothing is done again."
      size="large"
      onClose={onClose}
    >
      <Stack>
        <Row>
          <IconButton icon={ChevronLeft} label="The moment before" onClick={() => go(position - 1)} />
          <input
            className={css.slider}
            type="range"
            aria-label="Moment"
            data-autofocus
            min={1}
            max={moments}
            value={position}
            onChange={(event) => go(event.target.valueAsNumber)}
          />
          <IconButton icon={ChevronRight} label="The next moment" onClick={() => go(position + 1)} />
        </Row>
        <Loaded query={query}>
          {({ moment, run: then }) => (
            <>
              <Card className={css.moment} role="status">
                <Row>
                  <span className="muted small">
                    {moment.position.toLocaleString("en")} of {moments.toLocaleString("en")} ·{" "}
                    {formatDateTime(moment.at)}
                  </span>
                  <Spacer />
                  <StatusBadge status={then.status} />
                </Row>
                <p>{reveal(moment.sentence)}</p>
              </Card>
              <div className={css.past} tabIndex={0} role="group" aria-label="The steps at that moment">
                <MomentContext value={moment.position}>
                  <LongList label="Steps at that moment" items={then.steps}>
                    {(step) => <RunStep key={step.id} run={run} step={step} />}
                  </LongList>
                </MomentContext>
              </div>
            </>
          )}
        </Loaded>
      </Stack>
    </Dialog>
  );
}
