import { ReceiptText } from "lucide-react";
import { useState } from "react";
import { navigate } from "../../shell/router";
import type { RegisterRow } from "../../bindings";
import { Badge, Button, Checkbox, Dialog, EmptyState, formatDateTime, reveal, Row, Spacer } from "../../kit";
import { amountInWords, SignedOutcome } from "../outcome";
import { EvidenceButton } from "../team";
import css from "./history.module.css";
import { Opener, PagedList } from "./PagedList";
import { useRegisterRows, useRegisterTotals } from "./queries";
import { DEEDS, RESULTS } from "./registerLooks";
import { NothingFits } from "./RunsTable";
import { isEverything, useRegisterQuery } from "./state";

export function RegisterTable() {
  const query = useRegisterQuery();
  const [pages, totals] = [useRegisterRows(query), useRegisterTotals(query)];
  // Ticks go with their search, so that no row that is out of sight gets into a pack.
  const [ticks, setTicks] = useState({ query, rows: [] as number[] });
  const ticked = ticks.query === query ? ticks.rows : [];
  const setTicked = (rows: number[]) => setTicks({ query, rows });
  const [opened, setOpened] = useState<RegisterRow | null>(null);
  const rows = pages.data?.pages.flatMap((page) => page.rows) ?? [];
  const tickable = rows.filter((row) => !row.erased && !pages.isPlaceholderData).map((row) => row.row);
  const open = (row: RegisterRow) => (row.outcome && !row.erased ? setOpened(row) : openRun(row));
  const tick = ({ row }: RegisterRow, on: boolean) =>
    setTicked(on ? [...ticked, row] : ticked.filter((other) => other !== row));
  const none = (
    <EmptyState icon={ReceiptText} title="Nothing has been paid, sent or changed">
      Every payment, message and change that a run makes is listed here, with who signed it.
    </EmptyState>
  );
  return (
    <>
      <PagedList
        label="Register"
        pages={pages}
        filters={query}
        columns={css.registerColumns}
        headings={["", "What", "Amount", "When", "Approved by", "Result"]}
        empty={isEverything(query) ? none : <NothingFits what="payment, message or change" />}
      >
        {(row) => (
          <Cells
            row={row}
            isTicked={ticked.includes(row.row)}
            onTick={(on) => tick(row, on)}
            onOpen={() => open(row)}
          />
        )}
      </PagedList>
      {(rows.length > 0 || ticked.length > 0) && (
        <Row wrap className={css.ticked}>
          <span role="status">{reveal(totals.data?.sentence ?? (totals.isError ? "" : "Adding up…"))}</span>
          <Spacer />
          {ticked.length > 0 ? (
            <>
              <Button variant="ghost" onClick={() => setTicked([])}>
                Untick
              </Button>
              <EvidenceButton rows={ticked} />
            </>
          ) : (
            <Button variant="ghost" disabled={tickable.length === 0} onClick={() => setTicked(tickable)}>
              {pages.hasNextPage ? `Tick the first ${tickable.length}` : "Tick all"}
            </Button>
          )}
        </Row>
      )}
      {opened && <AsItWasSigned row={opened} onClose={() => setOpened(null)} />}
    </>
  );
}

function openRun({ run }: RegisterRow) {
  navigate({ page: "run", run });
}

function inWords({ kind, to, sentence, is_undo, erased }: RegisterRow) {
  const { label, joint } = DEEDS[kind];
  const words = erased ? `${label}, erased` : to ? `${label}${joint} ${to}` : sentence;
  return is_undo ? `To undo: ${words}` : words;
}

interface CellsProps {
  row: RegisterRow;
  isTicked: boolean;
  onTick: (on: boolean) => void;
  onOpen: () => void;
}

function Cells({ row, isTicked, onTick, onOpen }: CellsProps) {
  const { amount, currency, at } = row;
  const { label, ...look } = RESULTS[row.result];
  return (
    <>
      <div className={css.tick}>
        <Checkbox
          hideLabel
          label={`Tick row ${row.row}`}
          disabled={row.erased}
          checked={isTicked}
          onChange={onTick}
        />
      </div>
      <Opener
        title={inWords(row)}
        detail={[row.label, row.title].filter(Boolean).join(" · ")}
        onOpen={onOpen}
      />
      <span>{amount !== null && reveal(amountInWords({ amount, currency: currency ?? "" }))}</span>
      <time className={css.cell} dateTime={at}>
        {formatDateTime(at)}
      </time>
      <span className={css.cell}>{reveal(row.signers.join(", "))}</span>
      <div>
        <Badge {...look}>{label}</Badge>
      </div>
    </>
  );
}

function AsItWasSigned({ row, onClose }: { row: RegisterRow; onClose: () => void }) {
  const { approval, signers, signed_at } = row;
  const when = signed_at ? ` on ${formatDateTime(signed_at)}` : "";
  return (
    <Dialog
      title={reveal(row.title)}
      description={reveal(`What ${signers.join(" and ")} saw and signed${when}.`)}
      size="full"
      onClose={onClose}
      footer={
        <>
          <Button onClick={() => openRun(row)}>Open the run</Button>
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        </>
      }
    >
      {approval && <SignedOutcome outcome={{ kind: "approval", approval }} />}
    </Dialog>
  );
}
