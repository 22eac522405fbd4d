package io.quorate.testkit.disk;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.quorate.chain.Batch;
import io.quorate.chain.Decision;
import io.quorate.durability.disk.DiskFile;
import io.quorate.durability.disk.simulated.SimulatedDisk;
import io.quorate.durability.files.FileStorage;
import io.quorate.storage.Log;
import io.quorate.storage.LogRecord;
import io.quorate.storage.StorageProvider.Place;
import io.quorate.storage.Votes;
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
final class Machine implements Log.Listener {
    static final Place PLACE = Samples.place(Path.of("data"));

    static {
        // Thousands of recoveries would bury every other message.
        ((Logger) LoggerFactory.getLogger(FileStorage.class.getPackageName())).setLevel(Level.OFF);
    }

    final SimulatedDisk disk;
    final Deque<Runnable> tasks = new ArrayDeque<>();
    final List<IOException> failures = new ArrayList<>();
    final int segmentBytes;
    FileStorage storage;
    Log log;
    long syncedTicket;

    /** With all that has been appended. */
    Votes votes;

    Machine(long seed, int segmentBytes) {
        this.disk = new SimulatedDisk(new SplittableRandom(seed));
        this.segmentBytes = segmentBytes;
        FileStorage.format(disk, PLACE, segmentBytes);
    }

    Votes open(boolean synced) {
        tasks.clear();
        failures.clear();
        syncedTicket = 0;
        storage = FileStorage.open(disk, PLACE, synced, segmentBytes, tasks::add);
        log = storage.log();
        log.listen(this);
        votes = log.recovered();
        return votes;
    }

    Votes killAndOpen() {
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
    Decision decide(int payloadBytes) {
        long instance = votes.decided() + 1;
        Batch batch = Samples.batch(instance, Samples.bytes(instance, payloadBytes));
        append(new LogRecord.Proposed(batch));
        append(Samples.locked(batch, 0));
        sync();
        append(Samples.decided(batch));
        drain();
        return Samples.decided(batch).decision();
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
    Map<Path, ByteBuffer> image() throws IOException {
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
