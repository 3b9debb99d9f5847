package io.evenkeel.drill;

import java.util.EnumSet;

/** What can go wrong. Two faults may overlap unless they need the same thing. */
enum Fault {
    KILL_NODE(Needs.A_MEMBER, "kill -9 of %s"),
    FREEZE_NODE(Needs.A_MEMBER, "%s is frozen past its leases"),
    STOP_NODE(Needs.A_MEMBER, "%s is stopped, and started again"),
    SCALE(Needs.A_MEMBER, "verticles are scaled on %s"),
    CUT_DATABASE(Needs.A_MEMBER, "%s is cut off from the database"),
    STALL_DATABASE(Needs.A_MEMBER, "the database connections of %s stall"),
    DROP_COMMITS(Needs.A_MEMBER, "connections of %s drop during COMMIT"),
    SLOW_COMMIT(Needs.A_MEMBER, "a COMMIT of %s is held up, and its answer lost"),
    KILL_DATABASE(Needs.THE_DATABASE, "kill -9 of the database"),
    REFUSE_MESSAGES(Needs.THE_DATABASE, "some of the writer's messages are refused for a while"),
    KILL_BROKER(Needs.THE_BROKER, "kill -9 of the broker"),
    CUT_BROKER(Needs.THE_BROKER, "the broker is cut off"),
    STALL_BROKER(Needs.THE_BROKER, "the broker's connections stall"),
    WIPE_BROKER(Needs.EVERYTHING, "the broker's data are wiped"),
    ROLLING_RESTART(Needs.ALL_MEMBERS, "a rolling restart");

    private enum Needs {
        A_MEMBER,
        ALL_MEMBERS,
        THE_DATABASE,
        THE_BROKER,
        EVERYTHING
    }

    private final Needs needs;
    private final String words;

    Fault(Needs needs, String words) {
        this.needs = needs;
        this.words = words;
    }

    String describe(Object victim) {
        return words.replace("%s", victim.toString());
    }

    boolean takesTheBrokerDown() {
        return needs == Needs.THE_BROKER;
    }

    /** Faults of one round have different victims. */
    boolean goesWith(Fault other) {
        var both = EnumSet.of(needs, other.needs);
        return !both.contains(Needs.EVERYTHING)
                && !both.equals(EnumSet.of(Needs.A_MEMBER, Needs.ALL_MEMBERS))
                && (needs != other.needs || needs == Needs.A_MEMBER);
    }
}
