import { expect, test } from "vitest";
import { joinCommand, splitCommand, splitVariables } from "./typed";

test("a command is split as people write it, and shown so that it splits the same again", () => {
  expect(splitCommand(` npx  --in="My Files" C:\\Tools O'Neil `)).toEqual([
    "npx",
    "--in=My Files",
    "C:\\Tools",
    "O'Neil",
  ]);
  const words = ["run", "", `say "it's" now`, "$(x)"];
  expect(splitCommand(joinCommand(words))).toEqual(words);
});

test("a variable's value may hold an equals sign", () => {
  expect(splitVariables("A = x=1\r\n\nB=")).toEqual({ A: "x=1", B: "" });
});
