import { expect, test } from "vitest";
import { patternOf, readTime, timingOf } from "./pattern";

test("the picker opens a schedule as it was saved", () => {
  const lines = ["0 9 * * 1-5", "5 0 * * *", "30 17 * * 1,5", "0 8 L * *", "0 * * * *", "0 9 1 * 1"];
  const patterns = lines.map((cron) => patternOf({ cron, zone: "UTC", once: null }));
  expect(patterns.map(({ repeat }) => repeat)).toEqual(["weekday", "day", "week", "month", "hour", "cron"]);
  expect(patterns.map((pattern) => timingOf(pattern, "UTC").cron)).toEqual(lines);
});

test("a time is read as people type it", () => {
  const hours = ["9", " 09:30", "9.30", "5:30 PM", "12am", "24:00", "13pm", "9:5", ""].map(readTime);
  expect(hours.map((time) => time?.hour ?? null)).toEqual([9, 9, 9, 17, 0, null, null, null, null]);
});
