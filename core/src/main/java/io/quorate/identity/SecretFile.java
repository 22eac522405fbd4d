package io.quorate.identity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.quorate.atomic.Synced;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.AclFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;

/** A file that nobody but its owner can read at any moment when it holds a key. */
final class SecretFile {
    private SecretFile() {}

    /** Makes a new one, which appears whole and synced or not at all. */
    static void create(Path file, String content) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".draft");
        Files.deleteIfExists(draft);
        ByteBuffer text = UTF_8.encode(content);
        FileChannel made = open(draft);
        try {
            try (FileChannel out = made) {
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
        Synced.name(file);
    }

    private static FileChannel open(Path file) throws IOException {
        if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            return FileChannel.open(
                    file,
                    Set.of(CREATE_NEW, WRITE),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        }
        AclFileAttributeView access = Files.getFileAttributeView(Files.createFile(file), AclFileAttributeView.class);
        if (access == null) {
            throw new IOException("its file system cannot keep a key from other users");
        }
        access.setAcl(List.of(AclEntry.newBuilder()
                .setType(AclEntryType.ALLOW)
                .setPrincipal(access.getOwner())
                .setPermissions(AclEntryPermission.values())
                .build()));
        return FileChannel.open(file, WRITE);
    }
}
