import clsx from "clsx";
import { Children, createElement, memo, type MouseEvent, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { commands } from "../bindings";
import css from "./text.module.css";
import { toastError } from "./toast";
import { reveal } from "./VisibleText";

type Props = { children?: ReactNode };

const PLUGINS = [remarkGfm];
const OPENS_OUTSIDE = /^(https?|mailto):/i;
/** Text without any of these is its own rendering, which spares the parser most titles. */
const MARKUP = /[*_`~[\]<\\&@]|:\/\/|www\./;

function revealed(children: ReactNode) {
  return Children.map(children, (child) => (typeof child === "string" ? reveal(child) : child));
}

function plain(tag: string) {
  return ({ children }: Props) => createElement(tag, null, revealed(children));
}

function Link({ href = "", children }: Props & { href?: string }) {
  if (!OPENS_OUTSIDE.test(href)) return <span title={href}>{revealed(children)}</span>;
  const open = (event: MouseEvent) => {
    event.preventDefault();
    commands.openLink(href).catch(toastError);
  };
  return (
    <a href={href} title={href} onClick={open}>
      {revealed(children)}
    </a>
  );
}

const BLOCK: Components = {
  ...Object.fromEntries(
    ["p", "li", "em", "strong", "del", "code", "td", "th", "blockquote", "h6"].map((tag) => [
      tag,
      plain(tag),
    ]),
  ),
  // The page has its own first two levels.
  h1: plain("h3"),
  h2: plain("h3"),
  h3: plain("h3"),
  h4: plain("h4"),
  h5: plain("h5"),
  a: Link,
  img: ({ alt }) => <span className="muted">[Picture not loaded{alt && <>: {reveal(alt)}</>}]</span>,
  input: ({ checked }) => (
    <span role="img" aria-label={checked ? "Ticked" : "Not ticked"}>
      {checked ? "☑" : "☐"}
    </span>
  ),
};
const INLINE_TAGS = ["em", "strong", "del", "code", "a", "img"];

interface Tree {
  type: string;
  children?: Tree[];
}

/** Wraps the document in an element, so that text outside any paragraph, as HTML is, gets revealed too. */
function wrapIn(tagName: string, className: string) {
  return () => (tree: Tree) => {
    const wrapper = { type: "element", tagName, properties: { className }, children: tree.children };
    tree.children = [wrapper];
  };
}

function wrapper(tag: "div" | "span") {
  return ({ children, className }: Props & { className?: string }) =>
    createElement(tag, { className }, revealed(children));
}
const COMPONENTS: Components = { ...BLOCK, div: wrapper("div"), span: wrapper("span") };

interface MarkdownProps {
  text: string;
  /** One line, such as a title: no paragraphs or lists. */
  inline?: boolean;
  className?: string;
}

/** Untrusted Markdown. HTML stays text, pictures never load, and links open outside the app. */
export const Markdown = memo(function Markdown({ text, inline, className }: MarkdownProps) {
  if (inline && !MARKUP.test(text)) return <span className={className}>{reveal(text)}</span>;
  const wrap = inline
    ? wrapIn("span", clsx(css.inline, className))
    : wrapIn("div", clsx(css.markdown, className));
  return (
    <ReactMarkdown
      remarkPlugins={PLUGINS}
      rehypePlugins={[wrap]}
      components={COMPONENTS}
      allowedElements={inline ? [...INLINE_TAGS, "span"] : undefined}
      unwrapDisallowed
    >
      {text}
    </ReactMarkdown>
  );
});
