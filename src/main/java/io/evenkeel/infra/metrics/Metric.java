package io.evenkeel.infra.metrics;

/**
 * The name and meaning of a figure. Each says whose it is: one node's figures add up over nodes, and the cluster's are the same on all.
 */
public record Metric(String name, String help) {
    public static Metric ofNode(String name, String help) {
        return new Metric("evenkeel.node." + name, help + ", on this node");
    }

    public static Metric ofCluster(String name, String help) {
        return new Metric("evenkeel.cluster." + name, help + ", in the whole cluster");
    }
}
