package io.quorate.testkit.simulation;

import io.quorate.message.Message;
import io.quorate.testkit.simulation.lies.Dossier;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.world.Envelope;
import io.quorate.testkit.simulation.world.Party;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Passes all that one replica sends and receives through its {@link Liar}, if it has one, and otherwise straight on.
 * The filter belongs to the machine and not to the process, so a replica goes on lying after a restart.
 */
final class Mouthpiece {
    private static final int TICK_MILLIS = 200;

    private record Lying(Liar liar, Dossier dossier) {}

    private final Stage stage;
    private final Party machine;
    private final Map<Integer, Long> connections = new TreeMap<>();
    private @Nullable Lying lying;

    Mouthpiece(Stage stage, Party machine) {
        this.stage = stage;
        this.machine = machine;
    }

    boolean isLying() {
        return lying != null;
    }

    Set<Integer> linked() {
        return connections.keySet();
    }

    /** Installs a liar, tells it of the connections that are up, and starts its ticks. */
    void handTo(Liar liar, Dossier dossier) {
        Lying begun = new Lying(liar, dossier);
        lying = begun;
        if (!liar.ordersHonestly()) {
            stage.traitors.add(machine.address());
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
        Envelope incoming = new Envelope(peer, machine.address(), message);
        lying.dossier.record(incoming);
        return lying.liar.admit(incoming);
    }

    void send(int to, Message message) {
        int from = machine.address();
        if (lying == null) {
            stage.wires.send(from, to, message);
        } else {
            Envelope outgoing = new Envelope(from, to, message);
            lying.dossier.record(outgoing);
            lying.liar.rewrite(outgoing).forEach(lie -> stage.wires.send(from, to, lie));
        }
    }

    private void tick(Lying begun) {
        stage.world.schedule().afterMillis(TICK_MILLIS, () -> {
            if (begun.equals(lying)) {
                if (machine.isRunning()) {
                    begun.liar.onTick();
                }
                tick(begun);
            }
        });
    }
}
