package io.quorate.testkit.simulation.world;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** A filter in the simulated network. It drops or holds back the messages that it matches, until it is lifted. */
public final class NetworkRule {
    private final Predicate<SentMessage> matches;
    private final boolean holds;
    private final List<Runnable> held = new ArrayList<>();
    private boolean lifted;
    private int caught;

    NetworkRule(Predicate<SentMessage> matches, boolean holds) {
        this.matches = matches;
        this.holds = holds;
    }

    /** How many messages it has matched. */
    public int caught() {
        return caught;
    }

    /** Ends the rule, and sends on what it held. */
    public void lift() {
        lifted = true;
        held.forEach(Runnable::run);
        held.clear();
    }

    boolean isLifted() {
        return lifted;
    }

    boolean catches(SentMessage envelope, Runnable passOn) {
        if (lifted || !matches.test(envelope)) {
            return false;
        }
        caught++;
        if (holds) {
            held.add(passOn);
        }
        return true;
    }
}
