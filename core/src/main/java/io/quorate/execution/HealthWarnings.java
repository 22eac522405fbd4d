package io.quorate.execution;

import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.AgreedClock;
import io.quorate.ledger.Ledger;
import io.quorate.message.MemoryAndClockStatus;
import io.quorate.protocol.limits.HeapShares;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks memory use and the clocks on each tick, and produces the warnings that a replica's status shows. Each warning
 * is also logged once, when it begins.
 */
final class HealthWarnings {
    private static final Logger LOG = LoggerFactory.getLogger(HealthWarnings.class);
    private static final int FULL_PERCENT = 80;

    /** Equal values of {@code -Xmx} give heaps that differ by a few percent under different collectors. */
    private static final int SAME_HEAP_PERCENT = 95;

    private static final long DAY_MILLIS = 86_400_000;

    /** A warning is logged only if it lasts this long. Shorter ones are normal, such as an old date during a replay. */
    private static final long LASTING_MILLIS = 2000;

    private final ReplicaHost host;

    /** Since when each warning has held, by its subject. */
    private final Map<Object, Long> sinceMillis = new HashMap<>();

    private final Set<Object> logged = new HashSet<>();

    HealthWarnings(ReplicaHost host) {
        this.host = host;
    }

    MemoryAndClockStatus look(ReplicatedStateMachine machine) {
        Ledger ledger = machine.ledger();
        HeapShares agreed = ledger.agreedHeap();
        long usedBytes = machine.service().memoryUsed();
        Map<Object, String> found = new LinkedHashMap<>();
        if (agreed != null) {
            findFullMemory(machine, agreed, usedBytes, found);
            findJumps(ledger.clock(), found);
        }
        log(found);
        return new MemoryAndClockStatus(
                usedBytes,
                agreed == null ? 0 : agreed.serviceBytes(),
                host.settings().heap().heapBytes(),
                agreed == null ? 0 : agreed.heapBytes(),
                ledger.clock().leadMillis(),
                ledger.clock().skippedMillis(),
                List.copyOf(found.values()));
    }

    private void findFullMemory(
            ReplicatedStateMachine machine, HeapShares agreed, long usedBytes, Map<Object, String> found) {
        if (isNearlyFull(usedBytes, agreed.serviceBytes())) {
            found.put(
                    "service",
                    "The service uses " + size(usedBytes) + " of its memory budget of " + size(agreed.serviceBytes())
                            + ", and may keep part of the rest in reserve. Once full, it refuses to grow. Delete data, or give the replicas more heap.");
        }
        findFullPool("sessions", machine.ledger().sessionCount(), agreed.sessions(), found);
        findFullPool("timers", machine.timersAndParked().timers().count(), agreed.timers(), found);
        findFullPool(
                "parked commands", machine.timersAndParked().parkedCommands().count(), agreed.parkedCommands(), found);
        long ownBytes = host.settings().heap().heapBytes();
        if (ownBytes < agreed.heapBytes() / 100 * SAME_HEAP_PERCENT) {
            found.put(
                    "heap",
                    "Its heap of " + size(ownBytes) + " is below the agreed " + size(agreed.heapBytes())
                            + ", so it may run out of memory before the cluster refuses. Give it more heap.");
        }
    }

    private static void findFullPool(String items, long count, long most, Map<Object, String> found) {
        if (isNearlyFull(count, most)) {
            found.put(
                    items,
                    "There are " + count + " " + items + ", and the replicas have room for " + most
                            + ". Past that, the clients that have most lose out.");
        }
    }

    private static boolean isNearlyFull(long amount, long most) {
        return amount * 100.0 >= (double) most * FULL_PERCENT;
    }

    private void findJumps(AgreedClock clock, Map<Object, String> found) {
        AgreedClock.Jump jump = clock.lastJump();
        long toleranceMillis = host.settings().clockToleranceMillis();
        long jumpMillis = jump.toMillis() - jump.fromMillis();
        if (jumpMillis != 0 && clock.dateMillis() - jump.toMillis() < DAY_MILLIS) {
            String dates =
                    span(Math.abs(jumpMillis)) + ", from " + date(jump.fromMillis()) + " to " + date(jump.toMillis());
            found.put(
                    jump,
                    jumpMillis < 0
                            ? "The clocks were set back by " + dates + ". The agreed date has followed them, and"
                                    + " leases, sessions and timers run on at the real rate."
                            : "The date jumped ahead by " + dates + ": the cluster was stopped, or its clocks jumped."
                                    + " If the clocks are wrong, set them right, and the date will follow.");
        }
        if (clock.leadMillis() > toleranceMillis) {
            found.put(
                    "lead",
                    "Since the clocks were set back, agreed time, which never goes back, is " + span(clock.leadMillis())
                            + " ahead of the date. A service gets the date from Step.date().");
        }
        long aheadMillis = host.clock().wallMillis() - clock.dateMillis();
        if (aheadMillis < -4 * toleranceMillis) {
            found.put("behind", "Its clock is " + span(-aheadMillis) + " behind the agreed date. Check the clock.");
        } else if (aheadMillis > AgreedClock.LONGEST_GAP_MILLIS + toleranceMillis) {
            found.put(
                    "ahead",
                    "Its clock is " + span(aheadMillis) + " ahead of the last batch that it has executed. Check the"
                            + " clock, unless the replica is catching up or there is no quorum.");
        }
    }

    private void log(Map<Object, String> found) {
        sinceMillis.keySet().retainAll(found.keySet());
        logged.retainAll(found.keySet());
        found.forEach((subject, warning) -> {
            long since = sinceMillis.computeIfAbsent(subject, begun -> host.now());
            // A jump is logged at once, because the next jump may replace it before the waiting time is over.
            boolean lasting = subject instanceof AgreedClock.Jump || host.now() - since >= LASTING_MILLIS;
            if (lasting && logged.add(subject)) {
                LOG.warn("Replica {}: {}", host.self(), warning);
            }
        });
    }

    private static String size(long bytes) {
        return bytes < 10 << 20 ? (bytes >> 10) + " KiB" : (bytes >> 20) + " MiB";
    }

    private static String date(long millis) {
        return Instant.ofEpochMilli(millis).truncatedTo(ChronoUnit.SECONDS).toString();
    }

    private static String span(long millis) {
        if (millis >= 2 * DAY_MILLIS) {
            return Math.round(millis / (double) DAY_MILLIS) + " days";
        }
        if (millis >= 7_200_000) {
            return Math.round(millis / 3_600_000.0) + " hours";
        }
        return millis >= 120_000 ? Math.round(millis / 60_000.0) + " minutes" : Math.round(millis / 1000.0) + " s";
    }
}
