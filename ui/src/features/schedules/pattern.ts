import type { Timing } from "../../bindings";

export const REPEATS = [
  { value: "weekday", label: "Every weekday" },
  { value: "day", label: "Every day" },
  { value: "week", label: "Every week" },
  { value: "month", label: "Every month" },
  { value: "hour", label: "Every hour" },
  { value: "once", label: "Once" },
  { value: "cron", label: "Custom (cron)" },
] as const;

/** The picker's fields. Each keeps its value while another kind of repeat is chosen. */
export interface Pattern {
  repeat: (typeof REPEATS)[number]["value"];
  time: string;
  /** Cron's numbers, with Sunday as 0. */
  weekdays: number[];
  /** A number, or "L" for the last. */
  day: string;
  date: string;
  cron: string;
}

const two = (digits: string) => digits.padStart(2, "0");

export function patternOf({ cron, once }: Timing): Pattern {
  const usual: Pattern = { repeat: "cron", time: "09:00", weekdays: [1], day: "1", date: "", cron };
  if (once !== null) return { ...usual, repeat: "once", date: once.slice(0, 10), time: once.slice(11, 16) };
  if (cron === "0 * * * *") return { ...usual, repeat: "hour" };
  const [, minute, hour, day, weekdays] =
    /^(\d+) (\d+) (\*|L|\d+) \* (\*|1-5|[0-6](?:,[0-6])*)$/.exec(cron) ?? [];
  if (!minute || !hour || !day || !weekdays) return usual;
  const timed = { ...usual, time: `${two(hour)}:${two(minute)}` };
  if (weekdays === "*") return day === "*" ? { ...timed, repeat: "day" } : { ...timed, repeat: "month", day };
  if (day !== "*") return usual;
  if (weekdays === "1-5") return { ...timed, repeat: "weekday" };
  return { ...timed, repeat: "week", weekdays: weekdays.split(",").map(Number) };
}

/** "9", "09:30", "9.30" or "5:30 pm". */
export function readTime(text: string) {
  const [, hours, minutes = "0", half] =
    /^(\d{1,2})(?:[:.](\d\d))?\s*([ap]m)?$/.exec(text.trim().toLowerCase()) ?? [];
  const [hour, minute] = [Number(hours), Number(minutes)];
  if (!(hour <= (half ? 12 : 23) && minute <= 59)) return null;
  return { hour: half ? (hour % 12) + (half === "pm" ? 12 : 0) : hour, minute };
}

/** With a field that cannot be read, the result has no times, so the backend refuses it. */
export function timingOf({ repeat, time, weekdays, day, date, cron }: Pattern, zone: string): Timing {
  const repeating = (cron: string) => ({ cron, zone, once: null });
  if (repeat === "cron") return repeating(cron);
  if (repeat === "hour") return repeating("0 * * * *");
  const at = readTime(time);
  if (!at) return repeating("");
  if (repeat === "once")
    return { cron: "", zone, once: `${date.trim()} ${two(String(at.hour))}:${two(String(at.minute))}` };
  const days = { day: "* * *", weekday: "* * 1-5", week: `* * ${weekdays.join(",")}`, month: `${day} * *` };
  return repeating(`${at.minute} ${at.hour} ${days[repeat]}`);
}
