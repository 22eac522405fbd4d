package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lies to replicas that fetch state, with one {@link Trick}, and is otherwise honest. A correct replica must never
 * install what it forges, and must still complete its transfer from other senders.
 */
public final class CheckpointForger implements Liar {
    /** The ways to lie about a checkpoint. */
    public enum Trick {
        /** Offers and sends a well-formed checkpoint of a wrong state. */
        WRONG_STATE,
        /** Offers and sends one with a bit flipped anywhere. */
        FLIPPED,
        /** Offers and sends only the first part of one. */
        TRUNCATED,
        /** Offers and sends one with more bytes after its end, which restores to the right state. */
        EXTENDED,
        /** Offers the true digest, and sends other bytes. */
        OTHER_BYTES,
        /** Offers the true digest, and sends too few bytes. */
        SHORT_CHUNKS,
        /** Offers an enormous one, and sends it for as long as it is asked. */
        ENDLESS,
        /** Offers the truth, and sends nothing. */
        SILENT,
        /** Offers random digests, so that the honest offers lack its support. */
        FALSE_DIGESTS,
        /** Offers each checkpoint as that of another instance, or of one that was never decided. */
        FALSE_INSTANCES,
        /** Offers and sends true checkpoints, and a log with a batch that nobody decided. */
        FALSE_LOG
    }

    private static final int FORGERIES_KEPT = 8;

    private final LiarTools tools;
    private final Trick trick;
    private final Map<Digest, TransferMessage.Offer> offered = new LinkedHashMap<>();
    private final Map<Digest, byte[]> forgeries = new HashMap<>();

    /**
     * Makes a forger with a random trick. It favours a wrong state, which is the only trick that could do lasting harm.
     */
    public CheckpointForger(LiarTools tools) {
        this(tools, tools.chance(0.35) ? Trick.WRONG_STATE : tools.pick(List.of(Trick.values())));
    }

    public CheckpointForger(LiarTools tools, Trick trick) {
        this.tools = tools;
        this.trick = trick;
    }

    @Override
    public boolean ordersHonestly() {
        // Forging the log takes a signed vote, which is a lie about ordering.
        return trick != Trick.FALSE_LOG;
    }

    @Override
    public List<Message> rewrite(SentMessage outgoing) {
        if (outgoing.message() instanceof TransferMessage.Offers offers) {
            tools.count(Lie.FORGED_CHECKPOINT);
            List<TransferMessage.Offer> lies = new ArrayList<>();
            offers.offers().forEach(offer -> lies.add(lieAbout(offer, offers.offers())));
            // A receiver avoids fetching from the leader. Naming another replica as the leader makes it likelier to
            // fetch from this one.
            int leader = tools.random().nextBoolean() ? offers.leader() : outgoing.to();
            return List.of(new TransferMessage.Offers(offers.views(), leader, lies));
        } else if (outgoing.message() instanceof TransferMessage.Chunk chunk) {
            byte[] bytes = switch (trick) {
                case OTHER_BYTES -> flipped(chunk.bytes());
                case SHORT_CHUNKS -> Arrays.copyOf(chunk.bytes(), chunk.bytes().length / 2);
                default -> chunk.bytes();
            };
            return trick == Trick.SILENT
                    ? List.of()
                    : List.of(new TransferMessage.Chunk(chunk.checkpoint(), chunk.offset(), bytes));
        } else if (outgoing.message() instanceof TransferMessage.Decisions page
                && trick == Trick.FALSE_LOG
                && !page.decisions().isEmpty()) {
            List<Decision> decisions = new ArrayList<>(page.decisions());
            int index = tools.random().nextInt(decisions.size());
            decisions.set(index, emptied(decisions.get(index)));
            return List.of(new TransferMessage.Decisions(page.reader(), page.from(), decisions));
        }
        return List.of(outgoing.message());
    }

    /**
     * Forges a decision: an empty batch for the same instance, with the real votes of the others and this replica's
     * vote on the new digest.
     */
    private Decision emptied(Decision truth) {
        BatchHeader real = truth.batch().header();
        BatchHeader header = new BatchHeader(
                real.clusterId(),
                real.instance(),
                real.previous(),
                real.proposer(),
                real.timestampMillis() + 1,
                List.of(),
                null);
        VoteSubject accepted = truth.certificate().subject();
        VoteSubject subject =
                new VoteSubject(accepted.kind(), accepted.view(), accepted.regency(), real.instance(), header.digest());
        Vote own = tools.sign(subject);
        List<Vote> votes = truth.certificate().votes().stream()
                .map(vote -> vote.voter() == tools.self() ? own : vote)
                .toList();
        return new Decision(new Batch(header, List.of()), new QuorumCertificate(subject, votes));
    }

