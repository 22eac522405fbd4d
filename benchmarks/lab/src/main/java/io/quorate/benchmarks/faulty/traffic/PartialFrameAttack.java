package io.quorate.benchmarks.faulty.traffic;

import io.quorate.benchmarks.faulty.FaultyProcessControl;
import io.quorate.identity.PartyIdentity;
import io.quorate.protocol.limits.ProtocolLimits;
import java.io.IOException;
import java.util.List;

/**
 * An attack on a replica's receive buffers. Each of one identity's connections sends nearly all of a large frame, and
 * then one byte a second, so that the replica has to keep what has arrived.
 */
final class PartialFrameAttack {
    /**
     * The sizes of one identity's frames, 139 MiB in all. Two identities that hold this much leave no room for a frame
     * of 3 MiB in a pool of 278 MiB.
     */
    private static final List<Integer> FRAMES_MIB = List.of(16, 16, 16, 16, 16, 16, 16, 16, 8, 2, 1);

    private static final int WITHHELD_BYTES = 4096;
    private static final long BYTE_PAUSE_MILLIS = 1000;

    /** Lost connections are replaced slowly, since encrypting their frames would otherwise take this machine's cores. */
    private static final long REPLACEMENT_MILLIS = 2000;

    private final AttackTarget target;
    private final PartyIdentity identity;
    private final int replica;

    private PartialFrameAttack(AttackTarget target, PartyIdentity identity, int replica) {
        this.target = target;
        this.identity = identity;
        this.replica = replica;
    }

    /** Starts the attack on the leader and one follower, since the other two replicas are no quorum. */
    static void hold(AttackTarget target, List<PartyIdentity> identities) {
        for (int replica : List.of(target.leader(), target.followers().get(0))) {
            for (PartyIdentity identity : identities) {
                PartialFrameAttack frames = new PartialFrameAttack(target, identity, replica);
                for (int mib : FRAMES_MIB) {
                    FaultyProcessControl.repeat("partial-frame", 0, () -> {
                        frames.holdUntilClosed(mib * ProtocolLimits.MIB);
                        frames.awaitTurn();
                    });
                }
            }
        }
    }

    private synchronized void awaitTurn() {
        FaultyProcessControl.sleep(REPLACEMENT_MILLIS);
    }

    private void holdUntilClosed(int length) {
        try (RawLink link = new RawLink(identity, AttackTarget.member(identity, replica), RawLink.Purpose.CLIENT)) {
            target.connections.increment();
            link.writeLength(length);
            link.writeZeros(length - WITHHELD_BYTES);
            target.sentBytes.add(length - WITHHELD_BYTES);
            for (int left = WITHHELD_BYTES; left > 1; left--) {
                link.writeZeros(1);
                link.flush();
                FaultyProcessControl.sleep(BYTE_PAUSE_MILLIS);
            }
        } catch (IOException closed) {
            // The replica has defended itself, and the caller tries again.
        }
    }
}
