import { Fragment, type ReactNode, useState } from "react";
import { Button } from "./Button";
import { Stack } from "./Layout";
import css from "./text.module.css";
import { reveal, VisibleText } from "./VisibleText";
import { count, humanize } from "./words";

const FIRST_ITEMS = 20;
const FIRST_CHARACTERS = 5000;
const ONE_LINE = 160;

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A step's input or output as labelled values, lists and tables. */
export function ValueView({ value }: { value: unknown }) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "number") return String(value);
  if (typeof value === "string" && value) {
    return value.includes("\n") || value.length > ONE_LINE ? (
      <TextBlock text={value} />
    ) : (
      <VisibleText text={value} />
    );
  }
  if (Array.isArray(value) && value.length > 0) return <Items items={value} />;
  if (isRecord(value) && Object.keys(value).length > 0) {
    // How a file spells its table is for writing it back, not for reading.
    const fields = Object.entries(value).filter(([key]) => key !== "spelling" || !("rows" in value));
    return (
      <Facts
        facts={fields.map(([key, item]) => [reveal(humanize(key)), <ValueView key={key} value={item} />])}
      />
    );
  }
  return <span className="muted">Nothing</span>;
}

/** Labels and their values, in two columns. */
export function Facts({ facts }: { facts: [ReactNode, ReactNode][] }) {
  return (
    <dl className={css.facts}>
      {facts.map(([label, value], index) => (
        <Fragment key={index}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

/** Text exactly as it is, line by line. */
export function TextBlock({ text }: { text: string }) {
  const [shown, setShown] = useState(FIRST_CHARACTERS);
  return (
    <Stack gap={1}>
      <pre className={css.block} tabIndex={0}>
        {reveal(text.slice(0, shown))}
      </pre>
      <More left={text.length - shown} noun="character" onClick={() => setShown(shown * 10)} />
    </Stack>
  );
}

function Items({ items }: { items: unknown[] }) {
  const [shown, setShown] = useState(FIRST_ITEMS);
  const first = items.slice(0, shown);
  return (
    <Stack gap={1}>
      {first.every(isRecord) ? (
        <Records records={first} />
      ) : (
        <ul className={css.items}>
          {first.map((item, index) => (
            <li key={index}>
              <ValueView value={item} />
            </li>
          ))}
        </ul>
      )}
      <More left={items.length - shown} noun="item" onClick={() => setShown(shown * 10)} />
    </Stack>
  );
}

function Records({ records }: { records: Record<string, unknown>[] }) {
  const columns = [...new Set(records.flatMap(Object.keys))];
  return <Table columns={columns} rows={records.map((record) => columns.map((column) => record[column]))} />;
}

export function Table({ columns, rows }: { columns: string[]; rows: unknown[][] }) {
  return (
    <div className={css.scroll} tabIndex={0}>
      <table className={css.table}>
        <thead>
          <tr>
            {columns.map((column, index) => (
              <th key={index}>{reveal(column)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {row.map((cell, at) => (
                <td key={at}>{cell !== "" && <ValueView value={cell} />}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function More({ left, noun, onClick }: { left: number; noun: string; onClick: () => void }) {
  if (left <= 0) return null;
  return (
    <Button small variant="ghost" className={css.more} onClick={onClick}>
      Show more ({count(left, noun)} left)
    </Button>
  );
}
