package io.quorate.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Generates a load that sends on a fixed schedule, whether or not earlier requests have been answered. Each latency
 * counts from the moment at which the request was due, so the time that it waited to be sent is not hidden.
 */
public final class OpenLoop {
    private final LatencyRecorder recorder;
    private final LongAdder answered = new LongAdder();
    private final LongAdder unsent = new LongAdder();
    private final long startNanos = System.nanoTime();
    private final long fromNanos;
    private final long untilNanos;

    private OpenLoop(int replyBytes, Duration warmup, Duration duration) {
        recorder = new LatencyRecorder(replyBytes);
        fromNanos = warmup.toNanos();
        untilNanos = fromNanos + duration.toNanos();
    }

    /**
     * Runs the load, with the rate shared among the senders and one thread for each. The latencies cover all requests
     * that were due in the measured period. A request that was never sent counts with the time that it had waited by
     * the end.
     */
    public static LoadResult run(
            List<RequestSender> senders, double perSecond, int replyBytes, Duration warmup, Duration duration)
            throws InterruptedException {
        OpenLoop loop = new OpenLoop(replyBytes, warmup, duration);
        double gapNanos = 1e9 / perSecond;
        List<Thread> threads = new ArrayList<>();
        for (RequestSender sender : senders) {
            double firstNanos = threads.size() * gapNanos;
            Thread thread =
                    new Thread(() -> loop.new Line(sender).run(firstNanos, gapNanos * senders.size()), "quorate-load");
            thread.setDaemon(true);
            threads.add(thread);
            thread.start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return loop.recorder.result(
                loop.answered.sum(), loop.unsent.sum(), duration.toNanos(), loop.recorder.takeLatencies());
    }

    private long now() {
        return System.nanoTime() - startNanos;
    }

    private void record(long dueNanos, long endNanos) {
        if (dueNanos >= fromNanos) {
            recorder.record(endNanos - dueNanos);
        }
    }

    /** One sender's part of the schedule. */
    private final class Line {
        private final RequestSender sender;
        private final Semaphore ended = new Semaphore(0);

        Line(RequestSender sender) {
            this.sender = sender;
        }

        void run(double firstNanos, double gapNanos) {
            long sent = 0;
            for (long i = 0; firstNanos + i * gapNanos < untilNanos; i++) {
                long due = (long) (firstNanos + i * gapNanos);
                long now = now();
                for (; now < due; now = now()) {
                    LockSupport.parkNanos(due - now);
                }
                if (now < untilNanos) {
                    send(due);
                    sent++;
                } else {
                    record(due, now);
                    unsent.increment();
                }
            }
            for (; sent > 0; sent--) {
                ended.acquireUninterruptibly();
            }
        }

        private void send(long dueNanos) {
            try {
                var unused = sender.send().whenComplete((reply, failure) -> end(dueNanos, reply, failure));
            } catch (RuntimeException e) {
                end(dueNanos, null, e);
            }
        }

        private void end(long dueNanos, byte @Nullable [] reply, @Nullable Throwable failure) {
            long now = now();
            record(dueNanos, now);
            if (recorder.accepts(reply, failure) && now >= fromNanos && now < untilNanos) {
                answered.increment();
            }
            ended.release();
        }
    }
}
