import { GitCompareArrows } from "lucide-react";
import { useState } from "react";
import type { OutcomeDifference } from "../../bindings";
import { Dialog, reveal, Sentences } from "../../kit";
import css from "./outcome.module.css";

export function rowsThatDiffer({ added, changed }: OutcomeDifference) {
  return [...added, ...changed.map((it) => it.row)];
}

/** How this outcome differs from the one that was read or signed before. */
export function Difference({ difference, onShow }: { difference: OutcomeDifference; onShow?: () => void }) {
  const [isListing, setListing] = useState(false);
  const { sentences, removed } = difference;
  return (
    <section className={css.difference} aria-label="How the outcome differs">
      <GitCompareArrows />
      <p>
        <strong>
          {sentences.length > 0 ? reveal(sentences.join(" ")) : "The outcome is the same as before."}
        </strong>{" "}
        {onShow && rowsThatDiffer(difference).length > 0 && (
          <button type="button" className={css.link} onClick={onShow}>
            Show what differs
          </button>
        )}{" "}
        {removed.length > 0 && (
          <button type="button" className={css.link} onClick={() => setListing(true)}>
            Show what is gone
          </button>
        )}
      </p>
      {isListing && (
        <Dialog title="No longer part of it" size="medium" onClose={() => setListing(false)}>
          <Sentences sentences={removed} />
        </Dialog>
      )}
    </section>
  );
}
