package io.quorate.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.jspecify.annotations.Nullable;

/**
 * A load that keeps a fixed number of requests in flight: each completion sends the next, on the thread that it
 * arrives on. A stall therefore lowers the offered load, and shows in the maximum more than in the percentiles.
 */
public final class ClosedLoop {
    /** One way to send the request, such as one session's {@code submit}. */
    @FunctionalInterface
    public interface Sender {
        CompletableFuture<byte[]> send();
    }

    /**
     * What a run measured.
     *
     * @param operations the correct replies that arrived in the measured period, which the latencies describe too
     * @param errors the calls that failed or gave a reply of the wrong size, warm-up included
     */
    public record Result(
            long operations,
            double opsPerSecond,
            long p50Micros,
            long p99Micros,
            long maxMicros,
            long errors,
            Optional<Throwable> firstError) {}

    private static final int SIGNIFICANT_DIGITS = 3;

    private final int replyBytes;
    private final Recorder latencyMicros = new Recorder(SIGNIFICANT_DIGITS);
    private final AtomicLong errors = new AtomicLong();
    private final AtomicReference<@Nullable Throwable> firstError = new AtomicReference<>();
    private final CountDownLatch unfinished;
    private volatile boolean stopping;

    private ClosedLoop(int replyBytes, int slots) {
        this.replyBytes = replyBytes;
        this.unfinished = new CountDownLatch(slots);
    }

    /** Runs the load, then waits for the calls in flight, so that one that never completes counts as an error. */
    public static Result run(List<Sender> senders, int inFlight, int replyBytes, Duration warmup, Duration duration)
            throws InterruptedException {
        ClosedLoop loop = new ClosedLoop(replyBytes, Math.multiplyExact(senders.size(), inFlight));
        // Sending may wait for room, which must not hold up the clock.
        Thread starter = new Thread(() -> loop.start(senders, inFlight), "quorate-load");
        starter.setDaemon(true);
        starter.start();
        Histogram measured;
        long elapsedNanos;
        try {
            TimeUnit.NANOSECONDS.sleep(warmup.toNanos());
            long startNanos = System.nanoTime();
            loop.latencyMicros.reset();
            TimeUnit.NANOSECONDS.sleep(duration.toNanos());
            measured = loop.latencyMicros.getIntervalHistogram();
            elapsedNanos = System.nanoTime() - startNanos;
        } finally {
            loop.stopping = true;
        }
        loop.unfinished.await();
        return new Result(
                measured.getTotalCount(),
                measured.getTotalCount() * 1e9 / elapsedNanos,
                measured.getValueAtPercentile(50),
                measured.getValueAtPercentile(99),
                measured.getMaxValue(),
                loop.errors.get(),
                Optional.ofNullable(loop.firstError.get()));
    }

    private void start(List<Sender> senders, int inFlight) {
        for (int i = 0; i < inFlight; i++) {
            for (Sender sender : senders) {
                new Slot(sender).send();
            }
        }
    }

    /** One request's place in flight. */
    private final class Slot implements BiConsumer<byte @Nullable [], @Nullable Throwable> {
        private final Sender sender;

        /** The sending and the completing thread each count once a call, and the second of them sends the next. */
        private final AtomicInteger arrivals = new AtomicInteger();

        private long sentNanos;

        Slot(Sender sender) {
            this.sender = sender;
        }

        /** A loop, because futures that are complete at once would overflow the stack of a recursion. */
        @SuppressWarnings("FutureReturnValueIgnored") // accept() sees every outcome
        void send() {
            while (!stopping) {
                sentNanos = System.nanoTime();
                try {
                    sender.send().whenComplete(this);
                } catch (RuntimeException e) {
                    accept(null, e);
                }
                if (!arrivedSecond()) {
                    return;
                }
            }
            unfinished.countDown();
        }

        @Override
        public void accept(byte @Nullable [] reply, @Nullable Throwable failure) {
            if (reply != null && reply.length == replyBytes) {
                latencyMicros.recordValue((System.nanoTime() - sentNanos) / 1000);
            } else if (errors.getAndIncrement() == 0) {
                firstError.set(failure != null ? failure : new IllegalStateException("A reply had the wrong size."));
            }
            if (arrivedSecond()) {
                send();
            }
        }

        private boolean arrivedSecond() {
            return (arrivals.incrementAndGet() & 1) == 0;
        }
    }
}
