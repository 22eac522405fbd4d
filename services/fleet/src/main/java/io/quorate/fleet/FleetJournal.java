package io.quorate.fleet;

import io.quorate.ConfigurationException;
import io.quorate.RefusedException;
import io.quorate.ReplicaStatus;
import io.quorate.atomicfiles.OwnerOnlyFiles;
import io.quorate.atomicfiles.SyncedFiles;
import io.quorate.fleet.local.ReplicaDirectories;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The file {@code admin/fleet}, which records the step that a fleet has under way. Each part of a step is written down
 * before it is done, so a fleet that was killed can finish or undo it. An open journal holds a lock, which keeps a
 * second fleet from working on the same directory.
 */
final class FleetJournal implements Closeable {
    private static final String FORMAT = "1";
    private static final String SETTING = "set.";

    private final Path file;
    private final ReplicaDirectories directories;
    private final FileChannel lock;
    private final Properties entries = new Properties();

    FleetJournal(ReplicaDirectories directories) throws IOException {
        this.directories = directories;
        file = directories.cluster().resolve("admin").resolve("fleet");
        lock = OwnerOnlyFiles.open(
                file.resolveSibling("fleet.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            claim();
            read();
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    private void claim() throws IOException {
        try {
            if (lock.tryLock() != null) {
                return;
            }
        } catch (OverlappingFileLockException e) {
            // The other is in this JVM.
        }
        throw new RefusedException("Another fleet is at work on " + directories.cluster() + ".");
    }

    private void read() throws IOException {
        if (Files.notExists(file)) {
            return;
        }
        try (InputStream in = Files.newInputStream(file)) {
            entries.load(in);
            if (!FORMAT.equals(entries.getProperty("format"))) {
                throw new ConfigurationException(file + " has an unknown format; this release reads " + FORMAT + ".");
            }
            var unused = List.of(joining(), leaving(), nextId(), rejuvenated());
        } catch (NumberFormatException e) {
            throw new ConfigurationException(
                    file + " is damaged. Delete it, and remove any learner that `status` shows.", e);
        }
    }

    /** The replica that is being added. */
    Optional<Site> joining() {
        return site("joining");
    }

    /** The replica that is to be removed, after any that is being added has gained its vote. */
    Optional<Site> leaving() {
        return site("leaving");
    }

    /** An id higher than that of every replica which this fleet has added or removed. */
    int nextId() {
        return Integer.parseInt(entries.getProperty("next-id", "0"));
    }

    Optional<Instant> rejuvenated() {
        return Optional.ofNullable(entries.getProperty("rejuvenated"))
                .map(millis -> Instant.ofEpochMilli(Long.parseLong(millis)));
    }

    /**
     * The fingerprint of the replica that this step adds or removes at that site. It is empty until a new replica has
     * been registered.
     */
    String keyOf(Site site) {
        return entries.getProperty("key." + site.id(), "");
    }

    /** The settings for the new replica, as they were given when the step began. */
    Map<String, String> settings() {
        return entries.stringPropertyNames().stream()
                .filter(name -> name.startsWith(SETTING))
                .collect(Collectors.toMap(name -> name.substring(SETTING.length()), entries::getProperty));
    }

    /** Whether this step's removal may leave f at 0. */
    boolean allowsFZero() {
        return Boolean.parseBoolean(entries.getProperty("allows-f-zero"));
    }

    String provisioner() {
        return entries.getProperty("provisioner", "");
    }

    void begin(
            Optional<Site> joining,
            Optional<ReplicaStatus> leaving,
            Map<String, String> settings,
            String provisioner,
            boolean allowsFZero)
            throws IOException {
        entries.keySet()
                .removeIf(key ->
                        key.toString().startsWith("key.") || key.toString().startsWith(SETTING));
        settings.forEach((name, value) -> entries.setProperty(SETTING + name, value));
        entries.setProperty("provisioner", provisioner);
        entries.setProperty("allows-f-zero", Boolean.toString(allowsFZero));
        leaving.ifPresent(row -> entries.setProperty("key." + row.id(), row.fingerprint()));
        record(joining, leaving.map(this::siteOf));
    }

    void recordKey(ReplicaStatus newcomer) throws IOException {
        entries.setProperty("key." + newcomer.id(), newcomer.fingerprint());
        write();
    }

    Site siteOf(ReplicaStatus row) {
        return new Site(
                row.id(), row.host(), row.port(), directories.of(row.id()).directory());
    }

    void clear() throws IOException {
        record(Optional.empty(), Optional.empty());
    }

    void record(Optional<Site> joining, Optional<Site> leaving) throws IOException {
        put("joining", joining);
        put("leaving", leaving);
        int nextId = Stream.concat(joining.stream(), leaving.stream())
                .mapToInt(site -> site.id() + 1)
                .reduce(nextId(), Math::max);
        entries.setProperty("next-id", Integer.toString(nextId));
        write();
    }

    void recordRejuvenation(Instant time) throws IOException {
        entries.setProperty("rejuvenated", Long.toString(time.toEpochMilli()));
        write();
    }

    private Optional<Site> site(String role) {
        return Optional.ofNullable(entries.getProperty(role + ".id"))
                .map(Integer::valueOf)
                .map(id -> new Site(
                        id,
                        entries.getProperty(role + ".host", ""),
                        Integer.parseInt(entries.getProperty(role + ".port", "")),
                        directories.of(id).directory()));
    }

    private void put(String role, Optional<Site> site) {
        entries.keySet().removeIf(key -> key.toString().startsWith(role + "."));
        site.ifPresent(present -> {
            entries.setProperty(role + ".id", Integer.toString(present.id()));
            entries.setProperty(role + ".host", present.host());
            entries.setProperty(role + ".port", Integer.toString(present.port()));
        });
    }

    private void write() throws IOException {
        entries.setProperty("format", FORMAT);
        Path draft = file.resolveSibling("fleet.draft");
        try (FileOutputStream out =
                new FileOutputStream(OwnerOnlyFiles.createFile(draft).toFile())) {
            entries.store(out, "The step that Quorate's fleet has under way");
            out.getFD().sync();
        }
        SyncedFiles.rename(draft, file);
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
