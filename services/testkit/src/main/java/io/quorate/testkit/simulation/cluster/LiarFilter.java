package io.quorate.testkit.simulation.cluster;

import io.quorate.message.Message;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.SeenMessages;
import io.quorate.testkit.simulation.world.NetworkParty;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Passes all that one replica sends and receives through its {@link Liar}, if it has one, and otherwise straight on.
 * The filter belongs to the machine and not to the process, so a replica goes on lying after a restart.
 */
final class LiarFilter {
    private static final int TICK_MILLIS = 200;

    private record Lying(Liar liar, SeenMessages seenMessages) {}

    private final SimulationContext context;
    private final NetworkParty machine;
    private final Map<Integer, Long> connections = new TreeMap<>();
    private @Nullable Lying lying;

    LiarFilter(SimulationContext context, NetworkParty machine) {
        this.context = context;
        this.machine = machine;
    }

    boolean isLying() {
        return lying != null;
    }

    Set<Integer> linked() {
        return connections.keySet();
    }

    /** Installs a liar, tells it of the connections that are up, and starts its ticks. */
    void handTo(Liar liar, SeenMessages seenMessages) {
        Lying begun = new Lying(liar, seenMessages);
        lying = begun;
        if (!liar.ordersHonestly()) {
            context.orderingLiars.add(machine.address());
        }
        connections.forEach((peer, connection) -> liar.onLink(peer, connection, true));
        tick(begun);
    }

    /** Removes the liar. */
    void takeBack() {
        lying = null;
    }

    void onLink(int peer, long connection, boolean up) {
        if (up) {
            connections.put(peer, connection);
        } else {
            connections.remove(peer);
        }
        if (lying != null) {
            lying.liar.onLink(peer, connection, up);
        }
    }

    void onStopped() {
        new TreeMap<>(connections).forEach((peer, connection) -> onLink(peer, connection, false));
    }

    /** Shows an incoming message to the liar, and returns whether the replica gets it too. */
    boolean admits(int peer, Message message) {
        if (lying == null) {
            return true;
        }
        SentMessage incoming = new SentMessage(peer, machine.address(), message);
        lying.seenMessages.record(incoming);
        return lying.liar.admit(incoming);
    }

    void send(int to, Message message) {
        int from = machine.address();
        if (lying == null) {
            context.network.send(from, to, message);
        } else {
            SentMessage outgoing = new SentMessage(from, to, message);
            lying.seenMessages.record(outgoing);
            lying.liar.rewrite(outgoing).forEach(lie -> context.network.send(from, to, lie));
        }
    }

    private void tick(Lying begun) {
        context.world.schedule().afterMillis(TICK_MILLIS, () -> {
            if (begun.equals(lying)) {
                if (machine.isRunning()) {
                    begun.liar.onTick();
                }
                tick(begun);
            }
        });
    }
}
