package io.quorate.message;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.membership.View;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.SignedVote;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSubject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The messages that replicas send each other on the connection for ordering. {@code PeerMessageDispatcher} shows where
 * each one is handled.
 */
public sealed interface PeerMessage extends Message {
    /**
     * How far the sender has got. It is sent regularly, so it also shows that the sender is alive, and peers answer it
     * with whatever the sender lacks.
     *
     * @param clusterId zero until a cluster without storage has been founded
     * @param decided the sender's last decided instance
     * @param synced whether the sender has its regency's SYNC, or needs none
     * @param wantsBatch whether the sender needs another instance to be decided, for example because it is fenced
     *     or holds an undecided lock
     */
    record Position(
            Digest clusterId,
            ParticipationState standing,
            long view,
            long regency,
            long decided,
            boolean synced,
            boolean wantsBatch)
            implements PeerMessage {
        @Override
        public boolean isPeriodic() {
            return true;
        }

        static Position decode(ByteReader reader) throws MalformedException {
            return new Position(
                    Digest.decode(reader),
                    reader.getEnum(ParticipationState.ALL),
                    reader.getNatural(),
                    reader.getNatural(),
                    reader.getNatural(),
                    reader.getBoolean(),
                    reader.getBoolean());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(clusterId)
                    .putEnum(standing)
                    .putLong(view)
                    .putLong(regency)
                    .putLong(decided);
            writer.putBoolean(synced).putBoolean(wantsBatch);
        }
    }

    /**
     * Used only by a cluster without storage. It carries the sender's nonce for this run and, once the sender knows
     * them, the nonces that the cluster's id is made from.
     */
    record Founding(Digest nonce, List<Digest> founders) implements PeerMessage {
        static Founding decode(ByteReader reader) throws MalformedException {
            return new Founding(Digest.decode(reader), reader.getList(View.MAX_MEMBERS, Digest::decode));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(nonce).putList(founders);
        }
    }

    /**
     * The certificate of a decision. It shows a replica at its first start that the cluster has a history, gives a
     * stalled replica its next decision, or tells a removed replica that it may stop.
     */
    record History(QuorumCertificate decision) implements PeerMessage {
        static History decode(ByteReader reader) throws MalformedException {
            return new History(QuorumCertificate.decode(reader));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(decision);
        }
    }

    /** The leader's batch, with those bundles that are small or that followers are likely to lack. */
    record Propose(long view, long regency, BatchHeader header, List<Bundle> inline) implements PeerMessage {
        static Propose decode(ByteReader reader) throws MalformedException {
            return new Propose(
                    reader.getNatural(),
                    reader.getNatural(),
                    BatchHeader.decode(reader),
                    reader.getList(ProtocolLimits.BATCH_BUNDLES, Bundle::decode));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(view).putLong(regency).put(header).putList(inline);
        }
    }

    /** The sender's WRITE, ACCEPT or STOP. It names no voter, because the authenticated connection says who sent it. */
    record Ballot(VoteSubject subject, byte[] signature) implements PeerMessage {
        static Ballot decode(ByteReader reader) throws MalformedException {
            return new Ballot(VoteSubject.decode(reader), reader.getBytes(255));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(subject).putBytes(signature);
        }
    }

    /** A quorum of STOPs, which installs their regency for anyone who is behind. */
    record Stops(QuorumCertificate certificate) implements PeerMessage {
        static Stops decode(ByteReader reader) throws MalformedException {
            return new Stops(QuorumCertificate.decode(reader));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(certificate);
        }
    }

    /**
     * What a replica reports to the leader of a new regency, so that the leader cannot undo what earlier regencies may
     * have decided.
     *
     * @param decision the certificate of its last decision, or null if it knows none of this view
     * @param lock the WRITE certificate of its lock on the next instance, or null if it has none
     */
    record StopData(
            long view,
            long regency,
            @Nullable QuorumCertificate decision,
            @Nullable QuorumCertificate lock,
            Vote vote) implements PeerMessage {
        /** What the vote signs: both certificates' subjects, so that neither can be dropped or swapped. */
        public static VoteSubject subject(
                long view, long regency, @Nullable QuorumCertificate decision, @Nullable QuorumCertificate lock) {
            Digest content = Digest.of(writer -> writer.putOptional(decision == null ? null : decision.subject())
                    .putOptional(lock == null ? null : lock.subject()));
            return new VoteSubject(VoteSubject.Kind.STOPDATA, view, regency, 0, content);
        }

        static StopData decode(ByteReader reader) throws MalformedException {
            return new StopData(
                    reader.getNatural(),
                    reader.getNatural(),
                    reader.getOptional(QuorumCertificate::decode),
                    reader.getOptional(QuorumCertificate::decode),
                    Vote.decode(reader));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(view)
                    .putLong(regency)
                    .putOptional(decision)
                    .putOptional(lock)
                    .put(vote);
        }
    }

