package io.quorate.durability.files;

import static io.quorate.durability.files.SimulatedStorage.PLACE;
import static io.quorate.durability.files.StorageSamples.describe;
import static io.quorate.durability.files.StorageSamples.hash;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.ConfigurationException;
import io.quorate.crypto.Digest;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.storage.ConsensusLog;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FileLogTest {
    private final SimulatedStorage machine = new SimulatedStorage(1, 16 * 1024);

    @BeforeEach
    void open() {
        machine.open(true);
    }

    @Test
    void aBatchIsStoredOnceEvenAcrossARestart() throws IOException {
        Batch batch = StorageSamples.batch(1, StorageSamples.bytes(1, 5000));
        machine.append(new LogRecord.Proposed(batch));
        machine.append(StorageSamples.locked(batch, 0));
        assertThat(machine.log.backlogBytes()).isEqualTo(batch.size());
        machine.sync();
        assertThat(machine.log.backlogBytes()).isZero();
        machine.killAndOpen();
        machine.append(StorageSamples.locked(batch, 1));
        machine.append(StorageSamples.decided(batch));
        machine.sync();
        assertThat(machine.written(machine.segments().get(0))).isBetween(5000, 7000);
    }

    @Test
    void oneWriteAndOneSyncServeEverythingQueued() {
        long ticket = 0;
        for (int instance = 1; instance <= 5; instance++) {
            Batch batch = StorageSamples.batch(instance, new byte[500]);
            machine.append(StorageSamples.locked(batch, 0));
            machine.log.sync();
            ticket = machine.append(StorageSamples.decided(batch));
        }
        machine.disk.failAfter(3); // The third writes the sync's mark.
        machine.drain();
        assertThat(machine.syncedTicket).isEqualTo(ticket);
    }

    @Test
    void unwrittenDecisionsStayReadableHoweverManyThereAre() {
        for (int instance = 1; instance <= 10_000; instance++) {
            machine.append(StorageSamples.decided(StorageSamples.batch(instance, new byte[8])));
        }
        for (Runnable before : List.<Runnable>of(() -> {}, machine::drain, machine::killAndOpen)) {
            before.run();
            for (int instance = 1; instance <= 10_000; instance++) {
                assertThat(machine.log.decision(instance).instance()).isEqualTo(instance);
            }
            assertThat(machine.log.decision(10_001)).isNull();
        }
    }

    @Test
    void aSteadyLogOnlyRecyclesAndKeepsItsVotes() {
        machine.append(StorageSamples.entered(4));
        for (int instance = 1; instance <= 3000; instance++) {
            machine.decide(500);
            if (instance % 100 == 0) {
                machine.log.discardThrough(instance - 100);
                machine.drain();
            }
            if (instance == 500) {
                machine.disk.capacity(machine.disk.usedBytes() + machine.segmentBytes);
            }
        }
        assertThat(machine.failures).isEmpty();
        machine.append(StorageSamples.locked(StorageSamples.batch(3001, new byte[40_000]), 4));
        machine.disk.capacity(Long.MAX_VALUE);
        machine.log.discardThrough(4000);
        machine.sync();
        assertThat(machine.disk.usedBytes()).isLessThan(10L * machine.segmentBytes);
        machine.disk.powerCut();
        assertThat(describe(machine.votes)).isEqualTo(describe(machine.open(true)));
    }

    @Test
    void aLogThatIsNeverAskedToSyncIsBoundedToo() {
        for (int instance = 1; instance <= 1000; instance++) {
            machine.append(StorageSamples.decided(StorageSamples.batch(instance, new byte[1000])));
            machine.log.discardThrough(instance - 1);
            machine.drain();
        }
        assertThat(machine.disk.usedBytes()).isLessThan(10L * machine.segmentBytes);
    }

    @Test
    void aFullDiskStopsTheLogForGoodAndLosesNothing() throws IOException {
        machine.disk.capacity(60_000);
        List<Decision> decisions = new ArrayList<>();
        for (int i = 0; i < 100 && machine.failures.isEmpty(); i++) {
            decisions.add(machine.decide(1000));
        }
        machine.disk.capacity(Long.MAX_VALUE);
        Map<Path, ByteBuffer> stopped = machine.image();
        machine.decide(10);
        machine.storage.close();
        assertThat(machine.image()).isEqualTo(stopped);
        assertThat(machine.failures).hasSize(1);
        assertThat(machine.failures.get(0)).hasMessageContainingAll("No space left", "00004.free");

        assertThat(machine.open(true).lost()).isFalse();
        for (Decision decision : decisions.subList(0, decisions.size() - 1)) {
            assertThat(hash(machine.log.decision(decision.instance()))).isEqualTo(hash(decision));
        }
    }

    @Test
    void aFailureBeforeAnyoneListensIsStillReported() {
        IntStream.range(0, 10).forEach(i -> machine.decide(10_000));
        machine.disk.killProcess();
        ConsensusLog log =
                FileStorage.open(machine.disk, PLACE, true, 4096, Runnable::run).log();
        machine.disk.failAfter(0);
        log.discardThrough(9);
        log.listen(machine);
        assertThat(machine.failures).hasSize(1);
    }

    @Test
    void storageThatIsLockedOrAnothersIsRefusedUntouched() throws IOException {
        StorageSamples.publish(machine.storage.checkpoints(), 1, new byte[1]);
        machine.storage.checkpoints().create();
        assertRefused(PLACE, "is locked");
        machine.disk.killProcess();
        Path elsewhere = Path.of("elsewhere");
        assertRefused(new StorageLocation(Digest.ZERO, 5, PLACE.logDirectory(), elsewhere), "another cluster");
        assertRefused(
                new StorageLocation(StorageSamples.CLUSTER, 6, PLACE.logDirectory(), elsewhere),
                "belongs to replica 5");
        assertRefused(
                new StorageLocation(StorageSamples.CLUSTER, 6, elsewhere, PLACE.checkpointDirectory()),
                "belongs to replica 5");
        assertThat(machine.disk.list(elsewhere)).isEmpty();
        assertThatThrownBy(() -> FileStorage.format(machine.disk, PLACE, 4096))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("not empty");
        assertThat(machine.open(true).lost()).isFalse();
    }

    @Test
    void anUnknownVersionIsRefusedOnlyUnderAGoodChecksum() throws IOException {
        machine.storage.close();
        Path segment = machine.segments().get(0);
        setVersion(segment, 3);
        assertRefused(PLACE, "format version 3");
        machine.flip(segment, 61);
        assertThat(machine.open(true).lost()).isTrue();
    }

    @Test
    void aLogOfTheFirstVersionGetsASegmentThatTheFirstReleaseRefusesAsItOpens() throws IOException {
        // On the way the log has a next segment ready, and has none.
        for (int instance = 1; instance <= 12; instance++) {
            machine.append(StorageSamples.decided(StorageSamples.batch(instance, new byte[3000])));
            machine.sync();
            machine.disk.killProcess();
            for (Path segment : machine.segments()) {
                setVersion(segment, 1);
            }

            assertThat(machine.open(true).lost()).isFalse();

            List<Path> segments = machine.segments();
            assertThat(ByteBuffer.wrap(machine.read(segments.get(segments.size() - 1)))
                            .getInt(4))
                    .isEqualTo(2);
        }
        assertThat(IntStream.rangeClosed(1, 12).mapToObj(machine.log::decision)).doesNotContainNull();
    }

    private void setVersion(Path segment, int version) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(machine.read(segment)).putInt(4, version);
        CRC32C checksum = new CRC32C();
        checksum.update(bytes.array(), 0, 60);
        machine.replace(segment, bytes.putInt(60, (int) checksum.getValue()).array());
    }

    private void assertRefused(StorageLocation location, String why) throws IOException {
        Map<Path, ByteBuffer> before = machine.image();
        assertThatThrownBy(() -> FileStorage.open(machine.disk, location, true, 4096, Runnable::run))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(why);
        assertThat(machine.image()).isEqualTo(before);
    }
}
