package io.quorate.benchmarks.faulty.traffic;

import io.quorate.benchmarks.faulty.FaultyProcessControl;
import io.quorate.codec.MalformedException;
import io.quorate.identity.PartyIdentity;
import io.quorate.message.Message;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RawLink} that is kept alive with heartbeats, and is dialled again a second after it is lost. Thread-safe.
 */
final class ReconnectingRawLink {
    private static final long REDIAL_MILLIS = 1000;
    private static final long BEAT_MILLIS = 2000;

    private final AttackTarget target;
    private final PartyIdentity identity;
    private final int replica;
    private final RawLink.Purpose purpose;
    private volatile @Nullable Consumer<Message> listener;
    private volatile @Nullable RawLink link;

    /**
     * Returns once the first attempt to connect has ended.
     *
     * @param listener takes the small messages; without one, nothing that arrives is even decrypted
     */
    ReconnectingRawLink(
            AttackTarget target,
            PartyIdentity identity,
            int replica,
            RawLink.Purpose purpose,
            @Nullable Consumer<Message> listener) {
        this.target = target;
        this.identity = identity;
        this.replica = replica;
        this.purpose = purpose;
        this.listener = listener;
        dial();
        FaultyProcessControl.background("read-" + replica, () -> {
            while (true) {
                readUntilLost();
                FaultyProcessControl.sleep(REDIAL_MILLIS);
                dial();
            }
        });
        FaultyProcessControl.repeat("beat-" + replica, BEAT_MILLIS, () -> write(List.of(new byte[0])));
    }

    void send(Message message) {
        send(List.of(RawLink.frame(message)));
    }

    /** Drops the frames while there is no connection, and blocks while the replica does not read. */
    void send(List<byte[]> frames) {
        if (write(frames)) {
            target.sentMessages.add(frames.size());
            frames.forEach(frame -> target.sentBytes.add(frame.length));
        }
    }

    /** Discards all input, without decrypting it, after the next frame. */
    void stopListening() {
        listener = null;
    }

    private synchronized boolean write(List<byte[]> frames) {
        RawLink current = link;
        if (current == null) {
            return false;
        }
        try {
            for (byte[] frame : frames) {
                current.write(frame);
            }
            current.flush();
            return true;
        } catch (IOException lost) {
            return false;
        }
    }

    private void dial() {
        try {
            link = new RawLink(identity, AttackTarget.member(identity, replica), purpose);
            target.connections.increment();
        } catch (IOException refused) {
            link = null;
        }
    }

    private void readUntilLost() {
        try (RawLink current = link) {
            if (current == null) {
                return;
            }
            for (Consumer<Message> taker = listener; taker != null; taker = listener) {
                Message message = current.readIfSmall();
                if (message != null) {
                    taker.accept(message);
                }
            }
            current.discardInput(target.discardedBytes);
        } catch (IOException lost) {
            // The caller dials again.
        } catch (MalformedException e) {
            throw new IllegalStateException("A replica sent something that is no message", e);
        } finally {
            link = null;
        }
    }
}
