import { useEffect, useState } from "react";
import { count } from "./words";

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** Made when first needed: it loads the locale's data, which the launch can do without. */
let dateAndTime: Intl.DateTimeFormat | undefined;

/** WebKit passes on system locales such as `C`, which `Intl` refuses. */
function userLocale() {
  try {
    return Intl.getCanonicalLocales(navigator.language);
  } catch {
    return "en";
  }
}

export function formatDateTime(at: string) {
  dateAndTime ??= new Intl.DateTimeFormat(userLocale(), { dateStyle: "medium", timeStyle: "short" });
  return dateAndTime.format(new Date(at));
}

/** "0.4 seconds", "5 minutes", "24 hours". */
export function formatDuration(milliseconds: number) {
  if (milliseconds < 100) return count(Math.round(milliseconds) / SECOND, "second");
  if (milliseconds < 10 * SECOND) return count(Math.round(milliseconds / 100) / 10, "second");
  if (milliseconds < 90 * SECOND) return count(Math.round(milliseconds / SECOND), "second");
  if (milliseconds < 90 * MINUTE) return count(Math.round(milliseconds / MINUTE), "minute");
  if (milliseconds < 2 * DAY) return count(Math.round(milliseconds / HOUR), "hour");
  return count(Math.round(milliseconds / DAY), "day");
}

/** "just now", "5 minutes ago", "in 3 hours", and the date beyond a week. */
export function formatRelative(at: string, now: number) {
  const ahead = Date.parse(at) - now;
  const gap = Math.abs(ahead);
  if (gap > 7 * DAY) return `on ${formatDateTime(at)}`;
  if (gap < MINUTE) return ahead > 0 ? "in under a minute" : "just now";
  const span = gap < 90 * SECOND ? "1 minute" : formatDuration(gap);
  return ahead > 0 ? `in ${span}` : `${span} ago`;
}

/** The time now. The component is drawn again at the given interval. */
export function useNow(interval = 15 * SECOND) {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), interval);
    return () => clearInterval(timer);
  }, [interval]);
  return Date.now();
}

/** A moment, relative to now, with the exact time as its tooltip. That is made when needed, to spare long lists. */
export function Time({ at }: { at: string }) {
  return (
    <time dateTime={at} onPointerEnter={({ currentTarget }) => (currentTarget.title = formatDateTime(at))}>
      {formatRelative(at, useNow())}
    </time>
  );
}
