package io.quorate.durability.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.Backup;
import io.quorate.ConfigurationException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.RecordStreams;
import io.quorate.crypto.Digest;
import io.quorate.execution.state.LibraryState;
import io.quorate.ledger.Ledger;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;

/** The header of a backup file. Its checksum covers the state's digest, and so protects the whole file. */
record BackupHeader(
        Digest clusterId,
        String label,
        int serviceVersion,
        long instance,
        long position,
        long dateMillis,
        long bytes,
        Digest state)
        implements Backup {
    private static final int MARK = 0x5142414b; // "QBAK"
    private static final int VERSION = 1;
    private static final int LABEL_BYTES = 1024;
    private static final int MOST_BYTES = 4096;

    /** A header of the right length, for a state that is yet to be written. */
    static BackupHeader blank(Digest clusterId, String label) {
        if (!isLabel(label)) {
            throw new ConfigurationException(
                    "A service's name is at most " + LABEL_BYTES + " bytes of printable text.");
        }
        return new BackupHeader(clusterId, label, 1, 0, 0, 0, 0, Digest.ZERO);
    }

    BackupHeader describing(LibraryState libraryState, long stateBytes, Digest digest) {
        Ledger ledger = libraryState.ledger();
        return new BackupHeader(
                clusterId,
                label,
                ledger.view().serviceVersion(),
                ledger.instance(),
                libraryState.position(),
                ledger.clock().dateMillis(),
                stateBytes,
                digest);
    }

    /**
     * Reads the header, and leaves the stream at the start of the state.
     *
     * @throws ConfigurationException if the file is not a backup, or has an unknown format version
     */
    static BackupHeader read(InputStream in, Path file) throws IOException, MalformedException {
        ByteReader start = new ByteReader(ByteBuffer.wrap(in.readNBytes(2 * Integer.BYTES)));
        if (start.remaining() < Integer.BYTES || start.getInt() != MARK) {
            throw new ConfigurationException(file + " is not a Quorate backup.");
        }
        int version = start.getInt();
        if (version != VERSION) {
            throw new ConfigurationException(
                    file + " is damaged, or has backup format " + version + "; this release reads " + VERSION + ".");
        }
        byte[] fields = RecordStreams.readBytes(in, MOST_BYTES);
        ByteReader.require(
                Arrays.equals(in.readNBytes(Digest.BYTES), Digest.of(fields).toBytes()), "its header's checksum fails");
        BackupHeader header = ByteReader.whole(
                fields,
                reader -> new BackupHeader(
                        Digest.decode(reader),
                        reader.getString(LABEL_BYTES),
                        reader.getCount(Integer.MAX_VALUE),
                        reader.getNatural(),
                        reader.getNatural(),
                        reader.getNatural(),
                        reader.getNatural(),
                        Digest.decode(reader)));
        ByteReader.require(isLabel(header.label), "its service's name is not printable");
        return header;
    }

    byte[] toBytes() {
        Encodable fields = writer -> writer.put(clusterId)
                .putString(label)
                .putInt(serviceVersion)
                .putLong(instance)
                .putLong(position)
                .putLong(dateMillis)
                .putLong(bytes)
                .put(state);
        Encodable whole = writer ->
                writer.putInt(MARK).putInt(VERSION).putBytes(fields.toBytes()).put(Digest.of(fields));
        return whole.toBytes();
    }

    private static boolean isLabel(String text) {
        return text.getBytes(UTF_8).length <= LABEL_BYTES && text.matches("\\P{C}*");
    }

    @Override
    public String cluster() {
        return clusterId.toHex();
    }

    @Override
    public Optional<String> service() {
        return label.isEmpty() ? Optional.empty() : Optional.of(label);
    }

    @Override
    public Instant time() {
        return Instant.ofEpochMilli(dateMillis);
    }

    @Override
    public String digest() {
        return state.toHex();
    }
}
