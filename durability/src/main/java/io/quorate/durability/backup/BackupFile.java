package io.quorate.durability.backup;

import io.quorate.ConfigurationException;
import io.quorate.Progress;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;

/** An open backup file, whose state can be read once. Damage is reported as a {@link MalformedException}. */
final class BackupFile implements Closeable {
    static final int BUFFER_BYTES = 256 * 1024;

    /** Reads a state, or the start of one. */
    interface Reader {
        void read(InputStream state) throws IOException, MalformedException;
    }

    private final InputStream in;
    private final BackupHeader header;

    private BackupFile(InputStream in, BackupHeader header) {
        this.in = in;
        this.header = header;
    }

    /** Opens a backup, and checks its header and its length. */
    static BackupFile open(Path file) throws IOException, MalformedException {
        if (!Files.isRegularFile(file)) {
            throw new ConfigurationException(file + (Files.exists(file) ? " is not a file." : " does not exist."));
        }
        InputStream in = new BufferedInputStream(Files.newInputStream(file), BUFFER_BYTES);
        try {
            BackupHeader header = BackupHeader.read(in, file);
            long surplus = Files.size(file) - header.toBytes().length - header.bytes();
            ByteReader.require(surplus >= 0, "it is cut short by " + -surplus + " bytes");
            ByteReader.require(surplus == 0, surplus + " bytes follow its end");
            return new BackupFile(in, header);
        } catch (IOException | MalformedException | RuntimeException e) {
            in.close();
            throw e;
        }
    }

    BackupHeader header() {
        return header;
    }

    /** Returns the state's bytes without verifying their digest. */
    InputStream state(String task, Progress progress) {
        return new ProgressInputStream(in, done -> progress.report(task, done, header.bytes()));
    }

    /**
     * Passes the state to the reader, and then verifies the digest of all of it, including what the reader left unread.
     */
    void check(Reader reader, Progress progress) throws IOException, MalformedException {
        MessageDigest hash = Digest.sha256();
        InputStream state = new DigestInputStream(state("Checking the backup", progress), hash);
        reader.read(state);
        state.transferTo(OutputStream.nullOutputStream());
        ByteReader.require(Digest.finish(hash).equals(header.state()), "its state does not have its digest");
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
