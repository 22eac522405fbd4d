package io.quorate.benchmarks.faulty;

import io.quorate.chain.Limits;
import io.quorate.identity.Identity;
import java.io.IOException;
import java.util.List;

/**
 * An attack on a replica's receive buffers. Each of one identity's connections sends nearly all of a large frame, and
 * then one byte a second, so that the replica has to keep what has arrived.
 */
final class PartialFrames {
    /**
     * The sizes of one identity's frames, 139 MiB in all. Two identities that hold this much leave no room for a frame
     * of 3 MiB in a pool of 278 MiB.
     */
    private static final List<Integer> FRAMES_MIB = List.of(16, 16, 16, 16, 16, 16, 16, 16, 8, 2, 1);

    private static final int WITHHELD_BYTES = 4096;
    private static final long BYTE_PAUSE_MILLIS = 1000;

    /** Lost connections are replaced slowly, since encrypting their frames would otherwise take this machine's cores. */
    private static final long REPLACEMENT_MILLIS = 2000;

    private final Target target;
    private final Identity identity;
    private final int replica;

    private PartialFrames(Target target, Identity identity, int replica) {
        this.target = target;
        this.identity = identity;
        this.replica = replica;
    }

    /** Starts the attack on the leader and one follower, since the other two replicas are no quorum. */
    static void hold(Target target, List<Identity> identities) {
        for (int replica : List.of(target.leader(), target.followers().get(0))) {
            for (Identity identity : identities) {
                PartialFrames frames = new PartialFrames(target, identity, replica);
                for (int mib : FRAMES_MIB) {
                    Cue.repeat("partial-frame", 0, () -> {
                        frames.holdUntilClosed(mib * Limits.MIB);
                        frames.awaitTurn();
                    });
                }
            }
        }
    }

    private synchronized void awaitTurn() {
        Cue.sleep(REPLACEMENT_MILLIS);
    }

    private void holdUntilClosed(int length) {
        try (RawLink link = new RawLink(identity, Target.member(identity, replica), RawLink.Purpose.CLIENT)) {
            target.connections.increment();
            link.writeLength(length);
            link.writeZeros(length - WITHHELD_BYTES);
            target.sentBytes.add(length - WITHHELD_BYTES);
            for (int left = WITHHELD_BYTES; left > 1; left--) {
                link.writeZeros(1);
                link.flush();
                Cue.sleep(BYTE_PAUSE_MILLIS);
            }
        } catch (IOException closed) {
            // The replica has defended itself, and the caller tries again.
        }
    }
}
