package io.quorate.testkit.simulation;

import io.quorate.testkit.simulation.world.Party;

/**
 * The base of the simulated clients that write their own protocol messages instead of running the production client.
 * It holds the client's address and whether it is running. A subclass decides what to send, and handles the replies.
 */
abstract class RawProtocolClient implements Party {
    final Stage stage;
    final int address;
    private boolean running = true;

    RawProtocolClient(Stage stage, String identity) {
        this.stage = stage;
        address = stage.newAddress(identity);
    }

    /** Joins the network and starts to dial the replicas. A subclass calls this at the end of its constructor. */
    final void connect() {
        stage.wires.add(this);
        stage.wires.onStart(this);
    }

    /** Ends the client's process. The replicas notice the closed connections within {@code noticeMillis}. */
    final void exit(int noticeMillis) {
        running = false;
        stage.wires.onStop(this, noticeMillis);
    }

    @Override
    public final int address() {
        return address;
    }

    @Override
    public final boolean isRunning() {
        return running;
    }

    @Override
    public final void onLink(int peer, long connection, boolean up) {}
}
