package io.quorate.atomicfiles;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.quorate.ConfigurationException;
import io.quorate.fuzz.FuzzedFormat;
import java.util.List;

/** The file that marks a directory as unfinished. */
public final class MarkFormats {
    private MarkFormats() {}

    public static FuzzedFormat mark() {
        return new FuzzedFormat(
                "mark of an unfinished directory",
                MarkFormats::accepts,
                List.of(new UnfinishedMarker.Content(true, List.of("admin", "replica-0")).encode()));
    }

    private static boolean accepts(byte[] input) {
        UnfinishedMarker.Content content;
        try {
            content = UnfinishedMarker.Content.decode(input);
        } catch (ConfigurationException refused) {
            return false;
        }
        assertEquals(content, UnfinishedMarker.Content.decode(content.encode()), "the round trip");
        return true;
    }
}
