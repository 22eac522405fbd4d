package io.quorate.benchmarks.faulty.replicas;

import io.quorate.host.ReplicaNetwork;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Holds back each of a leader's proposals for a fixed time. The leader's votes are held with it, because they would
 * reveal that it exists. All other messages leave at once.
 */
final class DelayingNetwork extends TamperingNetwork {
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Deque<List<Runnable>> held = new ArrayDeque<>();
    private long delayMillis;
    private long delayed;

    DelayingNetwork(ReplicaNetwork network) {
        super(network);
    }

    synchronized void delayBy(long millis) {
        delayMillis = millis;
    }

    synchronized long delayed() {
        return delayed;
    }

    @Override
    public void send(int replica, Message message) {
        pass(message, () -> super.send(replica, message));
    }

    @Override
    public void broadcast(PeerMessage message) {
        pass(message, () -> super.broadcast(message));
    }

    private synchronized void pass(Message message, Runnable sending) {
        if (message instanceof PeerMessage.Propose && delayMillis > 0) {
            delayed++;
            held.add(new ArrayList<>(List.of(sending)));
            var unused = timer.schedule(this::release, delayMillis, TimeUnit.MILLISECONDS);
        } else if (message instanceof PeerMessage.Ballot && !held.isEmpty()) {
            held.getLast().add(sending);
        } else {
            sending.run();
        }
    }

    private synchronized void release() {
        held.removeFirst().forEach(Runnable::run);
    }
}
