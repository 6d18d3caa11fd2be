import { ArrowRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ChangeVerdict, Part, PartField } from "../../bindings";
import { Badge, Button, count, RiskBadge, Row } from "../../kit";
import css from "./Document.module.css";
import { happenings, isChanged, LOOKS } from "./looks";
import { Marked, type Side } from "./Marked";

/** Up to this length, on one line, a changed value is shown whole, old and then new. */
const SHORT_VALUE = 80;

interface PartCardProps {
  part: Part;
  side: Side;
  /** Goes at the end of the heading. */
  extra?: ReactNode;
}

/** A step, a section or the settings: in one version, or in both with the changes tracked. */
export function PartCard({ part, side, extra }: PartCardProps) {
  const [detailed, setDetailed] = useState(false);
  const absent = side === "old" ? "added" : side === "new" ? "removed" : null;
  if (part.status === absent)
    return <div className={css.absent}>{side === "old" ? "Not there yet" : "Removed"}</div>;

  const fields = part.fields.filter(({ status }) => status !== absent);
  const isDetail = ({ style, status }: PartField) =>
    style === "value" && (status === "same" || part.status === "removed");
  const details = fields.filter(isDetail).length;
  const [number, risk] = side === "old" ? [part.old_number, part.old_risk] : [part.new_number, part.new_risk];
  const tags = side === "old" && part.status !== "removed" ? [] : happenings(part);
  return (
    <div className={css.card} data-changed={isChanged(part) || undefined} data-status={part.status}>
      <div className={css.heading}>
        {part.kind === "step" && <span className={css.number}>{number ?? <del>{part.old_number}</del>}</span>}
        <h3>
          {part.kind === "check" && "Check: "}
          {part.title.pieces.length > 0 ? <Marked field={part.title} side={side} /> : "Untitled"}
        </h3>
        <span className={css.badges}>
          {tags.map((tag) => (
            <Badge key={tag} tone={LOOKS[tag].tone} icon={LOOKS[tag].icon}>
              {LOOKS[tag].label}
              {tag === "moved" && part.old_number && ` from ${part.old_number}`}
            </Badge>
          ))}
          {risk && risk !== "not_assessed" && <RiskBadge risk={risk} />}
        </span>
        {extra}
      </div>
      {side !== "old" && <Why verdict={part.title.verdict} />}
      {fields
        .filter((field) => detailed || !isDetail(field))
        .map((field, index) => (
          <FieldRow key={index} field={field} side={side} />
        ))}
      {details > 0 && (
        <Row className={css.details}>
          <Button small variant="ghost" aria-expanded={detailed} onClick={() => setDetailed(!detailed)}>
            {detailed ? "Hide" : "Show"}{" "}
            {count(details, part.status === "removed" ? "detail" : "unchanged detail")}
          </Button>
        </Row>
      )}
    </div>
  );
}

function FieldRow({ field, side }: { field: PartField; side: Side }) {
  const whole = field.pieces.map(({ text }) => text).join("");
  const isShort = field.style === "value" && whole.length <= SHORT_VALUE && !whole.includes("\n");
  const words =
    side === "both" && field.status === "changed" && isShort ? (
      <span className={css.oldAndNew}>
        <Marked field={field} side="old" />
        <ArrowRight aria-hidden={false} aria-label="is now" role="img" />
        <Marked field={field} side="new" />
      </span>
    ) : (
      <Marked field={field} side={side} />
    );
  return (
    <div className={css.field} data-style={field.style}>
      {field.style === "value" && <span className={css.label}>{field.label}</span>}
      <div>
        {words}
        {side !== "old" && <Why verdict={field.verdict} />}
      </div>
    </div>
  );
}

function Why({ verdict }: { verdict: ChangeVerdict | null }) {
  return (
    verdict && (
      <p className={css.why}>
        {verdict.material ? "Material" : "Cosmetic"}. {verdict.reason}
      </p>
    )
  );
}
