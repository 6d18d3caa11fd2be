import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { commands, type Timing } from "../../bindings";
import { Checkbox, explain, Field, Input, Row, Select, Stack } from "../../kit";
import { type Pattern, patternOf, readTime, REPEATS, timingOf } from "./pattern";
import css from "./schedules.module.css";

const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"].map((label, at) => ({
  label,
  number: (at + 1) % 7,
}));
const DAYS = [
  ...Array.from({ length: 31 }, (_, at) => ({ value: `${at + 1}`, label: `Day ${at + 1}` })),
  { value: "L", label: "The last day" },
];

/** Chooses times without cron, and shows the next five. `value` gives only the first state of its fields. */
export function TimingPicker({ value, onChange }: { value: Timing; onChange: (timing: Timing) => void }) {
  const [pattern, setPattern] = useState(() => patternOf(value));
  const zones = useId();
  const change = (part: Partial<Pattern>) => {
    const next = { ...pattern, ...part };
    setPattern(next);
    onChange(timingOf(next, value.zone));
  };
  const { repeat, weekdays } = pattern;
  const hasTime = repeat !== "cron" && repeat !== "hour";
  const badTime = hasTime && !readTime(pattern.time);
  const missing = badTime
    ? "Type a time such as 09:00."
    : repeat === "week" && weekdays.length === 0
      ? "Choose at least one day."
      : repeat === "once" && !pattern.date.trim() && "Type the day, such as 2027-03-31.";
  return (
    <div className={css.picker}>
      <Stack>
        <div className={css.pair}>
          <Field label="Repeat">
            <Select
              options={REPEATS}
              value={repeat}
              onChange={(repeat) => change({ repeat, cron: value.cron || pattern.cron })}
            />
          </Field>
          {hasTime && (
            <Field label="At">
              <Input value={pattern.time} aria-invalid={badTime} onValue={(time) => change({ time })} />
            </Field>
          )}
        </div>
        {repeat === "week" && (
          <Row wrap gap={3} role="group" aria-label="On these days">
            {WEEKDAYS.map(({ label, number }) => (
              <Checkbox
                key={number}
                label={label}
                checked={weekdays.includes(number)}
                onChange={(on) =>
                  change({
                    weekdays: on ? [...weekdays, number].sort() : weekdays.filter((it) => it !== number),
                  })
                }
              />
            ))}
          </Row>
        )}
        {repeat === "month" && (
          <Field label="On" hint={Number(pattern.day) > 28 && "A shorter month uses its last day."}>
            <Select options={DAYS} value={pattern.day} onChange={(day) => change({ day })} />
          </Field>
        )}
        {repeat === "once" && (
          <Field label="On">
            <Input placeholder="Year-month-day" value={pattern.date} onValue={(date) => change({ date })} />
          </Field>
        )}
        {repeat === "cron" && (
          <Field label="Cron line" hint="Minute, hour, day, month and weekday.">
            <Input className={css.cron} value={pattern.cron} onValue={(cron) => change({ cron })} />
          </Field>
        )}
        <Field label="Time zone">
          <Input list={zones} value={value.zone} onValue={(zone) => onChange({ ...value, zone })} />
        </Field>
        <datalist id={zones}>
          {Intl.supportedValuesOf("timeZone").map((zone) => (
            <option key={zone} value={zone} />
          ))}
        </datalist>
      </Stack>
      <section className={css.preview} aria-label="Next times" aria-live="polite">
        {missing ? <p>{missing}</p> : <NextTimes timing={value} />}
      </section>
    </div>
  );
}

function NextTimes({ timing }: { timing: Timing }) {
  const { data, error } = useQuery({
    queryKey: ["timing", timing],
    queryFn: () => commands.previewTiming(timing),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (error) return <p>{`${explain(error).message} ${explain(error).hint}`}</p>;
  return (
    <>
      <p className={css.words}>{data?.words}</p>
      <ol className={css.times}>
        {data?.next.map(({ at, local }) => (
          <li key={at}>{local}</li>
        ))}
      </ol>
    </>
  );
}
