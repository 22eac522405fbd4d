package io.quorate.cli.invocation;

import io.quorate.atomicfiles.AtomicDirectory;
import io.quorate.atomicfiles.OwnerOnlyFiles;
import io.quorate.cli.io.CommandFailure;
import io.quorate.fleet.local.LocalReplica;
import io.quorate.fleet.local.ReplicaDirectories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The directory that {@code quorate init} makes. It has {@code replica-ID/} for each replica, {@code admin/} for the
 * administrator, {@code client/} for the default identity and {@code clients/NAME/} for the others.
 *
 * <p>A host may hold only some of these parts. Methods that need a part check that it exists, and otherwise tell the
 * user how to get it.
 */
public record ClusterDirectory(Path path) {
    public ReplicaDirectories directories() {
        return new ReplicaDirectories(path);
    }

    public Path client() {
        return path.resolve("client");
    }

    /** Returns the directory of the named identity, or of the default one for null. It fails if there is none. */
    Path existingClient(@Nullable String name) {
        requireExists();
        Path directory = name == null ? client() : namedClient(name);
        if (!Files.isDirectory(directory)) {
            throw CommandFailure.invalid("There is no client identity at " + directory
                    + ". --cluster names the directory that holds client/ and clients/."
                    + (name == null ? "" : " `quorate client add` issues one; a restored cluster starts with none."));
        }
        return directory;
    }

    public Path namedClient(String name) {
        if (name.isEmpty() || name.contains("/") || name.equals(".") || name.equals("..")) {
            throw CommandFailure.invalid("An identity is named by a directory in clients/, not a path.");
        }
        return path.resolve("clients").resolve(name);
    }

    public Path admin() {
        requireExists();
        Path directory = path.resolve("admin");
        if (!Files.isDirectory(directory)) {
            throw CommandFailure.invalid("This needs the authority's key in " + directory + ", which `init` made.");
        }
        return directory;
    }

    /** Whether a new cluster may be made here. The remains of an unfinished attempt count as empty. */
    public boolean isMissingOrEmpty() throws IOException {
        return AtomicDirectory.isVacant(path);
    }

    /**
     * Returns the replicas with these ids, and fails if one of them has been removed from the cluster. Without ids, it
     * returns all the replicas here that have not been removed.
     */
    public List<LocalReplica> replicas(List<Integer> ids) throws IOException {
        List<LocalReplica> named = replicasEver(ids);
        List<LocalReplica> members =
                named.stream().filter(replica -> !replica.isRemoved()).toList();
        if (members.isEmpty() || (!ids.isEmpty() && members.size() < named.size())) {
            int id = named.stream()
                    .filter(LocalReplica::isRemoved)
                    .findFirst()
                    .orElseThrow()
                    .id();
            throw CommandFailure.invalid(
                    "Replica " + id + " has been removed. `quorate member add " + id + "` adds it anew.");
        }
        return members;
    }

    /** As {@link #replicas}, but it includes replicas that have been removed, whose processes may still be running. */
    public List<LocalReplica> replicasEver(List<Integer> ids) throws IOException {
        requireExists();
        List<Integer> present =
                directories().all().stream().map(LocalReplica::id).toList();
        if (present.isEmpty()) {
            throw CommandFailure.invalid(path + " holds no replica-ID directory. Is it a cluster's directory?");
        }
        for (int id : ids) {
            if (!present.contains(id)) {
                throw CommandFailure.invalid("There is no replica " + id + " in " + path + ", only " + present + ".");
            }
        }
        return present.stream()
                .filter(id -> ids.isEmpty() || ids.contains(id))
                .map(directories()::of)
                .toList();
    }

    /**
     * Takes group and other permissions away from the files, which release 1.0.0 left open. It covers the identities
     * and all replicas, even stopped or removed ones. An identity whose credentials are not private is left alone,
     * because somebody has shared it on purpose.
     */
    public void restrictOldFiles() throws IOException {
        List<Path> directories = new ArrayList<>(List.of(client(), path.resolve("admin")));
        if (Files.isReadable(path.resolve("clients"))) {
            try (Stream<Path> named = Files.list(path.resolve("clients"))) {
                named.forEach(directories::add);
            }
        }
        for (Path directory : directories) {
            Path credentials = directory.resolve("credentials.pem");
            if (Files.exists(credentials) && OwnerOnlyFiles.isPrivate(credentials)) {
                OwnerOnlyFiles.restrictAll(directory);
            }
        }
        try (Stream<Path> children = Files.list(path)) {
            children.filter(child -> child.getFileName().toString().startsWith("replica-"))
                    .forEach(OwnerOnlyFiles::restrictAll);
        }
    }

    /** Deletes everything inside the directory. Call it only on a cluster that this run has just made. */
    public void clear() throws IOException {
        if (Files.exists(path)) {
            AtomicDirectory.empty(path);
        }
    }

    private void requireExists() {
        AtomicDirectory.requireFinished(path);
        if (!Files.isDirectory(path)) {
            throw CommandFailure.invalid("There is no cluster at " + path.toAbsolutePath()
                    + ". Make one with `quorate up`, or name its directory with --cluster.");
        }
    }
}
