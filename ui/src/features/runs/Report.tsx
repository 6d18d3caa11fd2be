import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { commands, type FanReport, type Remark } from "../../bindings";
import { count, Loaded, RealValues, reveal, Section, Sentences, Stack } from "../../kit";
import { listWords } from "../plan/words";
import { PacketList } from "./Packets";
import { PacketProgress } from "../plan/PacketProgress";
import css from "./runs.module.css";

const MOST_ROWS = 10;

/** What came of each repeated step, put together. */
export function Report({ run }: { run: string }) {
  const query = useQuery({
    queryKey: ["runs", "report", run],
    queryFn: () => commands.fanReports(run, MOST_ROWS),
  });
  return (
    <Loaded query={query}>
      {(reports) => (
        <RealValues>
          <Stack gap={6}>
            {reports.map((report) => (
              <Fan key={report.step} run={run} report={report} />
            ))}
          </Stack>
        </RealValues>
      )}
    </Loaded>
  );
}

function inWords({ message, packets }: Remark) {
  if (packets.length === 0) return message;
  return `${message} (${packets.length === 1 ? "Item" : "Items"} ${listWords(packets.map(String))})`;
}

function Fan({ run, report }: { run: string; report: FanReport }) {
  const { step, number, title, counts, results, result_count, failed, conflicts, gaps, evidence } = report;
  const rows = (label: string, shown: FanReport["results"], all: number) =>
    all > 0 && (
      <Stack gap={2}>
        <PacketList label={label} run={run} step={step} rows={shown} />
        {all > shown.length && (
          <p className="muted small">
            And {count(all - shown.length, "more", "more")}. Under Steps, open step {number} to search them
            all.
          </p>
        )}
      </Stack>
    );
  const sentences = (lines: string[]) => lines.length > 0 && <Sentences sentences={lines} />;
  return (
    <Section
      title={
        <>
          Step {number}: {reveal(title)}
        </>
      }
    >
      <Stack gap={4}>
        <PacketProgress counts={counts} />
        <Part label="Failed" otherwise="No item failed.">
          {rows("Failed items", failed, counts.failed)}
        </Part>
        <Part label="Conflicts" otherwise="No two items clash.">
          {sentences(conflicts.map(inWords))}
        </Part>
        <Part label="Not covered" otherwise="Every item was done and verified.">
          {sentences(gaps.map(inWords)) || (counts.failed > 0 && <p>Only the items that failed.</p>)}
        </Part>
        <Part label="Evidence" otherwise="Nothing is recorded yet.">
          {sentences(evidence)}
        </Part>
        <Part label="Results" otherwise="No item is done.">
          {rows("Results", results, result_count)}
        </Part>
      </Stack>
    </Section>
  );
}

function Part({ label, otherwise, children }: { label: string; otherwise: string; children: ReactNode }) {
  return (
    <div>
      <h3 className={css.label}>{label}</h3>
      {children || <p className="muted">{otherwise}</p>}
    </div>
  );
}
