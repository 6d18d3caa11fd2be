import type { PacketCounts } from "../../bindings";
import { Stack } from "../../kit";
import css from "./PacketProgress.module.css";

const number = (amount: number) => amount.toLocaleString("en");

export function countsInWords({ total, done, failed, skipped, left_out }: PacketCounts) {
  const others = { failed, skipped, "left out": left_out };
  const words = Object.entries(others).flatMap(([word, amount]) =>
    amount ? `${number(amount)} ${word}` : [],
  );
  return [`${number(done)} of ${number(total)} done`, ...words].join(" · ");
}

/** How far a fan-out has come. */
export function PacketProgress({ counts }: { counts: PacketCounts }) {
  const { total, done, failed, skipped, left_out, open } = counts;
  const parts = { good: done, danger: failed, neutral: skipped + left_out };
  return (
    <Stack gap={1} className={css.progress}>
      <div
        className={css.bar}
        role="progressbar"
        aria-label="Items"
        aria-valuemax={total}
        aria-valuenow={total - open}
        aria-valuetext={countsInWords(counts)}
      >
        {Object.entries(parts).map(([tone, amount]) => (
          <div key={tone} data-tone={tone} style={{ width: `${(100 * amount) / Math.max(total, 1)}%` }} />
        ))}
      </div>
      <span className="muted small truncate">{countsInWords(counts)}</span>
    </Stack>
  );
}
