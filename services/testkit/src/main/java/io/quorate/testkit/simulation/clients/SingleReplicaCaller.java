package io.quorate.testkit.simulation.clients;

import io.quorate.crypto.Digest;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.testkit.simulation.check.RevocationChecker;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.service.CallSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A client that sends direct calls, reads and backup fetches to single replicas, and counts what each one serves.
 * Unlike the production client it goes on after it is revoked, which lets a test see whether a replica still serves it.
 */
public final class SingleReplicaCaller extends RawProtocolClient {
    private record Served(int replica, Class<? extends Message> kind) {}

    private final Map<Served, Integer> served = new HashMap<>();
    private int refusals;

    public SingleReplicaCaller(SimulationContext context, String identity) {
        super(context, identity);
        connect();
    }

    /** Makes a direct call, which the service answers after this long. */
    public void call(SimulatedReplica replica, int serviceMillis) {
        call(replica, CallSpec.READ.taking(serviceMillis));
    }

    public void call(SimulatedReplica replica, CallSpec spec) {
        long id = context.nextCall();
        send(replica, new ClientMessage.Direct(id, spec.payload(id)));
    }

    public void read(SimulatedReplica replica) {
        read(replica, List.of(CallSpec.READ));
    }

    public void read(SimulatedReplica replica, List<CallSpec> jobs) {
        long id = context.nextCall();
        long view = replica.remembered().number();
        send(
                replica,
                new ClientMessage.Read(
                        id,
                        view,
                        replica.address(),
                        jobs.stream().map(spec -> spec.payload(id)).toList()));
    }

    /** Asks for the first chunk of the replica's newest backup, if a client has heard of one. */
    public void fetch(SimulatedReplica replica) {
        Digest digest = context.newestBackups.get(replica.address());
        if (digest != null) {
            send(replica, new TransferMessage.FetchChunk(digest, 0));
        }
    }

    /** Returns how many messages of this kind from the replica have revealed some of the service's state. */
    public int served(SimulatedReplica replica, Class<? extends Message> kind) {
        return served.getOrDefault(new Served(replica.address(), kind), 0);
    }

    /** How many direct calls have ended without an answer of the service. */
    public int refusals() {
        return refusals;
    }

    public void leave() {
        exit(20);
    }

    private void send(SimulatedReplica replica, Message message) {
        context.network.send(address, replica.address(), message);
    }

    @Override
    public void onMessage(int peer, long connection, Message message) {
        if (RevocationChecker.serves(message)) {
            served.merge(new Served(peer, message.getClass()), 1, Integer::sum);
        } else if (message instanceof ReplyMessage.DirectReply) {
            refusals++;
        }
    }
}
