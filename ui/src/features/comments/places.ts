import type { Place } from "../../bindings";

/** A page marks what can be commented on with these attributes. */
const ANCHORS = "[data-comment-step], [data-comment-section], [data-comment-plan]";

export function placeKey(place: Place) {
  if (place.kind === "plan") return "plan";
  return place.kind === "step" ? `step:${place.id}` : `section:${place.heading}`;
}

/** The innermost step or section that holds a node. */
export function placeAround(node: Node | null): Place | null {
  const anchor = (node instanceof Element ? node : node?.parentElement)?.closest<HTMLElement>(ANCHORS);
  if (!anchor) return null;
  const { commentStep: id, commentSection: heading } = anchor.dataset;
  if (id !== undefined) return { kind: "step", id };
  return heading === undefined ? { kind: "plan" } : { kind: "section", heading };
}

export function elementOf(place: Place) {
  if (place.kind === "plan") return document.querySelector("[data-comment-plan]");
  const [name, value] = place.kind === "step" ? ["step", place.id] : ["section", place.heading];
  return document.querySelector(`[data-comment-${name}="${CSS.escape(value)}"]`);
}

/** The words that are selected in a step or a section, if any. */
export function selectedWords() {
  const selection = getSelection();
  const quote = selection?.toString().trim();
  if (!selection?.rangeCount || !quote) return null;
  const range = selection.getRangeAt(0);
  const place = placeAround(range.startContainer);
  return place && { place, quote, range };
}

/** Where the words stand in the element. White space is left out, since layout decides much of it. */
export function findWords(element: Element, quote: string) {
  const letters: { node: Node; offset: number }[] = [];
  let text = "";
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const { 0: letter, index: offset } of (node.nodeValue ?? "").matchAll(/\S/g)) {
      text += letter;
      letters.push({ node, offset });
    }
  }
  const wanted = quote.replace(/\s/g, "");
  const start = text.indexOf(wanted);
  const [first, last] = [letters[start], letters[start + wanted.length - 1]];
  if (!first || !last) return null;
  const range = new Range();
  range.setStart(first.node, first.offset);
  range.setEnd(last.node, last.offset + 1);
  return range;
}
