package io.quorate.runtime.directory;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.quorate.atomicfiles.OwnerOnlyFiles;
import io.quorate.atomicfiles.SyncedFiles;
import io.quorate.codec.ByteReader;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * The format of a small binary file: a magic number ({@code mark}), a format version and one value. A write replaces
 * the file atomically and durably, so a crash leaves either the old value or the new one.
 */
record SmallFileFormat(int mark, int version) {
    /** Large enough for a view with the greatest number of members. */
    private static final int MOST_BYTES = 128 * 1024;

    /**
     * The file has another format version, usually that of a later release. It must not be treated as damaged, or
     * overwritten.
     */
    static final class UnknownFormatException extends MalformedException {
        UnknownFormatException(String reason) {
            super(reason);
        }
    }

    <T> T read(Path file, ByteReader.Decoder<T> decoder) throws IOException, MalformedException {
        try (InputStream in = Files.newInputStream(file)) {
            return ByteReader.whole(in.readNBytes(MOST_BYTES), reader -> {
                ByteReader.require(reader.getInt() == mark, "it is another kind of file");
                int found = reader.getInt();
                if (found != version) {
                    throw new UnknownFormatException("format " + found + " is unknown; this release reads " + version);
                }
                return decoder.decode(reader);
            });
        }
    }

    byte[] encode(Encodable value) {
        Encodable whole = writer -> writer.putInt(mark).putInt(version).put(value);
        return whole.toBytes();
    }

    void write(Path file, Encodable value) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + "." + UUID.randomUUID() + ".draft");
        try (FileChannel out = FileChannel.open(draft, CREATE, TRUNCATE_EXISTING, WRITE)) {
            for (ByteBuffer bytes = ByteBuffer.wrap(encode(value)); bytes.hasRemaining(); ) {
                out.write(bytes);
            }
            // A client's directory may be shared with a group, which needs to read its view.
            if (OwnerOnlyFiles.isPrivate(file.toAbsolutePath().resolveSibling("."))) {
                OwnerOnlyFiles.restrict(draft);
            }
            out.force(true);
        } catch (IOException e) {
            Files.deleteIfExists(draft);
            throw e;
        }
        SyncedFiles.rename(draft, file);
    }
}
