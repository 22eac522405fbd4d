package io.quorate.testkit.simulation;

import io.quorate.crypto.Digest;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.testkit.simulation.check.RevocationChecker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A client that sends direct calls, reads and backup fetches to single replicas, and counts what each one serves.
 * Unlike the production client it goes on after it is revoked, which lets a test see whether a replica still serves it.
 */
final class LoneCaller extends RawProtocolClient {
    private record Served(int replica, Class<? extends Message> kind) {}

    private final Map<Served, Integer> served = new HashMap<>();
    private int refusals;

    LoneCaller(Stage stage, String identity) {
        super(stage, identity);
        connect();
    }

    /** Makes a direct call, which the service answers after this long. */
    void call(SimulatedReplica replica, int serviceMillis) {
        call(replica, Job.READ.taking(serviceMillis));
    }

    void call(SimulatedReplica replica, Job job) {
        long id = stage.nextCall();
        send(replica, new ClientMessage.Direct(id, job.payload(id)));
    }

    void read(SimulatedReplica replica) {
        read(replica, List.of(Job.READ));
    }

    void read(SimulatedReplica replica, List<Job> jobs) {
        long id = stage.nextCall();
        long view = replica.remembered().number();
        send(
                replica,
                new ClientMessage.Read(
                        id,
                        view,
                        replica.address(),
                        jobs.stream().map(job -> job.payload(id)).toList()));
    }

    /** Asks for the first chunk of the replica's newest backup, if a client has heard of one. */
    void fetch(SimulatedReplica replica) {
        Digest digest = stage.newestBackups.get(replica.address());
        if (digest != null) {
            send(replica, new TransferMessage.FetchChunk(digest, 0));
        }
    }

    /** Returns how many messages of this kind from the replica have revealed some of the service's state. */
    int served(SimulatedReplica replica, Class<? extends Message> kind) {
        return served.getOrDefault(new Served(replica.address(), kind), 0);
    }

    /** How many direct calls have ended without an answer of the service. */
    int refusals() {
        return refusals;
    }

    void leave() {
        exit(20);
    }

    private void send(SimulatedReplica replica, Message message) {
        stage.wires.send(address, replica.address(), message);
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
