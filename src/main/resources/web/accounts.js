import { get, path, query } from "./api.js";
import { action, badge, card, code, empty, facts, failure, field, fill, h, heading, pages } from "./dom.js";
import { count } from "./format.js";
import { history } from "./history.js";
import { repeat } from "./live.js";

export function accountList(signal) {
  const id = h("input", { type: "search", required: true });
  const list = pages(
    (after) => get(query("accounts", { limit: 20, after })),
    ["Account", "#Balance", "#Frozen", "#Available", "#Events"],
    (account) => [
      [
        h("a", { id: `account-${account.id}`, href: path`#/accounts/${account.id}` }, account.id),
        " ",
        account.overdraft && badge("overdraft"),
      ],
      ...[account.balance, account.frozen, account.available, account.version].map(count),
    ],
    () => empty("No accounts yet", "Open one with ", code("PUT /accounts/{id}"), "."),
  );
  repeat(signal, list.refresh, () => 3000);
  return [
    heading("Accounts", "The ledger is double-entry: all balances add up to zero."),
    card(
      null,
      h(
        "form.row",
        { onsubmit: action(() => (location.hash = path`#/accounts/${id.value}`)) },
        field("Account id", id),
        h("button.plain", {}, "Open"),
      ),
      list.element,
    ),
  ];
}

export function accountView(signal, id) {
  const past = history(path`accounts/${id}`, (account) =>
    facts([
      ["Balance", count(account.balance)],
      ["Frozen", count(account.frozen)],
      ["Available", count(account.available)],
      ["Overdraft", account.overdraft ? "allowed" : "no"],
    ]),
  );
  const error = h("div");
  past.element.hidden = true;
  repeat(signal, () =>
    get(path`accounts/${id}`).then(
      (account) => {
        fill(error);
        past.element.hidden = false;
        past.reach(account.version);
      },
      (problem) =>
        fill(
          error,
          problem.status === 404
            ? empty("There is no such account", "Ids are compared byte for byte.")
            : failure(problem),
        ),
    ),
  );
  return [
    heading("Account", code(id), h("a.button.plain", { href: "#/accounts" }, "All accounts")),
    card("History", error, past.element),
  ];
}
