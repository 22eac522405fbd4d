package io.quorate.identity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.settings.Text;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.AclFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;

/** {@code credentials.pem}, which only its owner may read. */
public final class CredentialsFile {
    private static final String NAME = "credentials.pem";

    private CredentialsFile() {}

    public static Identity read(Path directory) {
        Path file = directory.resolve(NAME);
        if (Files.notExists(file)) {
            throw new ConfigurationException(
                    Files.exists(directory)
                            ? directory + " holds no " + NAME + "; name a cluster's client or replica-ID directory."
                            : directory + " does not exist.");
        }
        return Pem.decode(Credentials.fromPem(Text.read(file)), file.toString());
    }

    /** Writes and syncs a new file. Nobody else can read it at any moment when it holds a key. */
    public static void write(Path directory, Identity identity) throws IOException {
        writeFile(directory.resolve(NAME), identity);
    }

    /** Takes the step once the new file is on disk, and only if that succeeds puts the file in place of any old one. */
    public static void replace(Path directory, Identity identity, Runnable step) throws IOException {
        boolean made = Files.notExists(directory);
        Path draft = Files.createDirectories(directory).resolve(NAME + ".new");
        Files.deleteIfExists(draft);
        try {
            writeFile(draft, identity);
            step.run();
        } catch (IOException | RuntimeException e) {
            Files.deleteIfExists(draft);
            if (made) {
                Files.delete(directory);
            }
            throw e;
        }
        Files.move(draft, directory.resolve(NAME), StandardCopyOption.ATOMIC_MOVE);
    }

    private static void writeFile(Path file, Identity identity) throws IOException {
        ByteBuffer text = UTF_8.encode(Pem.encode(identity).toPem());
        try (FileChannel out = create(file)) {
            while (text.hasRemaining()) {
                out.write(text);
            }
            out.force(true);
        }
    }

    private static FileChannel create(Path file) throws IOException {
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
