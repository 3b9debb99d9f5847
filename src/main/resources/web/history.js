// A stream's events, with a slider that moves the thing back in time.

import { get, query } from "./api.js";
import { button, code, failure, fill, h, table } from "./dom.js";
import { count, instant } from "./format.js";

const EVENTS_SHOWN = 12;

/** `describe` shows the thing as it was. Call `reach` with its present version. */
export function history(url, describe) {
  const slider = h("input", {
    type: "range",
    min: 1,
    max: 1,
    value: 1,
    "aria-label": "Version",
    oninput: () => show(),
  });
  const [caption, then, events] = [h("p.caption", { "aria-live": "polite" }), h("div"), h("div")];
  let loading = false;

  const goTo = (version) => {
    slider.value = version;
    return show();
  };

  // One request at a time, however fast the slider is dragged.
  async function show() {
    if (loading) return;
    loading = true;
    for (let drawn; drawn !== `${slider.value}/${slider.max}`; ) {
      drawn = `${slider.value}/${slider.max}`;
      await draw(slider.valueAsNumber, Number(slider.max)).catch((problem) => fill(then, failure(problem)));
    }
    loading = false;
  }

  async function draw(version, last) {
    const from = Math.max(1, Math.min(version - EVENTS_SHOWN / 2, last - EVENTS_SHOWN + 1));
    const { items } = await get(query(`${url}/events`, { from, limit: EVENTS_SHOWN }));
    const chosen = items.findLast((event) => event.version <= version) ?? items[0];
    const state = await get(query(url, { asOf: chosen.occurredAt }));
    fill(
      caption,
      state.version === last ? "As it is now" : `As it was at ${instant(chosen.occurredAt)}`,
      h(
        "span.muted",
        {},
        ` · version ${count(state.version)} of ${count(last)}`,
        state.version > version && ", as one commit made several",
      ),
    );
    fill(then, describe(state));
    fill(
      events,
      table(
        ["#Version", "Event", "When", "Data"],
        items.toReversed().map((event) =>
          [
            button(count(event.version), () => goTo(event.version), "link", {
              id: `version-${event.version}`,
              "aria-label": `Go to version ${event.version}`,
            }),
            event.type,
            instant(event.occurredAt),
            code(brief(event.data)),
          ].map((cell) => h(event.version > state.version ? "span.later" : "span", {}, cell)),
        ),
      ),
    );
  }

  function reach(version) {
    if (version === Number(slider.max) && then.hasChildNodes()) return;
    const atPresent = slider.value === slider.max;
    slider.max = version;
    goTo(atPresent ? version : slider.value);
  }

  return { element: h("div.history", {}, slider, caption, then, events), reach };
}

function brief(data) {
  const value = (each) =>
    typeof each === "object" ? JSON.stringify(each, (_, part) => (typeof part === "bigint" ? `${part}` : part)) : each;
  const text = Object.entries(data)
    .map(([name, each]) => `${name}: ${value(each)}`)
    .join(", ");
  return text.length > 200 ? `${text.slice(0, 200)}…` : text;
}
