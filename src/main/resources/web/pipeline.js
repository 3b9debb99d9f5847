// The hops that a message takes, each with its rate, its backlog and how long that is in time.

import { h } from "./dom.js";
import { count, duration, rate, UNKNOWN } from "./format.js";
import { isOff, perSecond } from "./live.js";

const LATE_SECONDS = 15;

export function pipeline({ role, broker, strategy, outbox, consumers, deadLetters }) {
  const sending = hop(
    "Outbox",
    `sent to ${broker}`,
    "outbox-poller",
    perSecond("sent"),
    outbox?.backlog,
    outbox?.oldestSeconds,
  );
  if (role === "relay") {
    const aside = box("Set aside", "plain", count(outbox?.parked), "parked rows", [
      ["dead letters", count(deadLetters)],
    ]);
    return h("div.pipeline.relay", {}, h("div.stage", {}, sending), h("div.stage.apart", {}, aside));
  }
  const consumer = (title, name, unit = "messages") => {
    const { lag } = consumers.find((each) => each.name === name);
    return hop(title, unit, name, perSecond(name), lag, lag && (perSecond(name) ? lag / perSecond(name) : Infinity));
  };
  const placing = box("Orders", isOff("order") ? "bad" : "plain", `${rate(perSecond("placed"))}/s`, "placed", [
    ["turned away", `${rate(perSecond("shed"))}/s`],
  ]);
  const halves = box(
    "Half messages",
    "plain",
    `${rate(perSecond("placed") + perSecond("settled"))}/s`,
    `sent to ${broker}`,
    [["outbox", count(outbox?.backlog)]],
  );
  return h(
    "div.pipeline",
    {},
    h("div.stage", {}, placing),
    h("div.stage", {}, strategy === "transactional" && !outbox?.backlog ? halves : sending),
    h(
      "div.stage.stack",
      {},
      consumer("Stock", "stock-consumer"),
      consumer("Points", "points-consumer"),
      consumer("Ledger", "ledger"),
    ),
    h("div.stage", {}, consumer("Back to the order", "order", "replies")),
  );
}

function hop(title, unit, kind, speed, backlog, seconds) {
  const tone = isOff(kind) || backlog == null ? "bad" : seconds > LATE_SECONDS && backlog > 10 ? "warn" : "plain";
  const lag = isOff(kind) ? "off" : backlog === 0 ? "none" : Number.isFinite(seconds) ? duration(seconds) : UNKNOWN;
  return box(title, tone, `${rate(speed)}/s`, unit, [
    ["backlog", count(backlog)],
    ["lag", lag],
  ]);
}

const box = (title, tone, figure, unit, details) =>
  h(
    `div.hop.${tone}`,
    {},
    h("div", {}, h("h3", {}, title), h("b", {}, figure), " ", h("span.muted", {}, unit)),
    h(
      "dl",
      {},
      details.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
    ),
  );
