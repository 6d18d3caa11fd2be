import { useEffect, useState } from "react";
import { commands, type Graph, type Layout } from "../../bindings";
import { cached } from "../../kit";
import type { Outline } from "../plan/outline";

const REMEMBERED = 16;
/** By the graph's shape, so that typing lays nothing out, and a plan seen before is drawn at once. */
const remembered = new Map<string, Layout>();

function graphOf({ rows }: Outline, folds: ReadonlySet<string>): Graph {
  return {
    nodes: rows.map(({ step, parent }) => ({
      id: step.id,
      parent: parent?.step.id ?? null,
      folded: folds.has(step.id),
    })),
    edges: rows.flatMap(({ step }) => step.needs.map((from) => ({ from, to: step.id }))),
  };
}

const shapeOf = cached((outline: Outline, folds: ReadonlySet<string>) =>
  JSON.stringify(graphOf(outline, folds)),
);

async function layOut(shape: string): Promise<Layout> {
  const layout = remembered.get(shape) ?? (await commands.layOut(JSON.parse(shape) as Graph));
  remembered.delete(shape);
  remembered.set(shape, layout);
  for (const old of [...remembered.keys()].slice(0, -REMEMBERED)) remembered.delete(old);
  return layout;
}

/** The backend's layout. While a new one is on its way, the last one stays. */
export function useLayout(
  outline: Outline,
  folds: ReadonlySet<string>,
): { layout?: Layout; error?: unknown } {
  const shape = shapeOf(outline, folds);
  const [answer, setAnswer] = useState<{ layout?: Layout; error?: unknown }>(() => ({
    layout: remembered.get(shape),
  }));
  useEffect(() => {
    let wanted = true;
    layOut(shape).then(
      (layout) => wanted && setAnswer((last) => (last.layout === layout ? last : { layout })),
      (error: unknown) => wanted && setAnswer({ error }),
    );
    return () => {
      wanted = false;
    };
  }, [shape]);
  return answer;
}
