package io.quorate.identity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.quorate.atomicfiles.OwnerOnlyFiles;
import io.quorate.atomicfiles.SyncedFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes a file that holds a private key. Nobody but its owner can read it, even while it is being written. */
final class SecretFile {
    private SecretFile() {}

    /** Creates the file atomically and durably, and fails if it exists. */
    static void create(Path file, String content) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".draft");
        Files.deleteIfExists(draft);
        ByteBuffer text = UTF_8.encode(content);
        try {
            try (FileChannel out = OwnerOnlyFiles.open(draft, CREATE_NEW, WRITE)) {
                OwnerOnlyFiles.restrict(draft);
                while (text.hasRemaining()) {
                    out.write(text);
                }
                out.force(true);
            }
            // Without options this is a rename that refuses to replace a file.
            Files.move(draft, file);
        } finally {
            Files.deleteIfExists(draft);
        }
        SyncedFiles.syncParent(file);
    }
}
