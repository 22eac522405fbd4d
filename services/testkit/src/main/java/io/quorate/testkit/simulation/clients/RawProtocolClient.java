package io.quorate.testkit.simulation.clients;

import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.world.NetworkParty;

/**
 * The base of the simulated clients that write their own protocol messages instead of running the production client.
 * It holds the client's address and whether it is running. A subclass decides what to send, and handles the replies.
 */
public abstract class RawProtocolClient implements NetworkParty {
    final SimulationContext context;
    final int address;
    private boolean running = true;

    RawProtocolClient(SimulationContext context, String identity) {
        this.context = context;
        address = context.newAddress(identity);
    }

    /** Joins the network and starts to dial the replicas. A subclass calls this at the end of its constructor. */
    final void connect() {
        context.network.add(this);
        context.network.onStart(this);
    }

    /** Ends the client's process. The replicas notice the closed connections within {@code noticeMillis}. */
    final void exit(int noticeMillis) {
        running = false;
        context.network.onStop(this, noticeMillis);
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
