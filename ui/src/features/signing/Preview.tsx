import type { Preview } from "../../bindings";
import { count, Facts, reveal, Stack, Table, TextBlock, VisibleText } from "../../kit";
import css from "../../kit/diff.module.css";

/** What a rehearsal found that one step would do. */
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
          <p className="muted small">
            {preview.rows.length > 0 &&
              preview.rows.length < preview.total &&
              `The first ${preview.rows.length} of `}
            {count(preview.total, "row")}
          </p>
        </Stack>
      );
    case "text":
      return <TextBlock text={preview.text} />;
  }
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
