package io.quorate.durability.backup;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.quorate.ConfigurationException;
import io.quorate.Progress;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.execution.state.LibraryState;
import io.quorate.execution.state.StateFormats;
import io.quorate.fuzz.FuzzTempFiles;
import io.quorate.fuzz.FuzzedFormat;
import io.quorate.membership.View;
import io.quorate.protocol.vote.ClusterFixture;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** A backup's file, and the copying of its state for a new cluster. */
public final class BackupFormats {
    private static final long FIXED_BYTES = 3L * BackupFile.BUFFER_BYTES;
    private static final View FIRST = ClusterFixture.ofFour().view;

    /** The mark, the version, and the length of the fields. */
    private static final int START_BYTES = 3 * Integer.BYTES;

    /** The last of the fields: the state's length and digest. */
    private static final int DESCRIPTION_BYTES = Long.BYTES + Digest.BYTES;

    private BackupFormats() {}

    public static FuzzedFormat file() throws IOException {
        Path file = FuzzTempFiles.file("backup");
        FuzzedFormat.Check check = input -> accepts(file, FuzzedFormat.mostlyFixed(input, BackupFormats::fix));
        return new FuzzedFormat("backup", check, List.of(sample()), FIXED_BYTES);
    }

    private static boolean accepts(Path file, byte[] input) throws IOException {
        Files.write(file, input);
        ByteArrayOutputStream transplanted = new ByteArrayOutputStream();
        try (BackupFile backup = BackupFile.open(file)) {
            byte[] header = backup.header().toBytes();
            assertArrayEquals(Arrays.copyOf(input, header.length), header, "the header's round trip");
            backup.check(state -> LibraryState.copyForNewCluster(state, FIRST, transplanted), Progress.NONE);
            assertEquals(
                    Digest.of(Arrays.copyOfRange(input, header.length, input.length)),
                    backup.header().state());
        } catch (MalformedException | ConfigurationException refused) {
            return false;
        }
        LibraryState fresh =
                assertDoesNotThrow(() -> LibraryState.read(new ByteArrayInputStream(transplanted.toByteArray())));
        assertEquals(0, fresh.ledger().instance());
        return true;
    }

    private static byte[] fix(byte[] bytes) {
        ByteBuffer file = ByteBuffer.wrap(bytes);
        int fieldBytes = bytes.length < START_BYTES ? 0 : file.getInt(START_BYTES - Integer.BYTES);
        if (fieldBytes >= DESCRIPTION_BYTES && fieldBytes <= bytes.length - START_BYTES - Digest.BYTES) {
            int end = START_BYTES + fieldBytes;
            byte[] state = Arrays.copyOfRange(bytes, end + Digest.BYTES, bytes.length);
            file.position(end - DESCRIPTION_BYTES)
                    .putLong(state.length)
                    .put(Digest.of(state).toBytes());
            file.put(Digest.of(Arrays.copyOfRange(bytes, START_BYTES, end)).toBytes());
        }
        return bytes;
    }

    private static byte[] sample() {
        byte[] state = StateFormats.sample().state();
        byte[] header = new BackupHeader(Digest.ZERO, "kv", 1, 3, 7, 1000, state.length, Digest.of(state)).toBytes();
        return ByteBuffer.allocate(header.length + state.length)
                .put(header)
                .put(state)
                .array();
    }
}
