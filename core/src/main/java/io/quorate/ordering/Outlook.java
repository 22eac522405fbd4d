package io.quorate.ordering;

import io.quorate.message.Standing;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What ordering can tell an operator at one moment. */
public record Outlook(List<Sighting> peers, long pendingBytes, int sessions, int clients) {
    public static final Outlook NONE = new Outlook(List.of(), 0, 0, 0);

    /**
     * A peer's own word on where it is.
     *
     * @param standing absent if it has not been heard of late
     */
    public record Sighting(int id, @Nullable Standing standing, long decided) {}
}
