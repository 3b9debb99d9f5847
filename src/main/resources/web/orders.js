import { call, get, path, query } from "./api.js";
import { action, button, card, code, empty, failure, field, fill, h, heading, pages } from "./dom.js";
import { count, moment, words } from "./format.js";
import { repeat } from "./live.js";
import { state } from "./order.js";

const STATUSES = ["PENDING", "CONFIRMED", "SHIPPED", "DELIVERED", "CANCELLED"];

export function orderList(signal) {
  const user = h("input", { type: "search", onchange: () => list.restart() });
  const status = h(
    "select",
    { onchange: () => list.restart() },
    h("option", { value: "" }, "any"),
    STATUSES.map((each) => h("option", { value: each }, words(each))),
  );
  const id = h("input", { type: "search", required: true });
  const list = pages(
    (after) => get(query("orders", { userId: user.value, status: status.value, limit: 15, after })),
    ["Order", "User", "Status", "Payment", "#Amount", "Placed"],
    (order) => [
      h("a", { id: `order-${order.id}`, href: path`#/orders/${order.id}` }, code(order.id)),
      order.userId,
      state(order.status),
      state(order.payment),
      count(order.amount),
      moment(order.createdAt),
    ],
    () =>
      user.value || status.value
        ? empty("No order matches", "Ids are compared byte for byte.")
        : empty("No orders yet", "Place one above, and watch it travel."),
  );
  repeat(signal, list.refresh, () => 3000);
  return [
    heading("Orders", "Amounts are in minor units."),
    card("Place a sample order", sampleOrder()),
    card(
      "Newest first",
      h(
        "div.toolbar",
        {},
        h("div.row", {}, field("Of the user", user), field("With the status", status)),
        h(
          "form.row",
          { onsubmit: action(() => (location.hash = path`#/orders/${id.value.trim()}`)) },
          field("Order id", id),
          h("button.plain", {}, "Open"),
        ),
      ),
      list.element,
    ),
  ];
}

function sampleOrder() {
  const place = h("div", {}, h("p.muted", {}, "Loading…"));
  const addProduct = async () => {
    await call("PUT", "products/kettle", { body: { name: "Kettle", stock: 1000 } });
    await load();
  };
  const load = () =>
    get("products").then(
      ({ items }) =>
        fill(
          place,
          items.length
            ? form(items)
            : empty("There is no product to order", button("Add a sample product", addProduct, "primary")),
        ),
      (problem) => fill(place, failure(problem)),
    );
  load();
  return place;
}

function form(products) {
  const number = (value, min) =>
    h("input.short", { type: "number", value, min, max: Number.MAX_SAFE_INTEGER, required: true });
  const user = h("input", { value: "alice", required: true });
  const sku = h(
    "select",
    {},
    products.map((each) => h("option", { value: each.sku }, `${each.name} (${count(each.available)} left)`)),
  );
  const [quantity, price] = [number(2, 1), number(1999, 0)];
  // Pressing the button again after a 503 repeats the request, and so cannot make a second order.
  const newKey = () => `console-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
  let key = newKey();
  const place = action(async () => {
    const body = {
      userId: user.value,
      items: [{ sku: sku.value, quantity: quantity.valueAsNumber, unitPrice: price.valueAsNumber }],
    };
    const order = await call("POST", "orders", { body, headers: { "Idempotency-Key": key } });
    location.hash = path`#/orders/${order.id}`;
  });
  return h(
    "form.row",
    { onsubmit: place, oninput: () => (key = newKey()) },
    field("User", user),
    field("Product", sku),
    field("Quantity", quantity),
    field("Unit price", price),
    h("button.primary", {}, "Place order"),
    h("p.muted", {}, "It is a real order, and takes real stock."),
  );
}
