import { useState } from "react";
import type { RunQuery } from "../../bindings";
import { count, Field, Input, Select } from "../../kit";
import { narrow } from "./state";

const DAYS = [1, 7, 30, 90, 365];

export function lastDaysInWords(days: number) {
  return days === 1 ? "Last 24 hours" : `Last ${count(days, "day")}`;
}

/** The day on this computer's calendar, as a date field writes it. */
function dayOf(milliseconds: number) {
  const offset = new Date(milliseconds).getTimezoneOffset() * 60_000;
  return new Date(milliseconds - offset).toISOString().slice(0, 10);
}

/** Null for a day that is not typed to its end. */
function midnight(day: string, daysLater: number) {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return date.getFullYear() >= 1970 && date.getFullYear() < 9999 ? date.toISOString() : null;
}

/** This month and the last, on this computer's calendar. */
function months() {
  const now = new Date();
  const start = (later: number) => new Date(now.getFullYear(), now.getMonth() + later).toISOString();
  return [
    { label: "This month", since: start(0), until: start(1) },
    { label: "Last month", since: start(-1), until: start(0) },
  ];
}

export function monthInWords({ since, until }: RunQuery) {
  return months().find((month) => month.since === since && month.until === until)?.label;
}

export function Period({ query }: { query: RunQuery }) {
  const { since, until, last_days } = query;
  const [isCustom, setIsCustom] = useState(Boolean(since ?? until) && !monthInWords(query));
  const options = [
    { value: "", label: "Any time" },
    ...DAYS.map((days) => ({ value: String(days), label: lastDaysInWords(days) })),
    ...months().map(({ label }) => ({ value: label, label })),
    { value: "custom", label: "Between two days" },
  ];
  const choose = (choice: string) => {
    setIsCustom(choice === "custom");
    const month = months().find(({ label }) => label === choice);
    narrow({ since: month?.since ?? null, until: month?.until ?? null, last_days: Number(choice) || null });
  };
  return (
    <>
      <Field label="Date">
        <Select
          options={options}
          value={isCustom ? "custom" : (monthInWords(query) ?? String(last_days ?? ""))}
          onChange={choose}
        />
      </Field>
      {isCustom && (
        <>
          <Field label="First day">
            <Input
              type="date"
              defaultValue={since ? dayOf(Date.parse(since)) : ""}
              onValue={(day) => narrow({ since: midnight(day, 0) })}
            />
          </Field>
          <Field label="Last day">
            <Input
              type="date"
              defaultValue={until ? dayOf(Date.parse(until) - 1) : ""}
              onValue={(day) => narrow({ until: midnight(day, 1) })}
            />
          </Field>
        </>
      )}
    </>
  );
}
