import { useReactFlow } from "@xyflow/react";
import { ChevronsDownUp, ChevronsUpDown, Maximize, WandSparkles, ZoomIn, ZoomOut } from "lucide-react";
import { memo, use, useRef, useState } from "react";
import { IconButton, SearchInput } from "../../kit";
import { useCommands } from "../palette";
import { setFolded, useFolds } from "../plan/folds";
import { fitted, type Size } from "./camera";
import type { Look } from "./elements";
import css from "./graph.module.css";
import type { Rect } from "./scene";
import { GraphContext } from "./types";

function matching({ outline, findings }: Look, query: string): string[] {
  const wanted = query.trim().toLowerCase();
  if (!wanted) return [];
  const numbered = outline.rows.filter((row) => row.number === wanted);
  const worded = outline.rows.filter(({ step }) =>
    `${step.title}\n${findings.steps.get(step.id)?.sentence ?? ""}`.toLowerCase().includes(wanted),
  );
  return [...new Set([...numbered, ...worded])].map((row) => row.step.id);
}

/** Finds steps by number, title or action. Enter goes to the next. */
export function Find({ look, onFound }: { look: Look; onFound: (id: string) => void }) {
  const input = useRef<HTMLInputElement>(null);
  const [search, setSearch] = useState({ query: "", at: 0, total: 0 });
  useCommands([
    { id: "graph.find", title: "Find a step", shortcut: "mod+f", run: () => input.current?.select() },
  ]);
  const go = (query: string, wanted: number) => {
    const found = matching(look, query);
    const at = (wanted + found.length) % Math.max(1, found.length);
    setSearch({ query, at, total: found.length });
    if (found[at] !== undefined) onFound(found[at]);
  };
  return (
    <div className={css.find}>
      <SearchInput
        ref={input}
        label="Find a step"
        value={search.query}
        onValue={(query) => go(query, 0)}
        onKeyDown={(event) =>
          event.key === "Enter" && go(search.query, search.at + (event.shiftKey ? -1 : 1))
        }
      />
      <span role="status">
        {search.query.trim() && (search.total ? `${search.at + 1} of ${search.total}` : "No step matches")}
      </span>
    </div>
  );
}

interface ZoomProps {
  bounds: Rect;
  size: Size;
  phases: string[];
  hasMovedSteps: boolean;
  onMove: () => void;
}

export const ZoomTools = memo(function ZoomTools({ bounds, size, phases, hasMovedSteps, onMove }: ZoomProps) {
  const { planId, editing } = use(GraphContext);
  const flow = useReactFlow();
  const anyFolded = useFolds(planId).size > 0;
  const moving = (move: () => Promise<unknown>) => () => {
    onMove();
    void move();
  };
  const fit = moving(() => flow.setViewport(fitted(bounds, size)));
  useCommands([{ id: "graph.fit", title: "Fit the graph in the window", shortcut: "mod+0", run: fit }]);
  return (
    <div className={css.zoom}>
      <IconButton icon={ZoomOut} label="Zoom out" onClick={moving(() => flow.zoomOut())} />
      <IconButton icon={ZoomIn} label="Zoom in" onClick={moving(() => flow.zoomIn())} />
      <IconButton icon={Maximize} label="Fit the whole plan" onClick={fit} />
      {phases.length > 0 && (
        <IconButton
          icon={anyFolded ? ChevronsUpDown : ChevronsDownUp}
          label={anyFolded ? "Unfold all phases" : "Fold all phases"}
          onClick={() => setFolded(planId, phases, !anyFolded)}
        />
      )}
      {editing && (
        <IconButton
          icon={WandSparkles}
          label="Tidy up the layout"
          disabled={!hasMovedSteps}
          onClick={() => editing.place({})}
        />
      )}
    </div>
  );
});
