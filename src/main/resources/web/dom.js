// Building blocks. Strings become text nodes and nothing here parses markup, so what users wrote is always shown as text.

export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Replaces the content unless it is the same, and keeps the keyboard's place by the element's id. */
export function fill(parent, ...children) {
  const fresh = h("div", {}, children);
  const old = parent.childNodes;
  if (old.length === fresh.childNodes.length && [...old].every((node, i) => node.isEqualNode(fresh.childNodes[i])))
    return;
  const focused = parent.contains(document.activeElement) && document.activeElement.id;
  parent.replaceChildren(...fresh.childNodes);
  if (focused) document.getElementById(focused)?.focus();
}

export const heading = (title, lead, ...actions) =>
  h("header", {}, h("div", {}, h("h1", {}, title), lead && h("p.lead", {}, lead)), h("div.actions", {}, actions));

export const card = (title, ...content) => h("section.card", {}, title && h("h2", {}, title), content);

export const empty = (title, ...hint) => h("div.empty", {}, h("strong", {}, title), h("p", {}, hint));

export const failure = (problem) => h("p.failure", { role: "alert" }, problem.message);

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, {}, text);

export const code = (text) => h("code", {}, text);

export const field = (label, input) => h("label.field", {}, h("span", {}, label), input);

export const facts = (pairs) =>
  h(
    "dl.facts",
    {},
    pairs.filter(Boolean).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );

/** A column whose title starts with "#" holds numbers. */
export function table(titles, rows) {
  const cell = (tag, i) => (titles[i].startsWith("#") ? `${tag}.number` : tag);
  return h(
    "div.scroll",
    {},
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          titles.map((title, i) => h(cell("th", i), { scope: "col" }, title.replace(/^#/, ""))),
        ),
      ),
      h(
        "tbody",
        {},
        rows.map((row) =>
          h(
            "tr",
            {},
            row.map((value, i) => h(cell("td", i), {}, value)),
          ),
        ),
      ),
    ),
  );
}

let toastTimer;

export function toast(text, tone = "good") {
  const place = document.getElementById("toast");
  place.replaceChildren(h(`p.${tone}`, {}, text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => place.replaceChildren(), 6000);
}

/** An event handler that runs once at a time, and shows its failure. */
export const action = (work) => async (event) => {
  event.preventDefault();
  const control = event.submitter ?? event.currentTarget;
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await work(event);
  } catch (problem) {
    toast(problem.message, "bad");
  } finally {
    control.ariaBusy = null;
  }
};

export const button = (label, work, kind = "plain", attributes = {}) =>
  h(`button.${kind}`, { type: "button", onclick: action(work), ...attributes }, label);

/** Resolves to whether the answer was yes. */
export function confirmed(question, consequence, yes) {
  const dialog = h(
    "dialog",
    { "aria-label": question },
    h("h2", {}, question),
    h("p", {}, consequence),
    h(
      "div.actions",
      {},
      h("button.plain", { onclick: () => dialog.close(), autofocus: true }, "Keep it as it is"),
      h("button.danger", { onclick: () => dialog.close("yes") }, yes),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/** A list of the API, a page at a time. `load` takes a cursor. */
export function pages(load, titles, row, whenEmpty) {
  const element = h("div", {}, h("p.muted", {}, "Loading…"));
  let cursors = [null];
  let latest;
  async function show(next = cursors) {
    const mine = Symbol();
    latest = mine;
    cursors = next;
    const page = await load(cursors.at(-1)).catch((problem) => problem);
    if (mine !== latest) return;
    if (page instanceof Error) return fill(element, failure(page));
    const turn = (label, to) =>
      button(label, () => show(to()), "plain", { id: `page-${label}`, "data-next": page.next });
    fill(
      element,
      page.items.length ? table(titles, page.items.map(row)) : whenEmpty(),
      h(
        "div.actions.pager",
        {},
        cursors.length > 1 && turn("Previous", () => cursors.slice(0, -1)),
        page.next && turn("Next", () => [...cursors, page.next]),
      ),
    );
  }
  return { element, refresh: () => show(), restart: () => show([null]) };
}
