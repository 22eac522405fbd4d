package io.quorate.message;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.protocol.vote.ViewProof;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The messages that fetch decisions, proofs of views and checkpoints. Between replicas they travel on a connection of
 * their own, so that large transfers never delay a vote. Clients use them to learn views, and to fetch the chunks of a
 * backup.
 */
public sealed interface TransferMessage extends Message {
    /** Which part of a replica asked for decisions, and so gets the answer. */
    enum Reader {
        ORDERING,
        EXECUTION;

        private static final List<Reader> ALL = List.of(values());
    }

    /** Asks for as many of these decisions as fit one message. */
    record FetchDecisions(Reader reader, long from, long through) implements TransferMessage {
        static FetchDecisions decode(ByteReader reader) throws MalformedException {
            return new FetchDecisions(reader.getEnum(Reader.ALL), reader.getNatural(), reader.getNatural());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putEnum(reader).putLong(from).putLong(through);
        }
    }

    /** Consecutive decisions; none if the sender does not hold the first. */
    record Decisions(Reader reader, long from, List<Decision> decisions) implements TransferMessage {
        public static final int MOST = 128;

        /**
         * Whether a page of this encoded size takes no more decisions. While it is not full, a frame still has room for
         * one decision of any size.
         */
        public static boolean isFull(List<Decision> page, long bytes) {
            return page.size() >= MOST || bytes >= ProtocolLimits.MIB;
        }

        static Decisions decode(ByteReader reader) throws MalformedException {
            return new Decisions(
                    reader.getEnum(Reader.ALL), reader.getNatural(), reader.getList(MOST, Decision::decode));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putEnum(reader).putLong(from).putList(decisions);
        }
    }

    /** Asks for the proofs of the views after this one. */
    record FetchViews(long known) implements TransferMessage {
        static FetchViews decode(ByteReader reader) throws MalformedException {
            return new FetchViews(reader.getNatural());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(known);
        }
    }

    /** Answers {@link FetchViews}. */
    record Views(List<ViewProof> proofs) implements TransferMessage {
        static Views decode(ByteReader reader) throws MalformedException {
            return new Views(reader.getList(ViewChain.PAGE, ViewProof::decode));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putList(proofs);
        }
    }

    /** Asks which checkpoints the peer holds, and that it keep them and their log for a while. */
    record FetchOffers(long knownView) implements TransferMessage {
        static FetchOffers decode(ByteReader reader) throws MalformedException {
            return new FetchOffers(reader.getNatural());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(knownView);
        }
    }

    /** One checkpoint on offer, with its instance's ACCEPT certificate unless that instance is 0. */
    record Offer(Digest digest, long bytes, @Nullable QuorumCertificate decision) implements Encodable {
        public long instance() {
            return decision == null ? 0 : decision.instance();
        }

        static Offer decode(ByteReader reader) throws MalformedException {
            return new Offer(Digest.decode(reader), reader.getNatural(), reader.getOptional(QuorumCertificate::decode));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(digest).putLong(bytes).putOptional(decision);
        }
    }

    /** Answers {@link FetchOffers}, with the next page of the views that the asker lacks. */
    record Offers(List<ViewProof> views, int leader, List<Offer> offers) implements TransferMessage {
        public static final int MOST = 8;

        static Offers decode(ByteReader reader) throws MalformedException {
            return new Offers(
                    reader.getList(ViewChain.PAGE, ViewProof::decode),
                    reader.getInt(),
                    reader.getList(MOST, Offer::decode));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putList(views).putInt(leader).putList(offers);
        }
    }

    /** Asks for one chunk of the checkpoint with this digest. */
    record FetchChunk(Digest checkpoint, long offset) implements TransferMessage {
        static FetchChunk decode(ByteReader reader) throws MalformedException {
            return new FetchChunk(Digest.decode(reader), reader.getNatural());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(checkpoint).putLong(offset);
        }
    }

    /** {@link #BYTES} of a checkpoint, fewer at its end, and none if the sender no longer holds it. */
    record Chunk(Digest checkpoint, long offset, byte[] bytes) implements TransferMessage {
        public static final int BYTES = 256 * 1024;

        static Chunk decode(ByteReader reader) throws MalformedException {
            return new Chunk(Digest.decode(reader), reader.getNatural(), reader.getBytes(BYTES));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(checkpoint).putLong(offset).putBytes(bytes);
        }
    }
}
