import { GitCompareArrows } from "lucide-react";
import { useState } from "react";
import type { OutcomeDifference } from "../../bindings";
import { count, Dialog, reveal, Sentences, Stack } from "../../kit";
import css from "./outcome.module.css";

/** The weightiest come first, and the rest would push the headline out of sight. */
const AT_FIRST = 2;

export function rowsThatDiffer({ added, changed }: OutcomeDifference) {
  return [...added, ...changed.map((it) => it.row)];
}

/** How this outcome differs from the one that was read or signed before. */
export function Difference({ difference, onShow }: { difference: OutcomeDifference; onShow?: () => void }) {
  const [isListing, setListing] = useState(false);
  const { sentences, removed } = difference;
  const more = sentences.length - AT_FIRST;
  return (
    <section className={css.difference} aria-label="How the outcome differs">
      <GitCompareArrows />
      <p>
        <strong>
          {sentences.length > 0
            ? reveal(sentences.slice(0, AT_FIRST).join(" "))
            : "The outcome is the same as before."}
        </strong>{" "}
        {onShow && rowsThatDiffer(difference).length > 0 && (
          <button type="button" className={css.link} onClick={onShow}>
            Show the rows
          </button>
        )}{" "}
        {(more > 0 || removed.length > 0) && (
          <button type="button" className={css.link} onClick={() => setListing(true)}>
            {more > 0 ? count(more, "more difference") : "Show what is gone"}
          </button>
        )}
      </p>
      {isListing && (
        <Dialog title="How the outcome differs" size="medium" onClose={() => setListing(false)}>
          <Stack gap={2}>
            <Sentences sentences={sentences} />
            {removed.length > 0 && <h3>No longer part of it</h3>}
            {removed.length > 0 && <Sentences sentences={removed} />}
          </Stack>
        </Dialog>
      )}
    </section>
  );
}
