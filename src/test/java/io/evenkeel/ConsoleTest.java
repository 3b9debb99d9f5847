package io.evenkeel;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static io.evenkeel.support.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.AriaRole;
import io.evenkeel.app.config.Service;
import io.evenkeel.support.Chromium;
import io.evenkeel.support.Client;
import io.evenkeel.support.TestServers;
import io.evenkeel.support.TestShop;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The console in a real browser. */
class ConsoleTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";
    private static Chromium chromium;

    @RegisterExtension
    private final TestShop shop = new TestShop(TestServers.kafka());

    private final List<String> faults = new ArrayList<>();
    private Page page;

    @BeforeAll
    static void launch() {
        chromium = new Chromium();
    }

    @AfterAll
    static void quit() {
        chromium.close();
    }

    @AfterEach
    void noScriptFailedAndNothingLeftTheNode() {
        page.close();
        assertThat(faults).isEmpty();
    }

    @Test
    void aReadThatIsOvertakenGivesTheLaterAnswer() {
        var api = shop.start().client();
        var url = "products/" + api.product(1);
        open(api, "/");
        var held = new ArrayList<Runnable>();
        page.route("**/" + url, route -> {
            var answer = new Route.FulfillOptions().setResponse(route.fetch());
            held.add(() -> route.fulfill(answer));
            if (held.size() > 1) {
                route.fulfill(answer);
            }
        });
        page.evaluate(
                "async (url) => { window.api = await import('./assets/api.js'); window.first = api.get(url); }", url);
        page.waitForCondition(() -> !held.isEmpty());

        api.key("more").post("/" + url + "/adjustments", "{'delta': 1}").expect(200);
        page.evaluate("(url) => api.get(url)", url);
        held.get(0).run();

        assertThat(page.evaluate("async () => (await first).available")).isEqualTo(2);
    }

    @Test
    void anOrderIsPlacedFollowedPaidAndMovedBackInTime() {
        var api = shop.start("sampleData=true", "strategy=event-sourcing", "instances.points-consumer=0")
                .client();
        open(api, "/");

        follow("Place a sample order");
        press("Place order");
        sees("2 units deducted", "On its way");
        api.put("/admin/instances/points-consumer", "{'instances': 1}").expect(200);
        sees("39 points for alice");
        press("Pay");
        sees("3,998 paid from alice", "version 4 of 4");

        page.getByRole(AriaRole.SLIDER).press("Home");
        assertThat(page.locator(".history .facts")).containsText("pending");
        sees("As it was at", "version 1 of 4");

        follow("alice");
        sees("Balance96,002");
        press("Go to version 3");
        sees("Balance100,000Frozen3,998");

        follow("Audit");
        press("Run the audit");
        sees("Consistent", "1 order checked");
        follow("Overview");
        sees("The services agree");
    }

    @Test
    void aRelayShowsWhatAppliesAndADeadLetterIsReplayedAndAnotherDiscarded() {
        var api = shop.relay().client();
        var topic = Client.unique("topic-");
        var subscriber = shop.subscribe(topic);
        var sql = shop.sql(Service.ORDERS)
                .run(
                        "INSERT INTO outbox (topic, message_key, type, payload, headers) VALUES (?, 'a', 'T', 'first', '[]'), (?, 'a', 'T', 'second', NULL), (?, 'b', 'T', 'third', '[]')",
                        topic,
                        topic,
                        topic);
        open(api, "/");

        sees("2 dead letters need a person");
        assertThat(page.locator("nav a")).hasText(new String[] {"Overview", "Dead letters2", "Nodes"});
        // The banner is redrawn as its time grows, which a click could straddle.
        link("Inspect").press("Enter");
        follow("outbox-1");
        sees("not a JSON object", "first", "Waiting behind1");
        sql.run("UPDATE outbox_parked SET headers = NULL");
        press("Replay");
        sees("Replayed");
        eventually(() -> assertThat(subscriber.firstDeliveries("a")).containsExactly("first", "second"));

        follow("All dead letters");
        assertThat(page.locator("a.whole")).hasCount(1);
        press("Discard…");
        assertThat(page.getByRole(AriaRole.DIALOG)).containsText("Discard 1 dead letter?");
        press("Discard");
        sees("No dead letters");
        assertThat(subscriber.firstDeliveries("b")).isEmpty();
    }

    @Test
    void signingInTakesTheAdminTokenAndOnlyTheKeyboard() {
        open(shop.start("apiToken=for-the-shop", "adminToken=for-operators").client(), "/#/nodes");

        signIn("guessed");
        sees("not this node's admin token");
        signIn("for-the-shop");
        sees("needs the admin token");
        signIn("for-operators");
        sees("Scale this node");

        page.reload();
        button("One more outbox-poller").press("Enter");
        sees("outbox-poller × 2");
        assertThat(button("One more outbox-poller")).isFocused();
        assertThat(page.url()).doesNotContain("for-operators");
        button("Sign out").press("Enter");
        assertThat(page.getByLabel("Admin token")).isVisible();
    }

    @Test
    void markupInANameAKeyAPayloadOrAnErrorShowsAsText() {
        var api = shop.start().client();
        api.put("/products/" + Client.encode(MARKUP), "{'name': '" + MARKUP + " kettle', 'stock': 5}")
                .expect(201);
        shop.broker()
                .publish(
                        shop.topics().replies(),
                        MARKUP + " key",
                        ("{\"type\": \"" + MARKUP + " type\"}").getBytes(UTF_8));
        api.awaitDeadLetters(1);
        open(api, "/#/orders");

        seesAsText(MARKUP + " kettle (5 left)");
        page.getByLabel("User", new Page.GetByLabelOptions().setExact(true)).fill(MARKUP + " user");
        press("Place order");
        seesAsText("39 points for " + MARKUP + " user");
        follow("All orders");
        seesAsText(MARKUP + " user");
        page.locator("#menu-dead-letters").click();
        seesAsText(MARKUP + " key", "type id '" + MARKUP + " type'");
        follow("order-1");
        seesAsText("{\"type\": \"" + MARKUP + " type\"}", "type id '" + MARKUP + " type'");
        page.navigate(api.url() + "/#/accounts/" + Client.encode(MARKUP));
        seesAsText(MARKUP, "There is no such account");
    }

    @Test
    void anOutageIsToldInPlainWordsAndSoIsANodeThatIsGone() {
        var proxy = shop.databaseProxy();
        var node = shop.start(shop.through(proxy));
        open(node.client(), "/");
        sees("The services agree");

        proxy.cut();
        sees("Something needs you", "A database is not answering", "The shards cannot be read");
        eventually(() -> assertThat(node.client().status().text("/nodes/0/lastError/error"))
                .contains("database"));
        proxy.heal();
        sees("The services agree", "over now: a database is not answering");

        node.close();
        assertThat(page.locator("#offline")).containsText("The node does not answer");
    }

    @Test
    void theApiBrowserTriesACall() {
        open(shop.relay().client(), "/docs");

        page.getByText("Whether the node runs").click();
        press("Try it out");
        press("Execute");

        assertThat(page.locator(".live-responses-table")).containsText("\"UP\"");
    }

    private void open(Client api, String path) {
        page = chromium.open(api.url() + path, faults);
    }

    private void signIn(String token) {
        assertThat(page.getByLabel("Admin token")).isFocused();
        page.keyboard().press("ControlOrMeta+A");
        page.keyboard().type(token + "\n");
    }

    private Locator button(String name) {
        return page.getByRole(
                AriaRole.BUTTON, new Page.GetByRoleOptions().setName(name).setExact(true));
    }

    private void press(String name) {
        button(name).click();
    }

    private Locator link(String name) {
        return page.getByRole(
                AriaRole.LINK, new Page.GetByRoleOptions().setName(name).setExact(true));
    }

    private void follow(String name) {
        link(name).click();
    }

    private void sees(String... texts) {
        List.of(texts).forEach(text -> assertThat(page.locator("main")).containsText(text));
    }

    private void seesAsText(String... texts) {
        sees(texts);
        assertThat(page.locator("main img")).hasCount(0);
    }
}
