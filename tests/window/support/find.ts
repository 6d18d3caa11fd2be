/** The elements that have each role. */
export const ROLES = {
  alert: "[role=alert]",
  button: "button:not([role]), [role=button]",
  checkbox: "[role=checkbox], input[type=checkbox]",
  combobox: "[role=combobox]",
  dialog: "[role=dialog]",
  grid: "[role=grid]",
  group: "[role=group], fieldset",
  heading: "h1, h2, h3, h4, h5, h6",
  link: "a[href]",
  list: "ul, ol, [role=list]",
  listitem: "li, [role=listitem]",
  menuitem: "[role=menuitem]",
  option: "[role=option]",
  radio: "[role=radio]",
  region: "section, aside, nav, [role=region]",
  row: "[role=row]",
  switch: "[role=switch]",
  tab: "[role=tab]",
  textbox: "input:not([type=checkbox], [type=radio]), textarea, [role=textbox]",
};

export type Role = keyof typeof ROLES;

/** Runs in the window: the elements on show that match a selector and an accessible name. */
export const FIND = `
  const [selector, exact, pattern, flags, within] = arguments;
  const nameOf = (element) => {
    const ids = element.getAttribute("aria-labelledby")?.split(" ");
    const labels = ids?.map((id) => document.getElementById(id)) ?? [...(element.labels ?? [])];
    const name = element.getAttribute("aria-label") ?? labels.map((label) => label?.textContent).join(" ");
    return (name || element.innerText || "").replace(/\\s+/g, " ").trim();
  };
  return [...(within ?? document).querySelectorAll(selector)].filter(
    (element) =>
      element.getClientRects().length > 0 &&
      !element.closest("[aria-hidden=true]") &&
      (exact === null ? new RegExp(pattern, flags).test(nameOf(element)) : nameOf(element) === exact),
  );
`;
