import type { Preview, RowChange } from "../../bindings";
import { count, Facts, reveal, Stack, Table, TextBlock, VisibleText } from "../../kit";
import css from "../../kit/diff.module.css";
import own from "./effects.module.css";

/** What one call would change. */
export function PreviewView({ preview }: { preview: Preview }) {
  switch (preview.kind) {
    case "diff":
      return <Diff diff={preview.diff} />;
    case "message":
      return (
        <Stack gap={2}>
          <Facts
            facts={preview.fields.map(([label, value]) => [reveal(label), <VisibleText text={value} />])}
          />
          {preview.body && <TextBlock text={preview.body} />}
        </Stack>
      );
    case "rows":
      return (
        <Stack gap={1}>
          {preview.rows.length > 0 && <Table columns={preview.columns} rows={preview.rows} />}
          <HowMany shown={preview.rows.length} total={preview.total} />
        </Stack>
      );
    case "changes":
      return (
        <Stack gap={1}>
          {preview.rows.length > 0 && <ChangedRows columns={preview.columns} rows={preview.rows} />}
          {preview.rows.length > 0 && <HowMany shown={preview.rows.length} total={preview.total} />}
          {preview.rows.length === 0 && <p className="muted">{reveal(preview.text)}</p>}
        </Stack>
      );
    case "text":
      return <TextBlock text={preview.text} />;
  }
}

function HowMany({ shown, total }: { shown: number; total: number }) {
  return (
    <p className="muted small">
      {shown > 0 && shown < total && `The first ${shown} of `}
      {count(total, "row")}
    </p>
  );
}

/** A value that takes the place of another. Either may be absent. */
export function Changed({ before, after }: { before?: string; after?: string }) {
  if (before === after) return reveal(after ?? "");
  return (
    <>
      {before && <del className={own.before}>{reveal(before)}</del>}
      {before && after !== undefined && " → "}
      {after !== undefined && <ins className={own.after}>{after ? reveal(after) : before && "blank"}</ins>}
    </>
  );
}

function ChangedRows({ columns, rows }: { columns: string[]; rows: RowChange[] }) {
  return (
    <div className={own.changedRows} tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th>Row</th>
            {columns.map((column, at) => (
              <th key={at}>{reveal(column)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ before, after }, index) => (
            <tr key={index}>
              <td className="muted">{!before ? "New" : after ? "Changed" : "Removed"}</td>
              {columns.map((_, at) => (
                <td key={at}>
                  <Changed before={before?.[at]} after={after?.[at]} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A unified diff without its file names and line counts. */
function Diff({ diff }: { diff: string }) {
  const lines = diff
    .replace(/^--- .*\n\+\+\+ .*\n/, "")
    .replace(/^@@.*\n/, "")
    .split(/\r?\n/)
    .filter((line) => line && !line.startsWith("\\"));
  if (lines.length === 0) return <p className="muted">The file would stay as it is.</p>;
  return (
    <pre className={css.diff} tabIndex={0}>
      {lines.map((line, index) => (
        <Line key={index} line={line} />
      ))}
    </pre>
  );
}

function Line({ line }: { line: string }) {
  const text = reveal(line.slice(1));
  if (line.startsWith("+"))
    return (
      <ins className={css.line} data-tone="good">
        + {text}
      </ins>
    );
  if (line.startsWith("-"))
    return (
      <del className={css.line} data-tone="danger">
        − {text}
      </del>
    );
  return <span className={css.line}>{line.startsWith("@@") ? "  …" : reveal(` ${line}`)}</span>;
}
