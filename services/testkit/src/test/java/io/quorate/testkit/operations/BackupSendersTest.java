package io.quorate.testkit.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.DisagreementException;
import io.quorate.FaultModel;
import io.quorate.Progress;
import io.quorate.UnavailableException;
import io.quorate.crypto.Digest;
import io.quorate.durability.backup.FileMaintenance;
import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.maintenance.BackupSource;
import io.quorate.membership.Genesis;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.ReplyMessage.AuditReport;
import io.quorate.message.TransferMessage.Chunk;
import io.quorate.testkit.fixtures.LargeSnapshotCounter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A backup from scripted replicas. Those that vouch are asked for the state from the highest id down. */
class BackupSendersTest {
    private enum Conduct {
        HONEST,
        ALTERS,
        ALTERS_THEN_HANGS,
        HANGS,
        CLAIMS_ANOTHER_STATE,
        DROPS_THE_FIRST_CHECKPOINT,
        RESTARTS_DURING_THE_FIRST,
        SNAPSHOTS_SLOWLY,
        ABSENT
    }

    @TempDir
    Path scratch;

    @Test
    void aLiarIsDropped() throws IOException {
        assertWhole(Conduct.HONEST, Conduct.HONEST, Conduct.HONEST, Conduct.ALTERS);
        assertWhole(Conduct.HONEST, Conduct.HONEST, Conduct.HONEST, Conduct.CLAIMS_ANOTHER_STATE);
    }

    @Test
    void anHonestSenderIsNotBlamedForTheBytesBeforeItsOwn() throws IOException {
        assertWhole(Conduct.ABSENT, Conduct.ABSENT, Conduct.HONEST, Conduct.ALTERS_THEN_HANGS);
    }

    @Test
    void aDroppedCheckpointIsOrderedAgain() throws IOException {
        Conduct drops = Conduct.DROPS_THE_FIRST_CHECKPOINT;
        assertWhole(drops, drops, drops, Conduct.ABSENT);
    }

    @Test
    void aStateThatTooFewHaveWrittenIsOrderedAgain() throws IOException {
        Conduct restarts = Conduct.RESTARTS_DURING_THE_FIRST;
        assertWhole(Conduct.HONEST, restarts, restarts, restarts);
        assertWhole(Conduct.HONEST, restarts, restarts, Conduct.ABSENT);
        assertWhole(Conduct.HONEST, restarts, restarts, Conduct.CLAIMS_ANOTHER_STATE);
    }

    @Test
    void aSnapshotMayOutlastTheTimeout() throws IOException {
        assertWhole(Conduct.SNAPSHOTS_SLOWLY, Conduct.SNAPSHOTS_SLOWLY, Conduct.ABSENT, Conduct.ABSENT);
    }

    @Test
    void withoutAVouchedStateOrASenderNothingIsLeft() throws IOException {
        Conduct other = Conduct.CLAIMS_ANOTHER_STATE;
        assertThatThrownBy(() -> backUp(Conduct.HONEST, Conduct.HONEST, other, other))
                .isInstanceOf(DisagreementException.class);
        assertThatThrownBy(() -> backUp(Conduct.HONEST, Conduct.ABSENT, Conduct.ABSENT, Conduct.ABSENT))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("vouched");
        assertThatThrownBy(() -> backUp(Conduct.HANGS, Conduct.HANGS, Conduct.HANGS, Conduct.ALTERS))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("Replica 3 sent other bytes");

        assertThat(scratch).isEmptyDirectory();
    }

    private void assertWhole(Conduct... conducts) throws IOException {
        byte[] state = backUp(conducts);
        Path file = scratch.resolve("backup");
        byte[] written = Files.readAllBytes(file);
        assertThat(Digest.of(Arrays.copyOfRange(written, written.length - state.length, written.length)))
                .isEqualTo(Digest.of(state));
        assertThat(new FileMaintenance().verify(file, Progress.NONE).damage()).isEmpty();
        Files.delete(file);
    }

    private byte[] backUp(Conduct... conducts) throws IOException {
        Script script = new Script(List.of(conducts));
        new FileMaintenance().backUp(script, scratch.resolve("backup"), "", Progress.NONE);
        return script.state;
    }

    private static final class Script implements BackupSource {
        final byte[] state;
        private final List<Conduct> conducts;
        private int ordered;
        private boolean askedWhoWorks;

        Script(List<Conduct> conducts) throws IOException {
            this.conducts = conducts;
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            new ReplicatedStateMachine(
                            new LargeSnapshotCounter(), new Genesis(view(), new byte[0], null), Set.of(), () -> false)
                    .save(out);
            state = out.toByteArray();
        }

        @Override
        public Digest clusterId() {
            return Digest.ZERO;
        }

        @Override
        public View view() {
            return View.first(
                    FaultModel.BYZANTINE,
                    IntStream.range(0, 4)
                            .mapToObj(id -> new Member(id, "localhost", 1, Digest.ZERO, new byte[32]))
                            .toList());
        }

        @Override
        public long timeoutMillis() {
            return 800;
        }

        @Override
        public long orderCheckpoint() {
            return ++ordered;
        }

        @Override
        public Map<Integer, AuditReport> reports(List<Integer> replicas, long instance, long waitMillis) {
            Map<Integer, AuditReport> reports = new TreeMap<>();
            for (int id : replicas) {
                Conduct conduct = conducts.get(id);
                if (conduct == Conduct.CLAIMS_ANOTHER_STATE) {
                    reports.put(id, new AuditReport(0, Digest.ZERO, Long.MAX_VALUE));
                } else if (conduct == Conduct.RESTARTS_DURING_THE_FIRST && ordered == 1) {
                    reports.put(id, new AuditReport(0, null, 0));
                } else if (conduct != Conduct.ABSENT && (conduct != Conduct.SNAPSHOTS_SLOWLY || askedWhoWorks)) {
                    reports.put(id, new AuditReport(0, Digest.of(state), state.length));
                }
            }
            return reports;
        }

        @Override
        public Set<Integer> workingToward(long instance) {
            askedWhoWorks = true;
            return view().ids().stream()
                    .filter(id -> conducts.get(id) == Conduct.SNAPSHOTS_SLOWLY)
                    .collect(Collectors.toSet());
        }

        @Override
        public CompletableFuture<Optional<byte[]>> fetch(int replica, Digest checkpoint, long offset, long waitMillis) {
            Conduct conduct = conducts.get(replica);
            if (conduct == Conduct.HANGS || (conduct == Conduct.ALTERS_THEN_HANGS && offset > 0)) {
                return new CompletableFuture<>();
            }
            byte[] bytes = Arrays.copyOfRange(state, (int) offset, (int) Math.min(state.length, offset + Chunk.BYTES));
            if (offset == 0 && (conduct == Conduct.ALTERS || conduct == Conduct.ALTERS_THEN_HANGS)) {
                bytes[1000] ^= 1;
            } else if (conduct == Conduct.DROPS_THE_FIRST_CHECKPOINT && ordered == 1) {
                bytes = new byte[0];
            }
            return CompletableFuture.completedFuture(conduct == Conduct.ABSENT ? Optional.empty() : Optional.of(bytes));
        }
    }
}
