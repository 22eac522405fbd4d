package io.quorate.durability.files.checkpoints;

import static io.quorate.durability.files.FuzzedDisk.PLACE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.quorate.ConfigurationException;
import io.quorate.crypto.Digest;
import io.quorate.durability.files.FileStorage;
import io.quorate.durability.files.FuzzedDisk;
import io.quorate.durability.files.StorageInspection;
import io.quorate.durability.files.format.FileHeader;
import io.quorate.durability.files.format.FileKind;
import io.quorate.execution.state.StateFormats;
import io.quorate.fuzz.FuzzedFormat;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** A checkpoint's file, and the state in it if its blocks can be read. */
public final class CheckpointFormats {
    private static final int FOOTER_BYTES = 8;
    private static final int STATE_LENGTH_OFFSET = 32;
    private static final Path FILE = FileKind.CHECKPOINT.in(
            PLACE.checkpointDirectory(), StateFormats.sample().checkpoint().instance());

    private CheckpointFormats() {}

    public static FuzzedFormat file() throws IOException {
        FuzzedFormat.Check check = input -> accepts(FuzzedFormat.mostlyFixed(input, CheckpointFormats::fix));
        return new FuzzedFormat("checkpoint", check, List.of(sample()), StateFormats.FIXED_BYTES);
    }

    private static boolean accepts(byte[] file) throws IOException {
        FuzzedDisk files = new FuzzedDisk();
        files.write(FILE, file);
        try (StorageInspection inspection = StorageInspection.open(files.disk, PLACE)) {
            assertEquals(
                    1, inspection.checkpoints().size() + inspection.damage().size(), "it is either sound or damaged");
            return !inspection.checkpoints().isEmpty()
                    && accepts(inspection, inspection.checkpoints().get(0), file);
        } catch (ConfigurationException refused) {
            return false;
        }
    }

    private static boolean accepts(StorageInspection inspection, Checkpoint checkpoint, byte[] file)
            throws IOException {
        int end = file.length - FOOTER_BYTES;
        assertArrayEquals(
                Arrays.copyOfRange(file, end - checkpoint.encodedBytes(), end),
                checkpoint.toBytes(),
                "the trailer's round trip");
        boolean verified = inspection.verify(checkpoint, done -> {}).isEmpty();
        byte[] state;
        try (InputStream in = inspection.read(checkpoint, 0)) {
            state = in.readAllBytes();
        } catch (IOException damaged) {
            assertFalse(verified, "a state that cannot be read passes verification");
            return false;
        }
        assertEquals(checkpoint.bytes(), state.length);
        assertEquals(Digest.of(state).equals(checkpoint.digest()), verified);
        try (InputStream in = inspection.read(checkpoint, state.length / 2)) {
            assertArrayEquals(Arrays.copyOfRange(state, state.length / 2, state.length), in.readAllBytes());
        }
        return StateFormats.accepts(checkpoint, state);
    }

    /** Corrects the header, the trailer, and the block of a state of the length that the trailer gives. */
    private static byte[] fix(byte[] bytes) {
        int footer = bytes.length - FOOTER_BYTES;
        if (footer < FileHeader.BYTES) {
            return bytes;
        }
        ByteBuffer file = ByteBuffer.wrap(bytes);
        FileHeader header = FuzzedDisk.fixHeader(file);
        int trailerBytes = file.getInt(footer);
        if (trailerBytes < STATE_LENGTH_OFFSET + Long.BYTES || trailerBytes > footer - FileHeader.BYTES) {
            return bytes;
        }
        int trailer = footer - trailerBytes;
        file.putInt(footer + Integer.BYTES, header.checksum(trailer, file.slice(trailer, trailerBytes)));
        long stateBytes = file.getLong(trailer + STATE_LENGTH_OFFSET);
        if (stateBytes > 0 && stateBytes <= trailer - FileHeader.BYTES - CheckpointFile.CHECKSUM_BYTES) {
            int checksum = header.checksum(FileHeader.BYTES, file.slice(FileHeader.BYTES, (int) stateBytes));
            file.putInt(FileHeader.BYTES + (int) stateBytes, checksum);
        }
        return bytes;
    }

    private static byte[] sample() throws IOException {
        StateFormats.Sample sample = StateFormats.sample();
        FuzzedDisk files = new FuzzedDisk();
        try (FileStorage storage = files.open(true);
                CheckpointStore.Draft draft = storage.checkpoints().create()) {
            draft.out().write(sample.state());
            draft.publish(sample.checkpoint());
        }
        return files.read(FILE);
    }
}
