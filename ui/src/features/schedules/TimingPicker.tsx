import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { use, useId, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import {
  commands,
  type PatternTiming,
  type Repeats,
  type Timing,
  type TimingPattern,
  type Wanting,
} from "../../bindings";
import {
  Checkbox,
  ErrorNotice,
  explain,
  Field,
  Input,
  NumberScope,
  Row,
  Select,
  Stack,
  toastError,
} from "../../kit";
import css from "./schedules.module.css";

const REPEATS: { value: Repeats; label: string }[] = [
  { value: "weekday", label: "Every weekday" },
  { value: "day", label: "Every day" },
  { value: "week", label: "Every week" },
  { value: "month", label: "Every month" },
  { value: "hour", label: "Every hour" },
  { value: "once", label: "Once" },
  { value: "cron", label: "Custom (cron)" },
];
const WANTED: Record<Wanting, string> = {
  time: "Type a time such as 09:00.",
  weekdays: "Choose at least one day.",
  date: "Type the day, such as 2027-03-31.",
};
const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"].map((label, at) => ({
  label,
  number: (at + 1) % 7,
}));
const DAYS = [
  ...Array.from({ length: 31 }, (_, at) => ({ value: `${at + 1}`, label: `Day ${at + 1}` })),
  { value: "last", label: "The last day" },
];

interface TimingPickerProps {
  value: Timing;
  onChange: (timing: Timing) => void;
}

/** Chooses times without cron, and shows the next five. `value` gives only the first state of its fields. */
export function TimingPicker({ value, onChange }: TimingPickerProps) {
  const [first] = useState(value);
  const { data, error } = useQuery({
    queryKey: ["timing as fields", first],
    queryFn: () => commands.patternOfTiming(first),
    staleTime: Infinity,
  });
  return data ? <Fields first={data} value={value} onChange={onChange} /> : <ErrorNotice error={error} />;
}

/** The backend turns the fields into a timing. Until it has, saving waits, as it does for a typed number. */
function usePattern(first: TimingPattern, { value, onChange }: TimingPickerProps) {
  const [pattern, setPattern] = useState(first);
  const [answer, setAnswer] = useState<PatternTiming>({ timing: value, wanting: null });
  const [key, { store }] = [useId(), use(NumberScope).numbers];
  const latest = useRef(onChange);
  useLayoutEffect(() => {
    latest.current = onChange;
  });
  const change = (part: Partial<TimingPattern>, zone = value.zone) => {
    const next = { ...pattern, ...part };
    setPattern(next);
    // No times, so that the old ones cannot be saved in place of those on show.
    onChange({ cron: "", zone, once: null });
    const settle = (given?: PatternTiming) => {
      if (store.getState()[key]?.reading !== reading) return;
      store.setState({ [key]: undefined });
      if (!given) return;
      flushSync(() => {
        setAnswer(given);
        latest.current(given.timing);
      });
    };
    const reading: Promise<void> = commands.timingOfPattern(next, zone).then(settle, (error: unknown) => {
      settle();
      toastError(error);
    });
    const field = { label: "Times", place: null, text: "", value: next, before: pattern, focus: () => {} };
    store.setState({ [key]: { ...field, reading } });
  };
  return { pattern, change, ...answer };
}

function Fields({ first, value, onChange }: TimingPickerProps & { first: TimingPattern }) {
  const { pattern, change, timing, wanting } = usePattern(first, { value, onChange });
  const zones = useId();
  const { repeat, weekdays } = pattern;
  const hasTime = repeat !== "cron" && repeat !== "hour";
  return (
    <div className={css.picker}>
      <Stack>
        <div className={css.pair}>
          <Field label="Repeat">
            <Select
              options={REPEATS}
              value={repeat}
              onChange={(repeat) => change({ repeat, cron: timing.cron || pattern.cron })}
            />
          </Field>
          {hasTime && (
            <Field label="At">
              <Input
                value={pattern.time}
                aria-invalid={wanting === "time"}
                onValue={(time) => change({ time })}
              />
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
          <Field label="On" hint={(pattern.day ?? 0) > 28 && "A shorter month uses its last day."}>
            <Select
              options={DAYS}
              value={String(pattern.day ?? "last")}
              onChange={(day) => change({ day: day === "last" ? null : Number(day) })}
            />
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
          <Input list={zones} value={value.zone} onValue={(zone) => change({}, zone)} />
        </Field>
        <datalist id={zones}>
          {Intl.supportedValuesOf("timeZone").map((zone) => (
            <option key={zone} value={zone} />
          ))}
        </datalist>
      </Stack>
      <section className={css.preview} aria-label="Next times" aria-live="polite">
        {wanting ? <p>{WANTED[wanting]}</p> : <NextTimes timing={timing} />}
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
