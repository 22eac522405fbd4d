package io.quorate.testkit.simulation.world;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The record of one simulated run. It always keeps a fingerprint, by which two runs of a seed can be compared. It keeps
 * readable lines only if the run is recorded, which costs time and memory.
 */
public final class SimulationTrace {
    /**
     * One line of the trace. A note reports a fault, a rare event or a log line, and is always shown. Any other line is
     * a single message or call.
     */
    private record Line(long micros, boolean note, String who, String text) {
        @Override
        public String toString() {
            return String.format(Locale.ROOT, "%11.3f ms  %-10s %s", micros / 1000.0, who, text);
        }
    }

    private static final ThreadLocal<@Nullable SimulationTrace> RECORDING = new ThreadLocal<>();

    private final EventQueue schedule;
    private final boolean recorded;
    private final List<Line> lines = new ArrayList<>();
    private final CRC32C checksum = new CRC32C();
    private long fingerprint;
    private String running = "";

    SimulationTrace(EventQueue schedule, boolean recorded) {
        this.schedule = schedule;
        this.recorded = recorded;
    }

    /** Returns the recorded trace whose task the current thread is running, for {@link TraceLogging}. */
    static @Nullable SimulationTrace recording() {
        return RECORDING.get();
    }

    /** Returns a hash of every note, and of the time and bytes of every frame. */
    public long fingerprint() {
        return fingerprint;
    }

    public void note(String who, String text) {
        mix(text.hashCode());
        if (recorded) {
            lines.add(new Line(schedule.micros(), true, who, text));
        }
    }

    public void detail(int address, Supplier<String> text) {
        if (recorded) {
            lines.add(new Line(schedule.micros(), false, NetworkParty.name(address), text.get()));
        }
    }

    /** Runs a task whose log lines belong to this party. */
    public void runAs(String who, Runnable task) {
        if (!recorded) {
            task.run();
            return;
        }
        String outerParty = running;
        SimulationTrace outerTrace = RECORDING.get();
        running = who;
        RECORDING.set(this);
        try {
            task.run();
        } finally {
            running = outerParty;
            RECORDING.set(outerTrace);
        }
    }

    /** Returns every note, and the last {@code details} of the other lines. */
    public List<String> lines(int details) {
        long skipped = lines.stream().filter(line -> !line.note).count() - details;
        List<String> shown = new ArrayList<>();
        for (Line line : lines) {
            if (line.note || skipped-- <= 0) {
                shown.add(line.toString());
            }
        }
        return shown;
    }

    void log(String text) {
        lines.add(new Line(schedule.micros(), true, running, text));
    }

    void frame(int length) {
        mix(length);
    }

    void frame(byte[] bytes) {
        checksum.reset();
        checksum.update(bytes);
        mix(checksum.getValue());
    }

    private void mix(long value) {
        fingerprint = (fingerprint * 31 + schedule.micros()) * 0x9e3779b97f4a7c15L + value;
    }
}
