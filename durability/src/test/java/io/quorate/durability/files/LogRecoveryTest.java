package io.quorate.durability.files;

import static io.quorate.durability.files.SimulatedStorage.PLACE;
import static io.quorate.durability.files.StorageSamples.describe;
import static io.quorate.durability.files.StorageSamples.hash;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.durability.files.format.FileDamage;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.VotingState;
import io.quorate.storage.Checkpoint;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LogRecoveryTest {
    private final SimulatedStorage machine = new SimulatedStorage(1, 4096);

    @Test
    void aLastRecordThatIsCutAtAnyByteIsTrimmed() throws IOException {
        machine.open(true);
        machine.decide(10);
        machine.sync();
        String before = describe(machine.votes);
        Path segment = machine.segments().get(0);
        int start = machine.written(segment);
        machine.append(StorageSamples.locked(StorageSamples.batch(2, new byte[] {1}), 0));
        machine.drain();
        byte[] whole = machine.read(segment);
        int end = machine.written(segment);
        assertThat(end).isGreaterThan(start + 200);
        for (int cut = start; cut < end; cut++) {
            for (int length : new int[] {cut, whole.length, 2 * whole.length}) {
                machine.restore(Map.of(segment, ByteBuffer.wrap(Arrays.copyOf(Arrays.copyOf(whole, cut), length))));
                assertThat(describe(machine.open(true))).isEqualTo(before);
                Decision next = machine.decide(20);
                assertThat(describe(machine.votes)).isEqualTo(describe(machine.killAndOpen()));
                assertThat(hash(machine.log.decision(2))).isEqualTo(hash(next));
            }
        }
    }

    @Test
    void recordsAfterATornOneAreWipedWithIt() throws IOException {
        machine.open(true);
        Path segment = machine.segments().get(0);
        int start = machine.written(segment);
        for (int regency = 1; regency <= 10; regency++) {
            machine.append(StorageSamples.entered(regency));
        }
        machine.drain();
        machine.flip(segment, start + 60);
        assertThat(machine.killAndOpen()).isEqualTo(VotingState.NONE);
        assertThat(machine.written(segment)).isLessThan(start + 128);
    }

    @Test
    void noFlippedBitChangesTheVotesOrADecisionUnnoticed() throws IOException {
        machine.open(true);
        List<Decision> decisions = new ArrayList<>();
        machine.append(StorageSamples.entered(3));
        for (int i = 0; i < 9; i++) {
            decisions.add(machine.decide(30));
        }
        machine.append(StorageSamples.locked(StorageSamples.batch(10, new byte[5]), 3));
        machine.sync();
        String votes = describe(machine.votes);
        Map<Path, ByteBuffer> image = machine.image();
        List<Path> segments = machine.segments();
        int losses = 0;
        for (Path segment : segments) {
            machine.restore(image);
            for (int offset = machine.written(segment) - 1; offset >= 0; offset--) {
                machine.restore(image);
                machine.flip(segment, offset);
                if (machine.open(true).lost()) {
                    assertThat(segment).isNotEqualTo(segments.get(0));
                    losses++;
                    continue;
                }
                assertThat(describe(machine.votes)).isEqualTo(votes);
                long missing = decisions.stream()
                        .filter(decision -> isMissing(decision))
                        .count();
                assertThat(offset < 64 || missing <= 1)
                        .as("at %s of %s", offset, segment)
                        .isTrue();
            }
        }
        assertThat(losses).as("only the records that make up the votes matter").isBetween(500, 1200);
    }

    private boolean isMissing(Decision decision) {
        Decision read = machine.log.decision(decision.instance());
        assertThat(hash(read)).isIn(hash(decision), "none");
        return read == null;
    }

    @Test
    void damageToTheVeryLastSyncedRecordIsALoss() throws IOException {
        machine.open(true);
        machine.append(StorageSamples.entered(1));
        machine.drain();
        Path segment = machine.segments().get(0);
        int last = machine.written(segment) - 1;
        machine.sync();
        machine.flip(segment, last);
        assertThat(machine.killAndOpen().lost()).isTrue();
    }

    @Test
    void soIsSuchDamageWhenTheProcessIsKilledTheMomentThatItHearsOfTheSync() throws IOException {
        machine.open(true);
        long ticket = machine.append(StorageSamples.entered(1));
        machine.drain();
        Path segment = machine.segments().get(0);
        int last = machine.written(segment) - 1;
        machine.log.sync();
        while (machine.syncedTicket < ticket) {
            machine.tasks.remove().run();
        }
        machine.flip(segment, last);
        assertThat(machine.killAndOpen().lost()).isTrue();
    }

    @Test
    void theLossOfAnySegmentThatMattersIsALossAndStaysOne() throws IOException {
        machine.open(true);
        while (machine.segments().size() < 2) {
            machine.decide(100);
        }
        machine.decide(2000);
        machine.disk.delete(machine.segments().get(1));
        for (Path later : machine.segments().subList(1, machine.segments().size())) {
            machine.disk.delete(later);
        }
        assertThat(machine.killAndOpen().lost()).isTrue();
        assertThat(machine.killAndOpen().lost()).isTrue();

        machine.append(new LogRecord.Loss(false));
        machine.sync();
        assertThat(machine.killAndOpen().lost()).isFalse();

        machine.disk.delete(machine.segments().get(1));
        assertThat(machine.killAndOpen().lost()).isTrue();
    }

    @Test
    void anEmptyDiskIsALossThatIsRecordedAtOnce() throws IOException {
        machine.disk.wipe();
        assertThat(machine.open(true)).isEqualTo(VotingState.LOST);
        machine.disk.powerCut();
        try (StorageInspection inspection = StorageInspection.open(machine.disk, PLACE)) {
            assertThat(inspection.loss()).isEmpty();
            assertThat(inspection.votes()).isEqualTo(VotingState.LOST);
        }
    }

    @Test
    void anUnsyncedLogSurvivesAKillAndACleanRebootButNoOther() {
        machine.open(false);
        machine.decide(10);
        machine.disk.killProcess();
        assertThat(describe(machine.votes)).isEqualTo(describe(machine.open(false)));
        machine.decide(10);
        machine.storage.close();
        machine.disk.powerCut();
        assertThat(describe(machine.votes)).isEqualTo(describe(machine.open(false)));
        machine.disk.powerCut();
        assertThat(machine.open(true).lost()).isTrue();
    }

    @Test
    void recordsInsideAPayloadDoNotPassForRecords() throws IOException {
        machine.open(true);
        machine.append(StorageSamples.entered(1));
        machine.sync();
        Path segment = machine.segments().get(0);
        byte[] copy = Arrays.copyOf(machine.read(segment), machine.written(segment));
        machine.append(StorageSamples.entered(2));
        machine.sync();
        String votes = describe(machine.votes);
        int start = machine.written(segment);
        byte[] payload = new byte[8 * (copy.length + 8)];
        for (int alignment = 0; alignment < 8; alignment++) {
            System.arraycopy(copy, 0, payload, alignment * ((copy.length | 7) + 2), copy.length - 1);
        }
        machine.append(new LogRecord.Proposed(StorageSamples.batch(1, Arrays.copyOf(payload, 3000))));
        machine.drain();
        machine.flip(segment, start + 8);
        assertThat(describe(machine.killAndOpen())).isEqualTo(votes);
        try (StorageInspection inspection = inspect()) {
            assertThat(inspection.damage()).isEmpty();
        }
    }

    @Test
    void anInspectionReportsDamageAndWalksTheRestWithoutWriting() throws IOException {
        machine.open(true);
        for (int i = 0; i < 20; i++) {
            machine.decide(1000);
        }
        Checkpoint checkpoint =
                StorageSamples.publish(machine.storage.checkpoints(), 7, StorageSamples.bytes(1, 100_000));
        Path segment = machine.segments().get(0);
        machine.flip(segment, 800);
        machine.flip(machine.files(PLACE.checkpointDirectory(), ".checkpoint").get(0), 70_000);
        Map<Path, ByteBuffer> before = machine.image();
        try (StorageInspection inspection = inspect()) {
            assertThat(inspection.damage()).extracting(FileDamage::file).containsExactly(segment);
            assertThat(inspection.loss()).isEmpty();
            assertThat(describe(inspection.votes())).isEqualTo(describe(machine.votes));
            for (long instance = 0; instance < 20; instance++) {
                assertThat(inspection.decisionAfter(instance).instance()).isEqualTo(Math.max(2, instance + 1));
            }
            assertThat(inspection.decisionAfter(20)).isNull();
            assertThat(inspection.verify(checkpoint, done -> {}).map(FileDamage::offset))
                    .contains(64 + 65_540L);
            assertThatThrownBy(() -> machine.open(true)).hasMessageContaining("locked");
        }
        assertThat(machine.image()).isEqualTo(before);
    }

    private StorageInspection inspect() throws IOException {
        machine.disk.killProcess();
        return StorageInspection.open(machine.disk, PLACE);
    }
}
