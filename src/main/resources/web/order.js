// One order, and its way through stock, payment and points.

import { call, get, path } from "./api.js";
import {
  action,
  badge,
  button,
  card,
  code,
  confirmed,
  empty,
  facts,
  failure,
  field,
  fill,
  h,
  heading,
  table,
} from "./dom.js";
import { count, instant, plural, words } from "./format.js";
import { history } from "./history.js";
import { live, repeat } from "./live.js";

const TONES = { PENDING: "warn", DECLINED: "bad", CONFIRMED: "good", PAID: "good", SHIPPED: "good", DELIVERED: "good" };
const ITEMS_SHOWN = 100;

export const state = (value) => badge(words(value), TONES[value]);

export function orderView(signal, id) {
  const [way, items, actions] = [h("div", {}, h("p.muted", {}, "Loading…")), h("div"), h("div.row")];
  const past = live.status.strategy === "event-sourcing" && history(path`orders/${id}`, (then) => facts(summary(then)));
  const account = h("input", { id: "account", required: true });
  const details = h(
    "div.view",
    { hidden: true },
    card("Details", items),
    card(
      "History",
      past
        ? past.element
        : empty(
            "This strategy keeps no history",
            "Start with ",
            code("--strategy event-sourcing"),
            " to move an order back in time. Accounts always have one.",
          ),
    ),
  );
  let moving = true;
  let version;

  const act = async (verb, body) => {
    await call("POST", path`orders/${id}/${verb}`, { body });
    await load();
  };

  async function load() {
    try {
      const journey = await get(path`admin/orders/${id}`);
      const { order } = journey;
      moving = journey.services.some((service) => !service.caughtUp);
      details.hidden = false;
      fill(
        way,
        journey.held &&
          h(
            "p.failure",
            {},
            "A message about this order is set aside. ",
            h("a", { href: "#/dead-letters" }, "See the dead letters."),
          ),
        steps(journey),
      );
      if (order.version === version) return;
      version = order.version;
      account.value ||= order.userId;
      fill(actions, choices(order, account, act));
      fill(
        items,
        facts(summary(order)),
        table(
          ["Product", "#Quantity", "#Unit price"],
          order.items
            .slice(0, ITEMS_SHOWN)
            .map((item) => [code(item.sku), count(item.quantity), count(item.unitPrice)]),
        ),
        order.items.length > ITEMS_SHOWN && h("p.muted", {}, `and ${order.items.length - ITEMS_SHOWN} more`),
      );
      if (past) past.reach(version);
    } catch (problem) {
      moving = false;
      fill(
        way,
        problem.status === 404 ? empty("There is no such order", "Ids are compared byte for byte.") : failure(problem),
      );
    }
  }

  repeat(signal, load, () => (moving ? 250 : 1000));
  return [
    heading("Order", code(id), h("a.button.plain", { href: "#/orders" }, "All orders")),
    card("Its way", way, actions),
    details,
  ];
}

const summary = (order) => [
  ["Status", [state(order.status), order.reason && ` ${words(order.reason)}`]],
  ["Payment", state(order.payment)],
  ["User", order.userId],
  ["Amount", count(order.amount)],
  ["Version", count(order.version)],
  ["Changed", instant(order.updatedAt)],
  order.payBy && ["To be paid by", instant(order.payBy)],
];

function choices(order, account, act) {
  const open = ["PENDING", "CONFIRMED"].includes(order.status);
  const cancel = async () =>
    (await confirmed("Cancel this order?", "Stock, points and money go back.", "Cancel the order")) && act("cancel");
  return [
    open &&
      ["UNPAID", "DECLINED"].includes(order.payment) &&
      h(
        "form.row",
        { onsubmit: action(() => act("pay", { account: account.value })) },
        field("From the account", account),
        h("button.primary", { id: "next-step" }, "Pay"),
      ),
    order.status === "CONFIRMED" &&
      order.payment === "PAID" &&
      button("Ship", () => act("ship"), "primary", { id: "next-step" }),
    order.status === "SHIPPED" && button("Deliver", () => act("deliver"), "primary", { id: "next-step" }),
    open && button("Cancel…", cancel, "plain", { id: "cancel" }),
  ];
}

function steps({ order, services }) {
  const [stock, points, ledger] = ["stock", "points", "ledger"].map((name) =>
    services.find((each) => each.name === name),
  );
  const step = (title, service, describe) => {
    const [tone, ...text] = service.caughtUp
      ? describe(order, service.record)
      : service.error
        ? ["refused", "Its database is not answering"]
        : ["waiting", "On its way…"];
    return h(
      `li.${tone}`,
      {},
      h("h3", {}, title),
      h("p", {}, text),
      h("span.muted", {}, service.version ? `has seen version ${service.version}` : ""),
    );
  };
  return h(
    "ol.steps",
    { "aria-live": "polite" },
    h(
      "li.done",
      {},
      h("h3", {}, "Placed"),
      h("p", {}, "Committed with its message"),
      h("span.muted", {}, instant(order.createdAt)),
    ),
    step("Stock", stock, ofStock),
    step("Points", points, ofPoints),
    step("Payment", ledger, ofPayment),
    step("Delivery", { caughtUp: true }, ofDelivery),
  );
}

function ofStock(order, record) {
  if (record?.verdict && record.verdict !== "DEDUCTED") return ["refused", `Refused: ${words(record.verdict)}`];
  if (order.status === "CANCELLED") return ["undone", record?.verdict ? "Given back" : "Never taken"];
  return [
    "done",
    `${plural(Number(Object.values(record?.units ?? {}).reduce((sum, units) => sum + BigInt(units), 0n)), "unit")} deducted`,
  ];
}

function ofPoints(order, record) {
  if (order.status === "CANCELLED") return ["undone", "None stand"];
  return record ? ["done", `${plural(record.points, "point")} for ${record.userId}`] : ["idle", "Once it is confirmed"];
}

function ofPayment(order, record) {
  if (!order.attempt) return ["idle", "Not paid"];
  const account = h("a", { id: "payer", href: path`#/accounts/${order.attempt.account}` }, order.attempt.account);
  if (order.payment === "PAID") return ["done", `${count(record.amount)} paid from `, account];
  if (order.payment === "DECLINED") return ["refused", "Declined: ", account, " is unknown or lacks the funds"];
  return ["undone", order.payment === "REFUNDED" ? "Refunded to " : "Released to ", account];
}

const ofDelivery = ({ status }) =>
  ({ SHIPPED: ["done", "Shipped"], DELIVERED: ["done", "Delivered"], CANCELLED: ["undone", "Cancelled"] })[status] ?? [
    "idle",
    "Not shipped",
  ];
