package io.quorate.testkit;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.crypto.Signer;
import io.quorate.durability.files.FileStorageProvider;
import io.quorate.membership.Genesis;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.Checkpoints;
import io.quorate.storage.Log;
import io.quorate.storage.Storage;
import io.quorate.storage.StorageProvider.Place;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads and tampers with the directory of a replica that is not running. */
record StoppedFiles(Path directory, int id) {
    static StoppedFiles of(Path cluster, int id) {
        return new StoppedFiles(cluster.resolve("replica-" + id), id);
    }

    static List<Path> directories(Path cluster, int... ids) {
        return Arrays.stream(ids).mapToObj(id -> of(cluster, id).directory).toList();
    }

    static void flip(Path file, long offset) throws IOException {
        try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
            bytes.seek(offset);
            int value = bytes.read();
            bytes.seek(offset);
            bytes.write(value ^ 1);
        }
    }

    static void copy(Path from, Path to) throws IOException {
        for (Path path : tree(from)) {
            Files.copy(path, to.resolve(from.relativize(path)));
        }
    }

    static List<Path> tree(Path root) throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            return paths.sorted().toList();
        }
    }

    /** The files whose names end so, ascending. */
    List<Path> files(String suffix) throws IOException {
        return tree(directory).stream()
                .filter(path -> path.toString().endsWith(suffix))
                .toList();
    }

    Map<Path, Digest> contents() throws IOException {
        Map<Path, Digest> contents = new TreeMap<>();
        for (Path path : tree(directory)) {
            contents.put(path, Files.isDirectory(path) ? Digest.ZERO : Digest.of(Files.readAllBytes(path)));
        }
        return contents;
    }

    void wipe() throws IOException {
        List<Path> paths = new ArrayList<>(tree(directory.resolve("data")));
        Collections.reverse(paths);
        for (Path path : paths) {
            Files.delete(path);
        }
    }

    Genesis genesis() throws IOException, MalformedException {
        return Source.whole(block("GENESIS"), Genesis::decode);
    }

    Signer voteKey() throws IOException {
        return new Ed25519Scheme().signer(block("VOTE KEY"));
    }

    Storage open() throws IOException, MalformedException {
        Place place =
                new Place(genesis().id(), id, directory.resolve("data/log"), directory.resolve("data/checkpoints"));
        Storage storage = new FileStorageProvider().open(place, true);
        storage.log().listen(new Log.Listener() {
            @Override
            public void onSynced(long ticket) {}

            @Override
            public void onFailure(IOException cause) {
                throw new UncheckedIOException(cause);
            }
        });
        return storage;
    }

    /** Changes the last byte of every checkpoint's state, under good checksums and with or without a new digest. */
    void forgeCheckpoints(boolean redigest) throws IOException, MalformedException {
        try (Storage storage = open()) {
            for (Checkpoint real : storage.checkpoints().list()) {
                try (InputStream in = storage.checkpoints().read(real, 0);
                        Checkpoints.Draft draft = storage.checkpoints().create()) {
                    byte[] state = in.readAllBytes();
                    state[state.length - 1] ^= 64;
                    draft.out().write(state);
                    draft.publish(new Checkpoint(
                            redigest ? Digest.of(state) : real.digest(), real.bytes(), real.decision(), real.views()));
                }
            }
        }
    }

    private byte[] block(String label) throws IOException {
        String text = Files.readString(directory.resolve("credentials.pem"));
        return Base64.getMimeDecoder().decode(text.split("-----(BEGIN|END) QUORATE " + label + "-----", -1)[1]);
    }
}
