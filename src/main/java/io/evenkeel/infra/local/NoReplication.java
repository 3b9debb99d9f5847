package io.evenkeel.infra.local;

import org.apache.rocketmq.store.ha.DefaultHAService;

/** RocketMQ's replication would listen on every interface, whatever it is told. A single broker needs none. */
public final class NoReplication extends DefaultHAService {
    @Override
    public void start() {}
}
