package io.quorate.cli;

import io.quorate.atomic.OwnerOnly;
import io.quorate.atomic.WholeDirectory;
import io.quorate.fleet.local.Homes;
import io.quorate.fleet.local.LocalReplica;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The layout of what {@code init} makes. A host may hold only some of its parts. */
record ClusterDirectory(Path path) {
    Homes homes() {
        return new Homes(path);
    }

    Path client() {
        return path.resolve("client");
    }

    /** The directory of a named identity, or of the default one. */
    Path existingClient(@Nullable String name) {
        requireExists();
        Path directory = name == null ? client() : namedClient(name);
        if (!Files.isDirectory(directory)) {
            throw Failure.invalid("There is no client identity at " + directory
                    + ". --cluster names the directory that holds client/ and clients/."
                    + (name == null ? "" : " `quorate client add` issues one; a restored cluster starts with none."));
        }
        return directory;
    }

    Path namedClient(String name) {
        if (name.isEmpty() || name.contains("/") || name.equals(".") || name.equals("..")) {
            throw Failure.invalid("An identity is named by a directory in clients/, not a path.");
        }
        return path.resolve("clients").resolve(name);
    }

    Path admin() {
        requireExists();
        Path directory = path.resolve("admin");
        if (!Files.isDirectory(directory)) {
            throw Failure.invalid("This needs the authority's key in " + directory + ", which `init` made.");
        }
        return directory;
    }

    /** What an unfinished attempt has left counts as nothing. */
    boolean isMissingOrEmpty() throws IOException {
        return WholeDirectory.isVacant(path);
    }

    /** The replicas with these ids or, if there are no ids, all that are here and have not been removed. */
    List<LocalReplica> replicas(List<Integer> ids) throws IOException {
        List<LocalReplica> named = replicasEver(ids);
        List<LocalReplica> members =
                named.stream().filter(replica -> !replica.isRemoved()).toList();
        if (members.isEmpty() || (!ids.isEmpty() && members.size() < named.size())) {
            int id = named.stream()
                    .filter(LocalReplica::isRemoved)
                    .findFirst()
                    .orElseThrow()
                    .id();
            throw Failure.invalid("Replica " + id + " has been removed. `quorate member add " + id + "` adds it anew.");
        }
        return members;
    }

    /** Likewise, with those that have been removed. */
    List<LocalReplica> replicasEver(List<Integer> ids) throws IOException {
        requireExists();
        List<Integer> present = homes().all().stream().map(LocalReplica::id).toList();
        if (present.isEmpty()) {
            throw Failure.invalid(path + " holds no replica-ID directory. Is it a cluster's directory?");
        }
        for (int id : ids) {
            if (!present.contains(id)) {
                throw Failure.invalid("There is no replica " + id + " in " + path + ", only " + present + ".");
            }
        }
        return present.stream()
                .filter(id -> ids.isEmpty() || ids.contains(id))
                .map(homes()::of)
                .toList();
    }

    /**
     * Makes private what release 1.0.0 did not, also of the identities, and of replicas that are stopped or have left.
     * An identity whose credentials somebody has opened to a group is meant to be shared.
     */
    void restrictOldFiles() throws IOException {
        List<Path> directories = new ArrayList<>(List.of(client(), path.resolve("admin")));
        if (Files.isReadable(path.resolve("clients"))) {
            try (Stream<Path> named = Files.list(path.resolve("clients"))) {
                named.forEach(directories::add);
            }
        }
        for (Path directory : directories) {
            Path credentials = directory.resolve("credentials.pem");
            if (Files.exists(credentials) && OwnerOnly.isPrivate(credentials)) {
                OwnerOnly.restrictAll(directory);
            }
        }
        try (Stream<Path> children = Files.list(path)) {
            children.filter(child -> child.getFileName().toString().startsWith("replica-"))
                    .forEach(OwnerOnly::restrictAll);
        }
    }

    /** Deletes everything inside. Only for a cluster that this run has just made. */
    void clear() throws IOException {
        if (Files.exists(path)) {
            WholeDirectory.empty(path);
        }
    }

    private void requireExists() {
        WholeDirectory.requireFinished(path);
        if (!Files.isDirectory(path)) {
            throw Failure.invalid("There is no cluster at " + path.toAbsolutePath()
                    + ". Make one with `quorate up`, or name its directory with --cluster.");
        }
    }
}