    /** The quorum of STOPDATAs from which a new leader starts. */
    record Sync(long view, long regency, List<StopData> reports) implements PeerMessage {
        static Sync decode(ByteReader reader) throws MalformedException {
            return new Sync(
                    reader.getNatural(), reader.getNatural(), reader.getList(View.MAX_MEMBERS, StopData::decode));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(view).putLong(regency).putList(reports);
        }
    }

    /** A client's bundle that has waited too long, a heap announcement, or the sender's own REJOIN. */
    record Forward(Bundle bundle) implements PeerMessage {
        static Forward decode(ByteReader reader) throws MalformedException {
            return new Forward(Bundle.decode(reader));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(bundle);
        }
    }

    /** Asks for these bundles of a batch or, if none is named, for all of it. */
    record FetchBatch(long instance, Digest batch, List<Digest> missing) implements PeerMessage {
        static FetchBatch decode(ByteReader reader) throws MalformedException {
            return new FetchBatch(
                    reader.getNatural(),
                    Digest.decode(reader),
                    reader.getList(ProtocolLimits.BATCH_BUNDLES, Digest::decode));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(instance).put(batch).putList(missing);
        }
    }

    /** Answers {@link FetchBatch}. */
    record BatchParts(BatchHeader header, List<Bundle> bundles) implements PeerMessage {
        static BatchParts decode(ByteReader reader) throws MalformedException {
            return new BatchParts(
                    BatchHeader.decode(reader), reader.getList(ProtocolLimits.BATCH_BUNDLES, Bundle::decode));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(header).putList(bundles);
        }
    }

    /** Asks for a {@link Pong}. The nonce is random, and for this peer alone. */
    record Ping(long nonce) implements PeerMessage {
        @Override
        public boolean isPeriodic() {
            return true;
        }

        static Ping decode(ByteReader reader) throws MalformedException {
            return new Ping(reader.getLong());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(nonce);
        }
    }

    /**
     * Returns a {@link Ping}'s nonce, and says how long the sender's syncs take.
     *
     * @param reached the last instance that the sender has locked or decided, or {@link #NOT_VOTING}
     */
    record Pong(long nonce, long syncMicros, long reached) implements PeerMessage {
        /**
         * Stands in for the instance when the sender does not vote. It may have lost its votes, and then cannot say how
         * far it had got.
         */
        public static final long NOT_VOTING = Long.MAX_VALUE;

        /** The answer of a replica that does not vote. */
        public Pong(long nonce, long syncMicros) {
            this(nonce, syncMicros, NOT_VOTING);
        }

        @Override
        public boolean isPeriodic() {
            return true;
        }

        static Pong decode(ByteReader reader) throws MalformedException {
            return new Pong(reader.getLong(), reader.getNatural(), reader.getLong());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(nonce).putLong(syncMicros).putLong(reached);
        }
    }

    /**
     * Passes on a leader's WRITE for a different batch than its regency decided. A receiver may hold the leader's
     * contradicting vote, and then has proof that the leader is faulty.
     */
    record Testimony(SignedVote vote) implements PeerMessage {
        static Testimony decode(ByteReader reader) throws MalformedException {
            return new Testimony(SignedVote.decode(reader));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(vote);
        }
    }

    /** Passes on the proof that a replica is faulty. */
    record Accusation(Equivocation proof) implements PeerMessage {
        static Accusation decode(ByteReader reader) throws MalformedException {
            return new Accusation(Equivocation.decode(reader));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(proof);
        }
    }

    /** The running digest of all results, as it stood after one instance. */
    record Mark(long instance, Digest results) implements Encodable {
        static Mark decode(ByteReader reader) throws MalformedException {
            return new Mark(reader.getNatural(), Digest.decode(reader));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(instance).put(results);
        }
    }

    /**
     * The running digests of the sender's results after recent instances, newest first. Replicas compare them to notice
     * that one of them has diverged.
     */
    record Marks(Digest clusterId, List<Mark> marks) implements PeerMessage {
        public static final int MOST = 64;

        @Override
        public boolean isPeriodic() {
            return true;
        }

        static Marks decode(ByteReader reader) throws MalformedException {
            return new Marks(Digest.decode(reader), reader.getList(MOST, Mark::decode));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(clusterId).putList(marks);
        }
    }
}
