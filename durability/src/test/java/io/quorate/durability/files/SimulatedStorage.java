package io.quorate.durability.files;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.quorate.durability.disk.DiskFile;
import io.quorate.durability.disk.simulated.SimulatedDisk;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.VotingState;
import io.quorate.storage.ConsensusLog;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;

/** Formatted storage on a simulated disk, whose tasks run when the test says so. */
public final class SimulatedStorage implements ConsensusLog.Listener {
    static final StorageLocation PLACE = StorageSamples.place(Path.of("data"));

    static {
        // Thousands of recoveries would bury every other message.
        ((Logger) LoggerFactory.getLogger(FileStorage.class.getPackageName())).setLevel(Level.OFF);
    }

    public final SimulatedDisk disk;
    final Deque<Runnable> tasks = new ArrayDeque<>();
    final List<IOException> failures = new ArrayList<>();
    final int segmentBytes;
    FileStorage storage;
    ConsensusLog log;
    long syncedTicket;

    /** With all that has been appended. */
    VotingState votes;

    public SimulatedStorage(long seed, int segmentBytes) {
        this.disk = new SimulatedDisk(new SplittableRandom(seed));
        this.segmentBytes = segmentBytes;
        FileStorage.format(disk, PLACE, segmentBytes);
    }

    public VotingState open(boolean synced) {
        tasks.clear();
        failures.clear();
        syncedTicket = 0;
        storage = FileStorage.open(disk, PLACE, synced, segmentBytes, tasks::add);
        log = storage.log();
        log.listen(this);
        votes = log.recovered();
        return votes;
    }

    VotingState killAndOpen() {
        disk.killProcess();
        return open(true);
    }

    long append(LogRecord record) {
        votes = votes.after(record);
        return log.append(record);
    }

    void sync() {
        log.sync();
        drain();
    }

    void drain() {
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
    }

    /** Takes the next instance through all three of its records. */
    public Decision decide(int payloadBytes) {
        long instance = votes.decided() + 1;
        Batch batch = StorageSamples.batch(instance, StorageSamples.bytes(instance, payloadBytes));
        append(new LogRecord.Proposed(batch));
        append(StorageSamples.locked(batch, 0));
        sync();
        append(StorageSamples.decided(batch));
        drain();
        return StorageSamples.decided(batch).decision();
    }

    List<Path> files(Path directory, String suffix) {
        return disk.list(directory).stream()
                .filter(name -> name.endsWith(suffix))
                .map(directory::resolve)
                .toList();
    }

    List<Path> segments() {
        return files(PLACE.logDirectory(), ".log");
    }

    byte[] read(Path path) throws IOException {
        try (DiskFile file = disk.read(path)) {
            ByteBuffer bytes = ByteBuffer.allocate((int) file.size());
            file.read(bytes, 0);
            return bytes.array();
        }
    }

    /** The length of a file without the zeros at its end. */
    int written(Path path) throws IOException {
        byte[] bytes = read(path);
        int end = bytes.length;
        while (end > 0 && bytes[end - 1] == 0) {
            end--;
        }
        return end;
    }

    void replace(Path path, byte[] bytes) throws IOException {
        try (DiskFile file = disk.write(path)) {
            file.truncate(0);
            file.write(ByteBuffer.wrap(bytes), 0);
            file.sync();
        }
    }

    void flip(Path path, int offset) throws IOException {
        byte[] bytes = read(path);
        bytes[offset] ^= (byte) (1 << (offset % 8));
        replace(path, bytes);
    }

    /** Every file's bytes. */
    public Map<Path, ByteBuffer> image() throws IOException {
        Map<Path, ByteBuffer> image = new TreeMap<>();
        for (Path directory : List.of(PLACE.logDirectory(), PLACE.checkpointDirectory())) {
            for (Path path : files(directory, "")) {
                image.put(path, ByteBuffer.wrap(read(path)));
            }
        }
        return image;
    }

    void restore(Map<Path, ByteBuffer> image) throws IOException {
        disk.wipe();
        for (Map.Entry<Path, ByteBuffer> file : image.entrySet()) {
            disk.createDirectories(file.getKey().getParent());
            replace(file.getKey(), file.getValue().array());
            disk.syncDirectory(file.getKey().getParent());
        }
    }

    @Override
    public void onSynced(long ticket) {
        assertThat(failures).isEmpty();
        syncedTicket = ticket;
    }

    @Override
    public void onFailure(IOException cause) {
        failures.add(cause);
    }
}
