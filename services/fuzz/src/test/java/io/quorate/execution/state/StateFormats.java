package io.quorate.execution.state;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import io.quorate.FaultModel;
import io.quorate.LocalFailureException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.fuzz.FuzzedFormat;
import io.quorate.fuzz.MultipartInput;
import io.quorate.kv.KeyValueFormats;
import io.quorate.kv.KeyValueStore;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.RejoinBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.ClusterFixture;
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

    private static final ClusterFixture CLUSTER = new ClusterFixture(FaultModel.CRASH, 4);

    public record Sample(Checkpoint checkpoint, byte[] state) {}

    private StateFormats() {}

    /** An input has two pieces: the checkpoint's description, and its state. */
    public static FuzzedFormat state() {
        List<byte[]> samples = Stream.of(sample(), save(machine()))
                .map(sample -> MultipartInput.join(List.of(sample.checkpoint.toBytes(), sample.state)))
                .toList();
        return new FuzzedFormat("state", StateFormats::accepts, samples, FIXED_BYTES);
    }

    /** A state with heaps, sessions, replies, entries, an audit, a revoked client, a rejoined replica and a second view. */
    public static Sample sample() {
        ReplicatedStateMachine machine = machine();
        Digest clusterId = CLUSTER.genesis.id();
        OpenSessionBundle open = CLUSTER.open("ada");
        OpenSessionBundle administrator = CLUSTER.open(IdentityKeyUpdate.ADMINISTRATOR);
        replay(
                machine,
                CLUSTER.batch(
                        machine.ledger(),
                        0,
                        open,
                        administrator,
                        CLUSTER.announcement(0, 0, 1L << 30),
                        CLUSTER.announcement(2, 0, 1L << 28)));
        List<ClientRequest> requests = Stream.concat(
                        KeyValueFormats.sampleRequests().stream()
                                .map(payload -> new ClientRequest(RequestKind.COMMAND, payload)),
                        Stream.of(new ClientRequest(RequestKind.AUDIT, new byte[0])))
                .toList();
        List<ClientRequest> orders =
                List.of(new ClientRequest(RequestKind.ADMINISTER, new IdentityKeyUpdate("bob", Digest.ZERO).toBytes()));
        replay(
                machine,
                CLUSTER.batch(
                        machine.ledger(), 0, bundle(machine, open, requests), bundle(machine, administrator, orders)));
        Bundle rejoin = RejoinBundle.of(clusterId, ClusterFixture.key(1), 1, 0, Digest.ZERO);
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
        ReplicatedStateMachine machine = machine();
        try {
            machine.restore(new ByteArrayInputStream(state), checkpoint);
        } catch (MalformedException refused) {
            return false;
        } catch (LocalFailureException refused) {
            assertInstanceOf(IOException.class, refused.getCause());
            return false;
        }
        Sample saved = save(machine);
        ReplicatedStateMachine again = machine();
        assertDoesNotThrow(() -> again.restore(new ByteArrayInputStream(saved.state), saved.checkpoint));
        assertArrayEquals(saved.state, save(again).state, "the round trip");
        return true;
    }

    private static boolean accepts(byte[] input) throws IOException {
        List<byte[]> pieces = MultipartInput.split(input, 2);
        try {
            return pieces.size() == 2 && accepts(ByteReader.whole(pieces.get(0), Checkpoint::decode), pieces.get(1));
        } catch (MalformedException refused) {
            return false;
        }
    }

    private static Bundle bundle(ReplicatedStateMachine machine, OpenSessionBundle open, List<ClientRequest> requests) {
        SessionId session = machine.ledger().sessionClaimedBy(open.claim()).id();
        return RequestBundle.of(CLUSTER.genesis.id(), null, session, 0, 0, false, requests);
    }

    private static ReplicatedStateMachine machine() {
        return new ReplicatedStateMachine(new KeyValueStore(), CLUSTER.genesis, Set.of(), () -> false);
    }

    private static void replay(ReplicatedStateMachine machine, Batch batch) {
        assertDoesNotThrow(() -> machine.replay(CLUSTER.decision(batch)));
    }

    private static Sample save(ReplicatedStateMachine machine) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        return new Sample(assertDoesNotThrow(() -> machine.save(out)), out.toByteArray());
    }
}
