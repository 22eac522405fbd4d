package io.quorate.atomic;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.quorate.ConfigurationException;
import io.quorate.fuzz.Format;
import java.util.List;

/** The file that marks a directory as unfinished. */
public final class MarkFormats {
    private MarkFormats() {}

    public static Format mark() {
        return new Format(
                "mark of an unfinished directory",
                MarkFormats::accepts,
                List.of(new Unfinished.Content(true, List.of("admin", "replica-0")).encode()));
    }

    private static boolean accepts(byte[] input) {
        Unfinished.Content content;
        try {
            content = Unfinished.Content.decode(input);
        } catch (ConfigurationException refused) {
            return false;
        }
        assertEquals(content, Unfinished.Content.decode(content.encode()), "the round trip");
        return true;
    }
}
