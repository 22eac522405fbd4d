package io.quorate.execution;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import io.quorate.FaultModel;
import io.quorate.LocalFailureException;
import io.quorate.chain.Batch;
import io.quorate.chain.BatchHeader;
import io.quorate.chain.Bundle;
import io.quorate.chain.Fixture;
import io.quorate.chain.Open;
import io.quorate.chain.Operation;
import io.quorate.chain.Order;
import io.quorate.chain.Rejoin;
import io.quorate.chain.Request;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.fuzz.Format;
import io.quorate.fuzz.Pieces;
import io.quorate.kv.KeyValueFormats;
import io.quorate.kv.KeyValueStore;
import io.quorate.storage.Checkpoint;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A checkpoint's state: the preamble, ledger and replies, and then the key-value store's snapshot. */
public final class StateFormats {
    public static final long FIXED_BYTES = KeyValueFormats.FIXED_BYTES;

    private static final Fixture CLUSTER = new Fixture(FaultModel.CRASH, 4);

    public record Sample(Checkpoint checkpoint, byte[] state) {}

    private StateFormats() {}

    /** An input has two pieces: the checkpoint's description, and its state. */
    public static Format state() {
        List<byte[]> samples = Stream.of(sample(), save(machine()))
                .map(sample -> Pieces.join(List.of(sample.checkpoint.toBytes(), sample.state)))
                .toList();
        return new Format("state", StateFormats::accepts, samples, FIXED_BYTES);
    }

    /** A state with heaps, sessions, replies, entries, an audit, a revoked client, a rejoined replica and a second view. */
    public static Sample sample() {
        Machine machine = machine();
        Digest clusterId = CLUSTER.genesis.id();
        Open open = CLUSTER.open("ada");
        Open administrator = CLUSTER.open(Order.ADMINISTRATOR);
        replay(
                machine,
                CLUSTER.batch(
                        machine.ledger(),
                        0,
                        open,
                        administrator,
                        CLUSTER.announcement(0, 0, 1L << 30),
                        CLUSTER.announcement(2, 0, 1L << 28)));
        List<Request> requests = Stream.concat(
                        KeyValueFormats.sampleRequests().stream()
                                .map(payload -> new Request(Operation.COMMAND, payload)),
                        Stream.of(new Request(Operation.AUDIT, new byte[0])))
                .toList();
        List<Request> orders = List.of(new Request(Operation.ADMINISTER, new Order("bob", Digest.ZERO).toBytes()));
        replay(
                machine,
                CLUSTER.batch(
                        machine.ledger(), 0, bundle(machine, open, requests), bundle(machine, administrator, orders)));
        Bundle rejoin = Rejoin.of(clusterId, Fixture.key(1), 1, 0, Digest.ZERO);
        BatchHeader header = new BatchHeader(
                clusterId,
                3,
                machine.ledger().head(),
                0,
                CLUSTER.now,
                List.of(rejoin.digest()),
                CLUSTER.view.renewed(3, 0));
        replay(machine, new Batch(header, List.of(rejoin)));
        return save(machine);
    }

    /** Whatever is restored must be saved as bytes that restore to the same state. */
    public static boolean accepts(Checkpoint checkpoint, byte[] state) throws IOException {
        Machine machine = machine();
        try {
            machine.restore(new ByteArrayInputStream(state), checkpoint);
        } catch (MalformedException refused) {
            return false;
        } catch (LocalFailureException refused) {
            assertInstanceOf(IOException.class, refused.getCause());
            return false;
        }
        Sample saved = save(machine);
        Machine again = machine();
        assertDoesNotThrow(() -> again.restore(new ByteArrayInputStream(saved.state), saved.checkpoint));
        assertArrayEquals(saved.state, save(again).state, "the round trip");
        return true;
    }

    private static boolean accepts(byte[] input) throws IOException {
        List<byte[]> pieces = Pieces.split(input, 2);
        try {
            return pieces.size() == 2 && accepts(Source.whole(pieces.get(0), Checkpoint::decode), pieces.get(1));
        } catch (MalformedException refused) {
            return false;
        }
    }

    private static Bundle bundle(Machine machine, Open open, List<Request> requests) {
        SessionId session = machine.ledger().sessionClaimedBy(open.claim()).id();
        return Requests.of(CLUSTER.genesis.id(), null, session, 0, 0, false, requests);
    }

    private static Machine machine() {
        return new Machine(new KeyValueStore(), CLUSTER.genesis, Set.of(), () -> false);
    }

    private static void replay(Machine machine, Batch batch) {
        assertDoesNotThrow(() -> machine.replay(CLUSTER.decision(batch)));
    }

    private static Sample save(Machine machine) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        return new Sample(assertDoesNotThrow(() -> machine.save(out)), out.toByteArray());
    }
}
