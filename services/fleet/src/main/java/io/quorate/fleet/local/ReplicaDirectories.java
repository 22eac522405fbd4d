package io.quorate.fleet.local;

import io.quorate.ConfigurationException;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.atomicfiles.AtomicDirectory;
import io.quorate.atomicfiles.FileTrees;
import io.quorate.atomicfiles.SyncedFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Lists, creates and deletes the {@code replica-ID} directories in a cluster's directory. A host may hold only some of
 * the cluster's replicas.
 */
public record ReplicaDirectories(Path cluster) {
    private static final String DATABASE = "sql.url";

    /** The distance between replicas' ports. Replica i listens on the base port plus i times this number. */
    public static final int PORTS_PER_REPLICA = 10;

    private static final String PREFIX = "replica-";
    private static final Pattern NAME = Pattern.compile(PREFIX + "(0|[1-9]\\d{0,8})");

    public LocalReplica of(int id) {
        return new LocalReplica(id, cluster.resolve(PREFIX + id));
    }

    /** Returns the replicas that have a directory here, including removed ones, by ascending id. */
    public List<LocalReplica> all() throws IOException {
        try (Stream<Path> children = Files.list(cluster)) {
            return children.filter(Files::isDirectory)
                    .map(child -> child.getFileName().toString())
                    .filter(NAME.asMatchPredicate())
                    .map(name -> Integer.valueOf(name.substring(PREFIX.length())))
                    .sorted()
                    .map(this::of)
                    .toList();
        }
    }

    /**
     * Returns a builder with a new replica's settings and no credentials, so that the settings can be checked before
     * the cluster is changed. They are copied from the replica that had this id before, or else from the newest replica
     * here, or else from those that the cluster began with. The given settings override them.
     */
    public Replica.Builder describe(int id, Map<String, String> settings) throws IOException {
        List<LocalReplica> present = all().stream()
                .filter(replica -> replica.hasCredentials() && !replica.isRemoved())
                .toList();
        boolean succeeds = present.contains(of(id));
        Path model = succeeds
                ? of(id).directory()
                : present.isEmpty()
                        ? cluster.resolve("admin").resolve("replica")
                        : present.get(present.size() - 1).directory();
        Replica.Builder builder = Replica.builder().directory(model);
        for (String name : succeeds ? List.of("log.dir", "checkpoint.dir") : List.<String>of()) {
            Path files = model.resolve(builder.get(name).orElse("").replace('\\', '/'));
            if (!settings.containsKey(name) && !files.normalize().startsWith(model.normalize())) {
                throw new ConfigurationException("Replica " + id + " has " + name + "=" + files + ", which holds its"
                        + " old data. Set " + name + " to an empty directory for its successor.");
            }
        }
        for (String name : succeeds ? List.of("listen", "http.listen") : List.<String>of()) {
            builder.get(name).ifPresent(value -> builder.set(name, value));
        }
        if (!succeeds
                && !settings.containsKey(DATABASE)
                && isOutside(builder.get(DATABASE).orElse(""))) {
            throw new ConfigurationException("Replica " + id
                    + " needs a database of its own, since the others have theirs. Set " + DATABASE + " for it.");
        }
        settings.forEach(builder::set);
        if (!Files.isWritable(cluster)) {
            throw new IOException(cluster + " cannot be written, so no replica's directory can be made in it.");
        }
        return builder;
    }

    /**
     * Creates a new replica's directory. If another replica had this id, it is stopped, and its directory is renamed
     * and returned.
     */
    public Optional<Path> install(int id, Replica.Builder newcomer) throws IOException, InterruptedException {
        LocalReplica home = of(id);
        if (AtomicDirectory.isVacant(home.directory())) {
            newcomer.writeTo(home.directory());
            return Optional.empty();
        }
        Path fresh = cluster.resolve(PREFIX + id + ".new");
        delete(fresh); // An attempt that was killed may have left it, with keys that have now been replaced.
        newcomer.writeTo(fresh);
        if (!home.hasCredentials() && Files.notExists(home.directory().resolve("data"))) {
            // It holds the newcomer's own keys. The credentials go last, since they mark it as complete.
            try (Stream<Path> files = Files.list(fresh)) {
                for (Path file : files.sorted(Comparator.comparing(path -> path.endsWith("credentials.pem")))
                        .toList()) {
                    SyncedFiles.copy(file, home.directory().resolve(file.getFileName()));
                }
            }
            delete(fresh);
            return Optional.empty();
        }
        home.stop();
        LocalReplica.markRemoved(home.directory());
        Path aside = unused(id, ".old");
        SyncedFiles.rename(home.directory(), aside);
        SyncedFiles.rename(fresh, home.directory());
        return Optional.of(aside);
    }

    /**
     * Copies the administrator's saved view to a stopped replica. If the replica has been moved, it needs that view to
     * know on which address to listen.
     */
    public void passViewTo(int id) throws IOException {
        LocalReplica home = of(id);
        Path view = cluster.resolve("admin").resolve("view");
        if (Files.exists(view) && Files.isDirectory(home.directory()) && !home.isRemoved() && !home.isRunning()) {
            SyncedFiles.copy(view, home.directory().resolve("view"));
        }
    }

    private Path unused(int id, String suffix) {
        return Stream.iterate(1, number -> number + 1)
                .map(number -> cluster.resolve(PREFIX + id + suffix + number))
                .filter(Files::notExists)
                .findFirst()
                .orElseThrow();
    }

    /** The port that a replica with this id would normally have, computed from another replica's id and port. */
    public static long usualPort(int id, ReplicaStatus model) {
        return model.port() + (long) PORTS_PER_REPLICA * (id - model.id());
    }

    /** Deletes a directory with all that is in it. Links are not followed. */
    public static void delete(Path tree) throws IOException {
        if (Files.exists(tree, LinkOption.NOFOLLOW_LINKS)) {
            FileTrees.delete(tree);
        }
    }

    /** Whether a database is outside its replica's process and directory, so that another with that URL would share it. */
    public static boolean isOutside(String url) {
        return !url.isEmpty() && !url.matches("jdbc:\\w+:(mem:.*|file:[^/~\\\\:]+(/[^:]*)?)");
    }
}
