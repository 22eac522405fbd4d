package io.quorate.identity;

import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.atomicfiles.AtomicDirectory;
import io.quorate.atomicfiles.SyncedFiles;
import io.quorate.text.TextFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;

/**
 * Reads and writes {@code credentials.pem} in the directory of a replica, client or administrator. A new file is
 * readable by its owner alone, and is never seen half written.
 */
public final class CredentialsFile {
    private static final String NAME = "credentials.pem";

    private CredentialsFile() {}

    public static PartyIdentity read(Path directory) {
        Path file = directory.resolve(NAME);
        if (Files.isRegularFile(directory)) {
            throw new ConfigurationException(directory + " is a file; name the directory that holds " + NAME + ".");
        }
        if (Files.notExists(file)) {
            throw new ConfigurationException(
                    Files.exists(directory)
                            ? directory + " holds no " + NAME + "; name a cluster's client or replica-ID directory."
                            : directory + " does not exist.");
        }
        return CredentialsPem.decode(Credentials.fromPem(TextFile.read(file)), file.toString());
    }

    /** Writes and syncs a new file. */
    public static void write(Path directory, PartyIdentity identity) throws IOException {
        SecretFile.create(
                directory.resolve(NAME), CredentialsPem.encode(identity).toPem());
    }

    /**
     * Writes the new file under a temporary name, runs {@code step}, and replaces any old file only if that succeeds.
     * So the step, which admits the identity to the cluster, is never taken for keys that could not be saved.
     */
    public static void replace(Path directory, PartyIdentity identity, Runnable step) throws IOException {
        if (AtomicDirectory.isVacant(directory)) {
            AtomicDirectory.create(directory, false, draft -> {
                write(draft, identity);
                step.run();
            });
            return;
        }
        Path draft = directory.resolve(NAME + ".new");
        Files.deleteIfExists(draft);
        try {
            SecretFile.create(draft, CredentialsPem.encode(identity).toPem());
            step.run();
        } catch (IOException | RuntimeException e) {
            Files.deleteIfExists(draft);
            throw e;
        }
        SyncedFiles.rename(draft, directory.resolve(NAME));
    }

    /**
     * Replaces the directory's credentials with renewed ones. Symbolic links to the file, its owner, its group and its
     * permissions are kept.
     */
    public static void renew(Path directory, PartyIdentity identity) throws IOException {
        Path file = directory.resolve(NAME).toRealPath();
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        Files.deleteIfExists(draft);
        SecretFile.create(draft, CredentialsPem.encode(identity).toPem());
        try {
            PosixFileAttributeView fresh = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
            if (fresh != null) {
                PosixFileAttributes old = Files.readAttributes(file, PosixFileAttributes.class);
                fresh.setOwner(old.owner());
                fresh.setGroup(old.group());
                fresh.setPermissions(old.permissions());
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
        SyncedFiles.syncParent(file);
    }
}
