package io.quorate.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Generates a load that keeps a fixed number of requests in flight. Each reply sends the next request, on the thread on
 * which it arrives. A stall therefore lowers the offered load, and shows in the maximum latency more than in the
 * percentiles. {@link OpenLoop} does not have that bias.
 */
public final class ClosedLoop {
    private final LatencyRecorder recorder;
    private final CountDownLatch unfinished;
    private volatile boolean stopping;

    private ClosedLoop(int replyBytes, int slots) {
        this.recorder = new LatencyRecorder(replyBytes);
        this.unfinished = new CountDownLatch(slots);
    }

    /** Runs the load, then waits for the calls in flight, so that one that never completes counts as an error. */
    public static LoadResult run(
            List<RequestSender> senders, int inFlight, int replyBytes, Duration warmup, Duration duration)
            throws InterruptedException {
        ClosedLoop loop = new ClosedLoop(replyBytes, Math.multiplyExact(senders.size(), inFlight));
        // Start on another thread, because sending may block and must not delay the timing of the measurement.
        Thread starter = new Thread(() -> loop.start(senders, inFlight), "quorate-load");
        starter.setDaemon(true);
        starter.start();
        Histogram measured;
        long elapsedNanos;
        try {
            TimeUnit.NANOSECONDS.sleep(warmup.toNanos());
            long startNanos = System.nanoTime();
            loop.recorder.takeLatencies();
            TimeUnit.NANOSECONDS.sleep(duration.toNanos());
            measured = loop.recorder.takeLatencies();
            elapsedNanos = System.nanoTime() - startNanos;
        } finally {
            loop.stopping = true;
        }
        loop.unfinished.await();
        return loop.recorder.result(measured.getTotalCount(), 0, elapsedNanos, measured);
    }

    private void start(List<RequestSender> senders, int inFlight) {
        for (int i = 0; i < inFlight; i++) {
            for (RequestSender sender : senders) {
                new Slot(sender).send();
            }
        }
    }

    /** One of the requests in flight, which is replaced by a new one when it completes. */
    private final class Slot implements BiConsumer<byte @Nullable [], @Nullable Throwable> {
        private final RequestSender sender;

        /**
         * Decides which thread sends the next request. The sending thread and the completing thread each increment it
         * once for a call, and the second to do so sends.
         */
        private final AtomicInteger arrivals = new AtomicInteger();

        private long sentNanos;

        Slot(RequestSender sender) {
            this.sender = sender;
        }

        /**
         * Sends requests until one does not complete at once. This is a loop, because recursion would overflow the
         * stack when futures are already complete.
         */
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
            if (recorder.accepts(reply, failure)) {
                recorder.record(System.nanoTime() - sentNanos);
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
