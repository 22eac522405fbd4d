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

/** What stands between a replica's process and the wires: nothing, or a liar, who outlasts restarts. */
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

    void handTo(Liar liar, Dossier dossier) {
        Lying begun = new Lying(liar, dossier);
        lying = begun;
        if (!liar.ordersHonestly()) {
            stage.traitors.add(machine.address());
        }
        connections.forEach((peer, connection) -> liar.onLink(peer, connection, true));
        tick(begun);
    }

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

    /** Whether the process is to get this message. */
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
