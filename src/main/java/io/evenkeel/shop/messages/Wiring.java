package io.evenkeel.shop.messages;

import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.broker.Broker;
import io.evenkeel.infra.db.DatabaseUrl;

/** What a service's verticle is given: its own database, and the broker through which it knows the others. */
public record Wiring(DatabaseUrl database, Broker broker, Topics topics, Troubles troubles) {}
