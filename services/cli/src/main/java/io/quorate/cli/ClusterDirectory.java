package io.quorate.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The layout of what {@code init} makes. A host may hold only some of its parts. */
record ClusterDirectory(Path path) {
    private static final String REPLICA = "replica-";
    private static final Pattern REPLICA_NAME = Pattern.compile(REPLICA + "(0|[1-9]\\d{0,8})");

    Path client() {
        return path.resolve("client");
    }

    /** The directory of a named identity, or of the default one. */
    Path existingClient(@Nullable String name) {
        requireExists();
        Path directory = name == null ? client() : namedClient(name);
        if (!Files.isDirectory(directory)) {
            throw Failure.invalid("There is no client identity at " + directory
                    + ". --cluster names the directory that holds client/ and clients/.");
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

    boolean isMissingOrEmpty() throws IOException {
        if (!Files.isDirectory(path)) {
            return !Files.exists(path);
        }
        try (Stream<Path> children = Files.list(path)) {
            return children.findAny().isEmpty();
        }
    }

    /** The replicas with these ids, or all that are here if there are no ids. */
    List<LocalReplica> replicas(List<Integer> ids) throws IOException {
        requireExists();
        List<Integer> present;
        try (Stream<Path> children = Files.list(path)) {
            present = children.filter(Files::isDirectory)
                    .map(child -> child.getFileName().toString())
                    .filter(REPLICA_NAME.asMatchPredicate())
                    .map(name -> Integer.valueOf(name.substring(REPLICA.length())))
                    .sorted()
                    .toList();
        }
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
                .map(id -> new LocalReplica(id, path.resolve(REPLICA + id)))
                .toList();
    }

    /** Deletes everything inside. Only for a cluster that this run has just made. */
    void clear() throws IOException {
        Path root = path.toRealPath();
        try (Stream<Path> tree = Files.walk(root)) {
            for (Path each : tree.skip(1).sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(each);
            }
        }
    }

    private void requireExists() {
        if (!Files.isDirectory(path)) {
            throw Failure.invalid("There is no cluster at " + path.toAbsolutePath()
                    + ". Make one with `quorate up`, or name its directory with --cluster.");
        }
    }
}
