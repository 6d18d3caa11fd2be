import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * A sync tool at its worst, between the folders of several computers. It works in bursts, brings the newest file
 * first, leaves each half written for one burst, and then adds a second copy. It returns what stops it.
 */
export function badlySync(folders: string[]) {
  folders.forEach((folder) => mkdirSync(folder, { recursive: true }));
  const known = new Set<string>();
  let unfinished: [string, Buffer][] = [];
  const burst = () => {
    const news: [string, Buffer][] = [];
    for (const from of folders)
      for (const name of readdirSync(from).filter((it) => it.endsWith(".countersign") && !known.has(it))) {
        if (!existsSync(join(from, name))) continue;
        const bytes = readFileSync(join(from, name));
        known.add(name).add(`copy of ${name}`);
        news.push(
          ...folders.filter((to) => to !== from).map((to): [string, Buffer] => [join(to, name), bytes]),
        );
      }
    for (const [file, bytes] of unfinished.toReversed()) {
      writeFileSync(file, bytes);
      writeFileSync(file.replace(/[^/]+$/, "copy of $&"), bytes);
    }
    for (const [file, bytes] of news) writeFileSync(file, bytes.subarray(0, bytes.length / 2));
    unfinished = news;
  };
  const timer = setInterval(burst, 1500);
  return () => clearInterval(timer);
}
