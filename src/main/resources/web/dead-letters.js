import { call, get, path, query } from "./api.js";
import {
  badge,
  button,
  card,
  code,
  confirmed,
  empty,
  facts,
  failure,
  fill,
  h,
  heading,
  pages,
  table,
  toast,
} from "./dom.js";
import { count, moment, plural, words } from "./format.js";
import { live, refresh, repeat } from "./live.js";

const PAYLOAD_SHOWN = 100_000;
const GROUPS_SHOWN = 20;
const discarding = (subject) =>
  `${subject} is never delivered, and the later messages of its key go on. It can be read for seven more days.${
    live.status.role === "shop" ? " But an order's latest version is announced again until every service has it." : ""
  }`;

export function deadLetterList(signal) {
  const causes = h("div");
  const byCause = card("By cause", causes);
  const list = pages(
    (after) => get(query("admin/dead-letters", { limit: 20, after })),
    ["Id", "Topic", "Key", "Error", "#Waiting behind", "Failed"],
    (letter) => [
      h("a.whole", { id: letter.id, href: path`#/dead-letters/${letter.id}` }, letter.id),
      code(letter.topic),
      code(letter.key),
      h("span.clamp", {}, letter.error),
      count(letter.waitingBehind),
      h("span.whole", {}, moment(letter.failedAt)),
    ],
    () =>
      empty(
        "No dead letters",
        "A message that keeps being refused is kept here until you replay or discard it. An outage never makes one.",
      ),
  );

  async function load() {
    list.refresh();
    const summary = await get("admin/dead-letters/summary").catch(() => ({ items: [] }));
    byCause.hidden = !summary.items.length;
    fill(
      causes,
      table(
        ["Source", "Topic", "Error", "#Count", "Action"],
        summary.items.slice(0, GROUPS_SHOWN).map((group) => [
          h("span.whole", {}, group.source),
          code(group.topic),
          h("span.clamp", {}, group.error),
          count(group.count),
          h(
            "div.actions",
            { "data-error": group.error },
            button("Replay", () => markAll("replay", group)),
            button("Discard…", () => markAll("discard", group)),
          ),
        ]),
      ),
    );
  }

  // The filter matches contained text, so the node is asked first how many it means.
  async function markAll(verb, { source, topic, error }) {
    const mark = (dryRun) =>
      call("POST", `admin/dead-letters/${verb}`, {
        body: { source, topic: topic || undefined, error, dryRun },
        patient: true,
      });
    if (
      verb === "discard" &&
      !(await confirmed(`Discard ${plural((await mark(true)).count, "dead letter")}?`, discarding("Each"), "Discard"))
    )
      return;
    toast(`${plural((await mark(false)).count, "dead letter")} ${verb}ed.`);
    await Promise.all([refresh(), load()]);
  }

  // The summary reads every dead letter, so it is asked for only when their number has changed, and one at a time.
  let known;
  byCause.hidden = true;
  repeat(signal, async () => {
    if (known === live.status.deadLetters) return;
    known = live.status.deadLetters;
    await load();
  });

  return [
    heading("Dead letters", "Messages that were given up on.", button("Refresh", load)),
    byCause,
    card(null, list.element),
  ];
}

export function deadLetterView(signal, id) {
  const [content, actions] = [h("div.view", {}, h("p.muted", {}, "Loading…")), h("div.actions")];
  let replayed = false;

  async function mark(verb) {
    if (verb === "discard" && !(await confirmed("Discard this dead letter?", discarding("It"), "Discard"))) return;
    await call("POST", path`admin/dead-letters/${id}/${verb}`);
    replayed = verb === "replay";
    await Promise.all([refresh(), load()]);
  }

  async function load() {
    try {
      const letter = await get(path`admin/dead-letters/${id}`);
      fill(
        actions,
        letter.state === "DEAD" && [
          button("Replay", () => mark("replay"), "primary", { id: "replay" }),
          button("Discard…", () => mark("discard"), "plain", { id: "discard" }),
        ],
      );
      fill(content, details(letter));
      return letter.state;
    } catch (problem) {
      fill(actions);
      const gone = replayed
        ? empty("Replayed", "It is on its way. If it fails again, it comes back here.")
        : empty("There is no such dead letter", "It may have been replayed.");
      fill(content, card(null, problem.status === 404 ? gone : failure(problem)));
    }
  }

  // A payload may have megabytes, so it is read again only while a replay is under way.
  load();
  repeat(signal, async () => {
    if (replayed && (await load()) === "DEAD") {
      replayed = false;
      toast("It failed again.", "bad");
    }
  });
  return [
    heading("Dead letter", code(id), actions, h("a.button.plain", { href: "#/dead-letters" }, "All dead letters")),
    content,
  ];
}

const details = (letter) => [
  card(
    "Why it failed",
    h("p.failure", {}, letter.error),
    facts([
      ["State", badge(words(letter.state), { DEAD: "bad", REPLAYING: "warn" }[letter.state])],
      ["Source", letter.source],
      ["Topic", code(letter.topic)],
      ["Key", code(letter.key)],
      ["Attempts", count(letter.attempts)],
      ["Waiting behind", count(letter.waitingBehind)],
      ["Failed", moment(letter.failedAt)],
    ]),
  ),
  card(
    "Payload",
    h("pre", { tabindex: 0 }, letter.payload.slice(0, PAYLOAD_SHOWN)),
    letter.payload.length > PAYLOAD_SHOWN &&
      h(
        "p.muted",
        {},
        `The first ${count(PAYLOAD_SHOWN)} of ${count(letter.payload.length)} characters. The API has it all.`,
      ),
  ),
];