    @Override
    public String toString() {
        return "a forger of checkpoints: " + trick;
    }

    @Override
    public boolean admit(SentMessage incoming) {
        if (!(incoming.message() instanceof TransferMessage.FetchChunk fetch)) {
            return true;
        }
        byte[] forgery = forgeries.get(fetch.checkpoint());
        if (forgery == null) {
            return true;
        }
        int from = (int) Math.min(fetch.offset(), forgery.length);
        int length = trick == Trick.ENDLESS
                ? TransferMessage.Chunk.BYTES
                : Math.min(TransferMessage.Chunk.BYTES, forgery.length - from);
        Message chunk = new TransferMessage.Chunk(
                fetch.checkpoint(), fetch.offset(), Arrays.copyOfRange(forgery, from, from + length));
        tools.send(incoming.from(), chunk);
        return false;
    }

    private TransferMessage.Offer lieAbout(TransferMessage.Offer truth, List<TransferMessage.Offer> all) {
        return switch (trick) {
            case OTHER_BYTES, SHORT_CHUNKS, SILENT, FALSE_LOG -> truth;
            case FALSE_DIGESTS ->
                new TransferMessage.Offer(Digest.nonce(tools.random()), truth.bytes(), truth.decision());
            case FALSE_INSTANCES ->
                new TransferMessage.Offer(
                        truth.digest(),
                        truth.bytes(),
                        misdate(all.get(tools.random().nextInt(all.size())).decision(), truth));
            default -> forge(truth);
        };
    }

    private static @Nullable QuorumCertificate misdate(@Nullable QuorumCertificate other, TransferMessage.Offer truth) {
        if (other == null || other.instance() != truth.instance()) {
            return other;
        }
        VoteSubject real = other.subject();
        return new QuorumCertificate(
                new VoteSubject(real.kind(), real.view(), real.regency(), real.instance() + 1000, real.digest()),
                other.votes());
    }

    /**
     * Returns the forged offer for a real one. It is the same each time, because a receiver may ask twice. Two forgers
     * of a wrong state make the same forgery, and so back each other up.
     */
    private TransferMessage.Offer forge(TransferMessage.Offer truth) {
        TransferMessage.Offer known = offered.get(truth.digest());
        if (known != null) {
            return known;
        }
        byte[] bytes = read(truth.digest());
        byte[] forgery = switch (trick) {
            case WRONG_STATE -> withWrongState(bytes);
            case FLIPPED -> flipped(bytes);
            case TRUNCATED -> Arrays.copyOf(bytes, tools.random().nextInt(bytes.length + 1));
            default -> Arrays.copyOf(bytes, bytes.length + 1 + tools.random().nextInt(1000));
        };
        long length = trick == Trick.ENDLESS ? 1L << tools.random().nextInt(30, 60) : forgery.length;
        TransferMessage.Offer lie = new TransferMessage.Offer(Digest.of(forgery), length, truth.decision());
        if (offered.size() == FORGERIES_KEPT) {
            Iterator<TransferMessage.Offer> oldest = offered.values().iterator();
            forgeries.remove(oldest.next().digest());
            oldest.remove();
        }
        offered.put(truth.digest(), lie);
        forgeries.put(lie.digest(), forgery);
        return lie;
    }

    private byte[] withWrongState(byte[] checkpoint) {
        int at = tools.findState(checkpoint);
        if (at >= 0) {
            checkpoint[at] ^= 1;
        }
        return checkpoint;
    }

    private byte[] flipped(byte[] bytes) {
        byte[] copy = bytes.clone();
        if (copy.length > 0) {
            copy[tools.random().nextInt(copy.length)] ^=
                    (byte) (1 << tools.random().nextInt(8));
        }
        return copy;
    }

    /** Reads a checkpoint. If that fails it returns no bytes, which serve as a forgery too. */
    private byte[] read(Digest digest) {
        CheckpointStore checkpoints = tools.checkpoints();
        for (Checkpoint checkpoint : checkpoints.list()) {
            if (checkpoint.digest().equals(digest)) {
                try (InputStream in = checkpoints.read(checkpoint, 0)) {
                    return in.readAllBytes();
                } catch (IOException e) {
                    return new byte[0];
                }
            }
        }
        return new byte[0];
    }
}
