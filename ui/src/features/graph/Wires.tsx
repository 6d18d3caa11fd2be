import { skipToken, useQuery } from "@tanstack/react-query";
import {
  type ConnectionLineComponentProps,
  type Edge,
  EdgeLabelRenderer,
  type EdgeProps,
  useConnection,
  useViewport,
} from "@xyflow/react";
import clsx from "clsx";
import { Ban, Link2, Plus, Unlink } from "lucide-react";
import { memo, type ReactNode, use } from "react";
import type { Point } from "../../bindings";
import { Button } from "../../kit";
import css from "./graph.module.css";
import { boxAt, curve, type Scene } from "./scene";
import { type EdgeMark, GraphContext, type Link, MARK_TONES } from "./types";

export type WireType = Edge<{ path: string; middleX: number; middleY: number; mark?: EdgeMark }>;

export const WireEdge = memo(function WireEdge({
  data,
  selected,
  source,
  target,
  targetX,
  targetY,
}: EdgeProps<WireType>) {
  const { editing } = use(GraphContext);
  if (!data) return null;
  const link = { from: source, to: target };
  return (
    <g
      className={clsx(css.wire, selected && css.chosen)}
      data-tone={data.mark && MARK_TONES[data.mark]}
      data-mark={data.mark}
    >
      <path className={css.line} d={data.path} />
      <path className={css.arrow} d={`M${targetX},${targetY}l-4.5,-7h9z`} />
      {editing && <path className={css.reach} d={data.path} />}
      {data.mark && (
        <text className={css.sign} x={data.middleX + 6} y={data.middleY + 4}>
          {data.mark === "added" ? "+ added" : "− removed"}
        </text>
      )}
      {selected && editing && (
        <EdgeLabelRenderer>
          <div
            className={clsx(css.wireTools, "nodrag nopan")}
            style={at({ x: data.middleX, y: data.middleY })}
            onClick={(event) => event.stopPropagation()}
          >
            <Button small variant="ghost" icon={Plus} onClick={() => editing.insertOn(link)}>
              Insert step
            </Button>
            <Button small variant="ghost" icon={Unlink} onClick={() => editing.relink({ remove: link })}>
              Disconnect
            </Button>
          </div>
        </EdgeLabelRenderer>
      )}
    </g>
  );
});

function at({ x, y }: Point) {
  return { transform: `translate(${x}px, ${y}px) translate(-50%, -50%)` };
}

export function DraggedWire({ fromX, fromY, toX, toY }: ConnectionLineComponentProps) {
  return (
    <path
      className={css.dragged}
      d={curve([
        { x: fromX, y: fromY },
        { x: toX, y: toY },
      ])}
    />
  );
}

/** Says, while a link is dragged, what letting go would do or why it is refused. */
export function DropHint({ scene, detached }: { scene: Scene; detached: Link | null }) {
  const { editing } = use(GraphContext);
  const connection = useConnection();
  const from = connection.fromNode?.id;
  const { data: refusals } = useQuery({
    queryKey: ["links from", from],
    queryFn: editing && from !== undefined ? () => editing.refusals(from) : skipToken,
    gcTime: 0,
  });
  if (!connection.inProgress || !refusals) return null;
  const target = boxAt(scene, connection.to);
  if (target && target.id !== from) {
    const refused = refusals.get(target.id);
    return (
      <Hint point={connection.to} tone={refused ? "danger" : "accent"}>
        {refused ? <Ban /> : <Link2 />}
        {refused ?? "Let go to make this step wait"}
      </Hint>
    );
  }
  return (
    detached &&
    !target && (
      <Hint point={connection.to} tone="neutral">
        <Unlink />
        Let go to disconnect
      </Hint>
    )
  );
}

function Hint({ point, tone, children }: { point: Point; tone: string; children: ReactNode }) {
  const { x, y, zoom } = useViewport();
  const left = `clamp(140px, ${point.x * zoom + x}px, 100% - 140px)`;
  return (
    <div role="status" className={css.hint} data-tone={tone} style={{ left, top: point.y * zoom + y + 20 }}>
      {children}
    </div>
  );
}
