package io.quorate.durability.files.log;

import io.quorate.protocol.vote.Decision;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks up decisions by instance: recent ones in memory, and older ones in the segments through the index. A decision
 * stays in memory at least until it is written, so it can be found from the moment it is appended.
 *
 * <p>Any thread may call it. No lock is held while the disk is read, so a slow read does not block appending.
 */
final class DecisionLookup {
    private static final Logger LOG = LoggerFactory.getLogger(DecisionLookup.class);
    private static final int TAIL_COUNT = 1024;

    private final LogSegments segments;
    private final DecisionIndex index;
    private long mostTailBytes;
    private final Map<Long, Decision> tail = new LinkedHashMap<>();
    private long tailBytes;
    private volatile long discarded;

    DecisionLookup(LogSegments segments, DecisionIndex index, long mostTailBytes) {
        this.segments = segments;
        this.index = index;
        this.mostTailBytes = mostTailBytes;
    }

    synchronized void limitTail(long bytes) {
        mostTailBytes = Math.min(mostTailBytes, bytes);
    }

    synchronized void onAppended(Decision decision) {
        if (tail.putIfAbsent(decision.instance(), decision) == null) {
            tailBytes += decision.batch().size();
        }
    }

    /** Indexes a decision that has been written, and evicts older ones from memory if there are too many. */
    synchronized void onWritten(long instance, long position) {
        index.put(instance, position);
        Iterator<Decision> oldest = tail.values().iterator();
        while (tail.size() > TAIL_COUNT || tailBytes > mostTailBytes) {
            Decision decision = oldest.next();
            // The newest stays whatever its size, since execution is about to ask for it.
            if (decision.instance() >= instance) {
                return;
            }
            tailBytes -= decision.batch().size();
            oldest.remove();
        }
    }

    @Nullable
    Decision get(long instance) {
        long position;
        synchronized (this) {
            if (instance <= discarded) {
                return null;
            }
            Decision recent = tail.get(instance);
            if (recent != null) {
                return recent;
            }
            position = index.position(instance);
        }
        try {
            return position == DecisionIndex.ABSENT ? null : segments.decision(instance, position);
        } catch (IOException e) {
            LOG.warn("Decision {} cannot be read from the log: {}", instance, e.toString());
            return null;
        }
    }

    synchronized void discardThrough(long instance) {
        discarded = Math.max(discarded, instance);
        index.freeThrough(discarded);
    }

    long discarded() {
        return discarded;
    }
}
